"""The corners, the handout's example, the model, and whether `answers.yaml` can be read."""

from contextlib import suppress

from common.logits import CORNERS, expect_fits_xor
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
    fail,
    hold_out,
    matches,
    train_only_on,
    watching,
)
from hw07.example import ARGUMENTS, ROUNDING, SCORES, expect_scored, expect_xor_at_corners
from hw07.experiment import PROBES, draw_design, first_fit
from hw07.other_points import depends_on_other_points
from hw07.samples import expect_given_points, points_of, read_rows, read_samples, rows_left_out

UNSEEN = _(
    "No training in PyTorch was seen inside `fit`. Training by other means, as in NumPy, is "
    "checked only in part. The reader of your statement should see that it uses the corners alone."
)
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
    expect_xor_at_corners(student)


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
                hint=rows_left_out(files),
            )
    expect_given_points(samples, variant, fewest=6)


@check("evaluate")
def test_scores_of_the_example(student: Student) -> None:
    """`evaluate` gives the scores in the handout."""
    found = student.evaluate(*ARGUMENTS)
    signs = [  # a mistake, and the accuracies that it gives
        ("logit-threshold", (1, 0.25)),
        ("logit-threshold", (1, 0.5)),
        ("splits-pooled", (5 / 6, 5 / 6)),
    ]
    mistakes: dict[str, object] = {}
    for mistake, shares in signs:
        sign = {split: {"accuracy": float(x)} for split, x in zip(SCORES, shares, strict=True)}
        if matches(found, sign, atol=ROUNDING):
            mistakes[mistake] = sign
    expect_scored(student, ARGUMENTS, found, SCORES, mistakes)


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
    if fit.is_typed_in:
        message = _("No training was seen in `fit`, and numbers typed in your code solve XOR.")
        hint = _(
            "Start from random weights, train them on the corners, and return them as they end."
        )
        fail(message, at=student.fit, hint=hint)
    if not fit.is_seen_training:
        if depends_on_other_points(student, PROBES, fit.at_probes):
            message = _("The model changes when points other than the corners are moved.")
            fail(message, at=student.fit, mistake="trained-on-held-out")
        report.note(UNSEEN)
    if variant["hidden"] not in (None, *fit.widths):
        message = _("Your handout asks for a layer of {units} units.", units=variant["hidden"])
        fail(message, at=student.fit)


@check("claims")
def test_claims_are_filled_in(answers: Answer, part: Part) -> None:
    """Every claim is answered with `true` or `false`."""
    for claim in CLAIMS:
        with part():
            answers["follows_from_fitting_four_points"][claim].boolean()
