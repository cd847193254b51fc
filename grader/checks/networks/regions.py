"""Draws what a classifier of points in the plane predicts."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import Array, Model, Text, _, fail
from grader.checks.networks.mlp import sigmoid
from grader.figures import Mark, Plot, Points, Regions, Tone

Classifier = Model | Callable[[Array], Array]
"""A student's model, or any function from `[B, 2]` points to their logits, such as an `Mlp`."""


def logits_of(classifier: Classifier, points: ArrayLike) -> Array:
    """One logit for each point, whether it came as `[B]` or as `[B, 1]`. They may be NaN."""
    x = np.asarray(points, dtype=np.float64)
    logits = classifier.outputs(x) if isinstance(classifier, Model) else classifier(x)
    if logits.shape not in ((len(x),), (len(x), 1)):
        message = _(
            "For a batch of shape `{batch}`, the model should return one logit for each sample, "
            "but returns shape `{found}`.",
            batch=list(x.shape),
            found=list(logits.shape),
        )
        fail(message, at=classifier if isinstance(classifier, Model) else None)
    return logits.ravel()


def regions(classifier: Classifier, points: ArrayLike, cells: int = 41) -> Regions:
    """The probability of class 1, on a square grid that has all of `points` well inside it."""
    x = np.asarray(points, dtype=np.float64)
    spans = np.ptp(x, axis=0)
    room = max(0.25 * spans.max(), 0.5) + (spans.max() - spans) / 2
    (left, bottom), (right, top) = (x.min(0) - room).tolist(), (x.max(0) + room).tolist()
    grid = np.meshgrid(np.linspace(left, right, cells), np.linspace(bottom, top, cells))
    probabilities = sigmoid(logits_of(classifier, np.stack(grid, axis=-1).reshape(-1, 2)))
    rows = probabilities.round(2).reshape(cells, cells).tolist()
    return Regions((left, right), (bottom, top), [[*row] for row in rows])


def class_points(points: ArrayLike, labels: ArrayLike) -> list[Mark]:
    """The points of each class, in the tone of that class's region."""
    x, y = np.asarray(points, dtype=np.float64), np.ravel(labels)

    def of_class(label: int, tone: Tone) -> Points:
        across, up = x[y == label].T.tolist()
        name = _("Label {label}", label=label)
        return Points(across, up, name, tone, "square" if label else "circle")

    return [of_class(0, "a"), of_class(1, "b")]


def regions_plot(
    title: Text,
    classifier: Classifier,
    points: ArrayLike,
    labels: ArrayLike,
    *,
    cells: int = 41,
    caption: Text | None = None,
) -> Plot:
    """The decision regions with the labelled points on them. Append to `.marks` for more."""
    marks = [regions(classifier, points, cells), *class_points(points, labels)]
    return plane(title, marks, caption)


def plane(title: Text, marks: list[Mark], caption: Text | None = None) -> Plot:
    """A plot of the two inputs, in which a square looks square."""
    axes = Text.verbatim("x1"), Text.verbatim("x2")
    return Plot(title, marks, *axes, caption=caption, equal_scales=True)
