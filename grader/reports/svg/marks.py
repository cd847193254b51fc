"""Each kind of mark as SVG: inside a plot, and as a sample in its legend."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from math import copysign

from grader.figures import Band, Line, Mark, Points, Regions, Rule
from grader.reports.svg.regions import draw_regions
from grader.reports.svg.scale import LARGEST, SMALLEST, Scale, is_drawable, percent

Run = tuple[Sequence[float], Sequence[float]]
"""The x and y values of an unbroken stretch of drawable points."""

LINE_BUCKETS = 150
MOST_POINTS = 1500
CANVAS = 2000  # lines are drawn in whole numbers on this square, which is then stretched

_MARKERS = {
    "circle": '<circle r="4.5"/>',
    "square": '<path d="M-4-4h8v8h-8z"/>',
    "triangle": '<path d="M0-5.5 5.5 4h-11z"/>',
    "cross": '<path d="M-4-4l8 8m0-8-8 8"/>',
}


def runs_of(mark: Line | Points, log_y: bool) -> list[Run]:
    count = min(len(mark.x), len(mark.y))
    lowest = SMALLEST if log_y else -LARGEST
    # `is_drawable`, written out: this is the one loop that sees every point.
    gaps = [
        index
        for index, (x, y) in enumerate(zip(mark.x, mark.y, strict=False))
        if x is None or y is None or not (-LARGEST <= x <= LARGEST and lowest <= y <= LARGEST)
    ]
    spans = zip([0, *(gap + 1 for gap in gaps)], [*gaps, count], strict=True)
    return [(mark.x[lo:hi], mark.y[lo:hi]) for lo, hi in spans if lo < hi]  # type: ignore[misc]


def draw(mark: Mark, runs: list[Run], across: Scale, up: Scale, small: bool) -> str:
    match mark:
        case Line():
            return _line(mark, runs, across, up)
        case Points():
            return _points(mark, runs, across, up)
        case Rule():
            return _rule(mark, across, up)
        case Band():
            return _band(mark, across)
        case Regions():
            return draw_regions(mark, across, up, small)


def sample(mark: Line | Points | Rule | Band) -> str:
    if isinstance(mark, Points):
        shape = f'<g class="{_classes(mark)}" transform="translate(11 6)">{_marker(mark)}</g>'
    elif isinstance(mark, Band):
        shape = f'<rect class="{_classes(mark)}" width="22" height="12"/>'
    else:
        is_upright = isinstance(mark, Rule) and mark.x is not None
        shape = f'<path class="{_classes(mark)}" d="{"M11 -1v15" if is_upright else "M2 6h18"}"/>'
    return _swatch(shape)


def region_sample(tone: str) -> str:
    return _swatch(f'<rect class="region {tone_class(tone)}" width="22" height="12"/>')


def _swatch(shape: str) -> str:
    return f'<svg width="22" height="12" aria-hidden="true">{shape}</svg>'


def tone_class(tone: str) -> str:
    return f"t-{escape(tone)}"


def _classes(mark: Line | Points | Rule | Band) -> str:
    classes = f"{type(mark).__name__.lower()} {tone_class(mark.tone)}"
    if isinstance(mark, Line) and mark.dashed:
        return f"{classes} dashed"
    if isinstance(mark, Points) and mark.marker == "cross":
        return f"{classes} cross"
    return classes


def _marker(mark: Points) -> str:
    return _MARKERS[mark.marker]


def _line(mark: Line, runs: list[Run], across: Scale, up: Scale) -> str:
    bucket = sum(len(ys) for _xs, ys in runs) // LINE_BUCKETS
    strokes = []
    for xs, ys in runs[:: 1 + len(runs) // MOST_POINTS]:
        corners = [
            f"{round(CANVAS * across.fraction(xs[i]))} {_depth(up.fraction(ys[i]))}"
            for i in _thinned(ys, bucket)
        ]
        strokes.append("M" + " ".join(corners) + ("h.1" if len(corners) == 1 else ""))
    return (
        f'<svg viewBox="0 0 {CANVAS} {CANVAS}" preserveAspectRatio="none">'
        f'<path class="{_classes(mark)}" d="{"".join(strokes)}"/></svg>'
    )


def _depth(fraction: float) -> int:
    """Far beyond the frame, which clips it, a line need only leave in the right direction."""
    return round(CANVAS * (1 - (fraction if -20 < fraction < 20 else copysign(20, fraction))))


def _thinned(values: Sequence[float], bucket: int) -> Sequence[int]:
    """The indices of both ends and of each bucket's extremes, so that no spike is lost."""
    if bucket < 3:
        return range(len(values))
    kept = {0, len(values) - 1}
    for start in range(0, len(values), bucket):
        part = values[start : start + bucket]
        kept.update((start + part.index(min(part)), start + part.index(max(part))))
    return sorted(kept)


def _points(mark: Points, runs: list[Run], across: Scale, up: Scale) -> str:
    points = [point for xs, ys in runs for point in zip(xs, ys, strict=True)]
    marker = _marker(mark)
    placed = "".join(
        f'<svg x="{percent(across.fraction(x))}" y="{percent(1 - up.fraction(y))}">{marker}</svg>'
        for x, y in points[:: 1 + len(points) // MOST_POINTS]
        if -0.01 <= up.fraction(y) <= 1.01
    )
    return f'<g class="{_classes(mark)}">{placed}</g>'


def _rule(mark: Rule, across: Scale, up: Scale) -> str:
    lines = []
    if is_drawable(mark.x):
        lines.append(vertical(across.fraction(mark.x), _classes(mark)))
    if is_drawable(mark.y, up.log):
        lines.append(horizontal(up.fraction(mark.y), _classes(mark)))
    return "".join(lines)


def vertical(fraction: float, classes: str) -> str:
    at = percent(fraction)
    return f'<line class="{classes}" x1="{at}" x2="{at}" y2="100%"/>'


def horizontal(fraction: float, classes: str) -> str:
    at = percent(1 - fraction)
    return f'<line class="{classes}" y1="{at}" y2="{at}" x2="100%"/>'


def _band(mark: Band, across: Scale) -> str:
    """An end that is missing or infinite reaches the edge of the plot."""
    lo = across.fraction(mark.lo) if is_drawable(mark.lo) else 0
    hi = across.fraction(mark.hi) if is_drawable(mark.hi) else 1
    return (
        f'<rect class="{_classes(mark)}" x="{percent(min(lo, hi))}" '
        f'width="{percent(abs(hi - lo))}" height="100%"/>'
    )
