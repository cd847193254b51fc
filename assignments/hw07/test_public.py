"""The corners, the handout's example, the model, and whether `answers.yaml` can be read."""

from contextlib import suppress

from common.logits import CORNERS, XOR, expect_fits_xor
from grader.checks import (
    Answer,
    Files,
    Numbers,
    Part,
    Report,
    Student,
    SubmissionError,
    _,
    check,
    expect,
    fail,
    hold_out,
    matches,
    train_only_on,
    watching,
)
from hw07.example import ARGUMENTS, ROUNDING, SCORES, is_right_far_from_zero, other_figure
from hw07.experiment import draw_design, first_fit
from hw07.samples import expect_given_points, points_of, read_rows, read_samples

CLAIMS = (
    "represents_xor",
    "this_run_converged",
    "right_inside_square",
    "right_outside_square",
    "every_seed_converges",
    "outputs_are_calibrated",
)


@check("sample-design")
def test_target_is_xor_at_the_corners(student: Student) -> None:
    """`target` equals XOR at the four corners."""
    for corner, label in zip(CORNERS.tolist(), XOR, strict=True):
        expect(student.target(*corner), int(label))


@check("sample-design")
def test_corners_are_listed(files: Files, variant: Numbers, report: Report) -> None:
    """`samples.csv` can be read, and lists the four corners as `train`."""
    samples = read_samples(files)
    for error in read_rows(files)[1][:5]:
        report.note(_("This row was left out. {reason}", reason=error.describe()))
    report.figure(draw_design(samples))
    for x1, x2 in CORNERS.astype(int).tolist():
        rows = [sample for sample in samples if sample.point == (x1, x2)]
        if not any(sample.split == "train" for sample in rows):
            fail(
                _("`samples.csv` has no `train` row for ({x1}, {x2}).", x1=x1, x2=x2),
                at=rows[0].row if rows else None,
                mistake="train-point-in-evaluation" if rows else None,
            )
    expect_given_points(samples, variant, fewest=6)


@check("evaluate")
def test_scores_of_the_example(student: Student) -> None:
    """`evaluate` gives the scores in the handout."""
    found = student.evaluate(*ARGUMENTS)
    cut_elsewhere = {"train": SCORES["train"], "interpolation": {"count": 4, "accuracy": 0.25}}
    zero_left_out = {"train": SCORES["train"], "interpolation": {"count": 4, "accuracy": 0.5}}
    mistakes = {
        "logit-threshold": zero_left_out if matches(found, zero_left_out) else cut_elsewhere,
        "splits-pooled": {split: {"accuracy": 5 / 6} for split in SCORES},
    }
    is_like_a_threshold = matches(found, mistakes["logit-threshold"], atol=ROUNDING)
    if is_like_a_threshold and not is_right_far_from_zero(student, *ARGUMENTS, SCORES):
        del mistakes["logit-threshold"]
    expect(found, SCORES, mistakes=mistakes, hint=other_figure(found, SCORES), atol=ROUNDING)


@check("results")
def test_model_fits_the_corners(
    student: Student, files: Files, variant: Numbers, report: Report
) -> None:
    """`fit()` trains a logit model on the corners alone, until its loss there is under 0.02."""
    with watching(allow=["wrong-mode"]):  # the model is judged in evaluation mode in any case
        fit = first_fit(student, files)
        report.figure(fit.drawing)
        hold_out(fit.inputs, unless_in=fit.corners, fewest=1)
        if not fit.inputs.size:  # it may have been trained before `fit` was called
            train_only_on(CORNERS)
        with suppress(SubmissionError):
            hold_out(points_of(read_samples(files)), unless_in=fit.corners, fewest=1)
    expect_fits_xor(fit.at_corners, student.fit)
    if variant["hidden"] not in (None, *fit.widths):
        message = _("Your handout asks for a layer of {units} units.", units=variant["hidden"])
        fail(message, at=student.fit)


@check("claims")
def test_claims_are_filled_in(answers: Answer, part: Part) -> None:
    """Every claim is answered with `true` or `false`."""
    for claim in CLAIMS:
        with part():
            answers["follows_from_fitting_four_points"][claim].boolean()
