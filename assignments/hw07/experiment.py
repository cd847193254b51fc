"""Runs the student's `fit`, and draws the experiment."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from common.logits import CORNERS, XOR
from grader.checks import (
    Array,
    Files,
    Model,
    Student,
    SubmissionError,
    Text,
    _,
    as_array,
    as_integer,
    as_list,
    as_model,
)
from grader.checks.networks import logits_of, plane, regions_plot
from grader.figures import Line, Mark, Plot, Points, Tone
from hw07.inputs import fit_and_look
from hw07.samples import LabelledPoint, labels_of, points_of, read_samples
from hw07.typed_weights import is_typed_in

PROBES = np.array([[0.5, 0.5], [0.2, 0.6], [0.7, 0.4], [0.5, 0.9], [-1.0, 0.5], [2.0, 2.0]])
SQUARE = Line([0, 1, 1, 0, 0], [0, 0, 1, 1, 0], _("The unit square"), "muted", dashed=True)
STYLES: dict[str, tuple[Tone, Literal["square", "circle", "triangle"]]] = {
    "train": ("student", "square"),
    "interpolation": ("c", "circle"),
    "extrapolation": ("d", "triangle"),
}


@dataclass(frozen=True)
class Fit:
    """What was seen of one model. It outlives the process that held the model."""

    inputs: Array  # every point that it was run on while `fit` made it
    corners: Array  # in each form that its training may have been given them
    widths: set[int]  # the lengths of its parameters along any axis
    is_seen_training: bool
    is_typed_in: bool
    at_corners: Array
    at_probes: Array
    drawing: Plot


# Both files of checks need this run, and training is slow. The arguments are new for each student.
@lru_cache(maxsize=1)
def first_fit(student: Student, files: Files) -> Fit:
    found, inputs, corners, widths, is_busy = as_list(fit_and_look(student.fit), length=5)
    model, is_seen_training = as_model(found), is_busy is True
    return Fit(
        as_array(inputs, finite=False).reshape(-1, 2),
        as_array(corners, finite=False).reshape(-1, 2),
        set(map(as_integer, as_list(widths))),
        is_seen_training,
        not is_seen_training and is_typed_in(model),
        logits_of(model, CORNERS),
        logits_of(model, PROBES),
        _draw_model(model, files),
    )


def draw_design(samples: list[LabelledPoint]) -> Plot:
    marks: list[Mark] = [SQUARE]
    for split, (tone, marker) in STYLES.items():
        if chosen := [sample for sample in samples if sample.split == split]:
            x1, x2 = points_of(chosen).T.tolist()
            marks.append(Points(x1, x2, Text.verbatim(split), tone, marker))
    if strays := [sample for sample in samples if sample.split != sample.region]:
        x1, x2 = points_of(strays).T.tolist()
        marks.append(Points(x1, x2, _("In the wrong split"), "bad", "cross"))
    return plane(_("Your samples, by split"), marks)


def _draw_model(model: Model, files: Files) -> Plot:
    points, labels = CORNERS, XOR
    with suppress(SubmissionError):  # the model is worth seeing without the samples, too
        samples = read_samples(files)
        points, labels = points_of(samples), labels_of(samples)
    caption = _("A point on the other colour is one that the model misses.")
    plot = regions_plot(_("What your `fit()` predicts"), model, points, labels, caption=caption)
    plot.marks.insert(1, SQUARE)
    return plot
