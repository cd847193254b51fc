"""Reads `samples.csv`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from common.words import SYNONYMS
from grader.checks import (
    Answer,
    Array,
    Files,
    NotStartedError,
    Numbers,
    SubmissionError,
    Text,
    _,
    fail,
)
from grader.errors import Location

SPLITS = ("train", "interpolation", "extrapolation")


@dataclass(frozen=True)
class LabelledPoint:
    row: Answer
    point: tuple[Fraction, Fraction]
    label: bool
    split: str

    @property
    def region(self) -> str:
        """The split that the point's position calls for."""
        if all(x in (0, 1) for x in self.point):
            return "train"
        return "interpolation" if all(0 <= x <= 1 for x in self.point) else "extrapolation"

    @property
    def written(self) -> str:
        return f"({self.row['x1'].text}, {self.row['x2'].text})"


def read_samples(files: Files) -> list[LabelledPoint]:
    """A row that cannot be read counts as missing."""
    samples, errors = read_rows(files)
    if not samples:
        raise errors[0]
    return samples


# Most checks need the table, and it may be long. `files` is new for each submission.
@lru_cache(maxsize=1)
def read_rows(files: Files) -> tuple[list[LabelledPoint], list[SubmissionError]]:
    rows = files.table("samples.csv", ["x1", "x2", "label", "split"])
    if not rows:
        message = _("`samples.csv` has no rows under its header yet.")
        raise NotStartedError(message, Location("samples.csv"))
    samples, errors = [], []
    for row in rows:
        try:
            samples.append(_read_sample(row))
        except SubmissionError as error:
            errors.append(error)
    return samples, errors


def rows_left_out(files: Files) -> Text | None:
    """For a failure that the student may not see in the table, since they count these rows."""
    if errors := read_rows(files)[1]:
        return _(
            "Rows that cannot be read were left out, {count} in all. {reason}",
            count=len(errors),
            reason=errors[0].describe(),
        )
    return None


def of_split(files: Files, split: str) -> list[LabelledPoint]:
    if not (chosen := [sample for sample in read_samples(files) if sample.split == split]):
        fail(_("`samples.csv` has no `{split}` points.", split=split), hint=rows_left_out(files))
    return chosen


def expect_given_points(samples: list[LabelledPoint], variant: Numbers, fewest: int) -> None:
    """At least `fewest` of the points that the student's handout asks for, if it asks for any."""
    given, points = variant["points"] or [], points_of(samples)
    missing = [point for point in given if np.abs(points - point).max(axis=1).min() > 1e-6]
    if missing and len(given) - len(missing) < fewest:
        x1, x2 = missing[0]
        fail(_("Your handout asks for ({x1}, {x2}), which is not in `samples.csv`.", x1=x1, x2=x2))


def points_of(samples: list[LabelledPoint]) -> Array:
    return np.array([sample.point for sample in samples], dtype=np.float64)


def labels_of(samples: list[LabelledPoint]) -> Array:
    return np.array([sample.label for sample in samples], dtype=np.float64)


def _read_sample(row: Answer) -> LabelledPoint:
    point = row["x1"].number(), row["x2"].number()
    split = row["split"].word(*SPLITS, synonyms=SYNONYMS)
    return LabelledPoint(row, point, row["label"].boolean(), split)
