"""`samples.csv`: where its points lie, how many there are, and their labels."""

import pytest

from grader.checks import Files, Numbers, Part, Student, Text, _, as_bool, check, fail
from hw07.example import expect_xor_at_corners
from hw07.samples import (
    SPLITS,
    LabelledPoint,
    expect_given_points,
    of_split,
    read_samples,
    rows_left_out,
)

FEWEST = 12


@pytest.fixture
def samples(files: Files, variant: Numbers) -> list[LabelledPoint]:
    """A table with nothing to evaluate on would pass these checks for want of rows."""
    samples = read_samples(files)
    if all(sample.split == sample.region == "train" for sample in samples):
        fail(_("`samples.csv` has only the corners so far."))
    if len({sample.label for sample in samples}) < 2:
        fail(_("Every point in `samples.csv` has the same label."))
    expect_given_points(samples, variant, fewest=1)
    return samples


@check("sample-design")
def test_splits_follow_position(samples: list[LabelledPoint]) -> None:
    """Each point is in the split that its position calls for."""
    strays = [sample for sample in samples if sample.split != sample.region]
    for sample in strays:
        if sample.region == "train":
            message = _(
                "{point} is a training point, but is listed as `{split}`.",
                point=sample.written,
                split=sample.split,
            )
            fail(message, at=sample.row, mistake="train-point-in-evaluation")
    for sample in strays:
        if sample.split == "train":
            why = _("it is not a corner")
        elif sample.region == "interpolation":
            why = _("it is in the unit square, whose edges belong to it")
        else:
            why = _("it is outside the unit square")
        message = _(
            "{point} is listed as `{split}`, but {why}.",
            point=sample.written,
            split=sample.split,
            why=why,
        )
        fail(with_count(message, len(strays)), at=sample.row, mistake="region-mislabelled")


@check("sample-design")
def test_enough_points(files: Files, samples: list[LabelledPoint], part: Part) -> None:
    """No point is repeated, and each split has enough points and both labels."""
    for split in SPLITS[1:]:
        with part():
            chosen = of_split(files, split)
            if len(chosen) < FEWEST:
                message = _(
                    "`{split}` needs at least {fewest} points, but has {count}.",
                    split=split,
                    fewest=FEWEST,
                    count=len(chosen),
                )
                fail(message, at=chosen[0].row, hint=rows_left_out(files))
            if len({sample.label for sample in chosen}) < 2:
                message = _("Every `{split}` point has the same label.", split=split)
                why = rows_left_out(files) or _("A constant model would score 100% there.")
                fail(message, at=chosen[0].row, hint=why)
    expect_no_repeats(samples)


@check("sample-design")
def test_labels_come_from_target(student: Student, samples: list[LabelledPoint]) -> None:
    """Each label is `target` at the coordinates as they are written."""
    target = student.target
    for sample in samples:
        label = as_bool(target(*map(float, sample.point)))
        if label != sample.label:
            expect_xor_at_corners(student)  # or else it may be the row that is right
            if any(as_bool(target(*map(float, sample.point))) != label for _call in range(20)):
                message = _("`target{point}` changes from call to call.", point=sample.written)
                fail(message, at=target, hint=_("A label must follow from `x1` and `x2` alone."))
            message = _(
                "This row has the label {typed}, but `target{point}` is {label}.",
                typed=int(sample.label),
                point=sample.written,
                label=int(label),
            )
            count = sum(as_bool(target(*map(float, each.point))) != each.label for each in samples)
            fail(with_count(message, count), at=sample.row, mistake="labels-contradict-target")


def with_count(first: Text, count: int) -> Text:
    in_all = _("{first} There are {count} such rows.", first=first, count=count)
    return in_all if count > 1 else first


def expect_no_repeats(samples: list[LabelledPoint]) -> None:
    """A point in two splits is in a wrong one, which another check reports."""
    seen: dict[object, LabelledPoint] = {}
    for sample in samples:
        first = seen.setdefault((sample.point, sample.split), sample)
        if first is not sample:
            message = _(
                "{point} is already on line {line}.",
                point=sample.written,
                line=first.row.where.line,
            )
            fail(message, at=sample.row)
