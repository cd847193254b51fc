"""Drawings of a student's work, as plain data. `grader.reports` turns them into pictures."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from grader.text import Text

Tone = Literal["student", "expected", "good", "bad", "muted", "a", "b", "c", "d"]
"""What a mark means; the report picks its colour. `a` to `d` only tell series apart."""


class Line(Struct, tag="line", omit_defaults=True):
    """Points joined in order. `None` breaks the line. Equal labels share one legend entry."""

    x: list[float | None]
    y: list[float | None]
    label: Text | None = None
    tone: Tone = "student"
    dashed: bool = False


class Points(Struct, tag="points", omit_defaults=True):
    x: list[float | None]
    y: list[float | None]
    label: Text | None = None
    tone: Tone = "student"
    marker: Literal["circle", "square", "triangle", "cross"] = "circle"


class Rule(Struct, tag="rule", omit_defaults=True):
    """A vertical line at `x`, or a horizontal one at `y`."""

    x: float | None = None
    y: float | None = None
    label: Text | None = None
    tone: Tone = "muted"


class Band(Struct, tag="band", omit_defaults=True):
    """A shaded stretch of the x axis."""

    lo: float | None
    hi: float | None
    label: Text | None = None
    tone: Tone = "muted"


class Regions(Struct, tag="regions", omit_defaults=True):
    """A classifier's probabilities on a grid: tone `a` at 0, `b` at 1. Row 0 is the lowest y."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    probabilities: list[list[float | None]]


Mark = Line | Points | Rule | Band | Regions


class Plot(Struct, tag="plot", omit_defaults=True):
    """Marks on a pair of axes, the first at the back. Values that are not finite are left out."""

    title: Text
    marks: list[Mark]
    x_label: Text | None = None
    y_label: Text | None = None
    log_y: bool = False
    caption: Text | None = None
    equal_scales: bool = False  # for two inputs: a unit is as long across as it is up


class Bar(Struct, omit_defaults=True):
    label: Text
    value: float | None
    tone: Tone = "student"


class Bars(Struct, tag="bars", omit_defaults=True):
    title: Text
    bars: list[Bar]
    caption: Text | None = None


class Step(Struct, omit_defaults=True):
    """One box of a `Flow`: a name, and a few short lines such as shapes."""

    label: Text
    details: list[str] = []
    tone: Tone = "student"


class Flow(Struct, tag="flow", omit_defaults=True):
    """Boxes joined by arrows, such as the layers of a network."""

    title: Text
    steps: list[Step]
    caption: Text | None = None


class Panels(Struct, tag="panels", omit_defaults=True):
    """Small plots side by side, with one legend."""

    title: Text
    plots: list[Plot]
    caption: Text | None = None


Figure = Plot | Bars | Flow | Panels
