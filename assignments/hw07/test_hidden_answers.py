"""`answers.yaml`: the measured accuracies, and the claims."""

from collections.abc import Callable
from functools import cache

import numpy as np

from common.logits import as_logits, expect_fits_xor, look_like_probabilities, same_logits
from common.rounding import REACH, nudges, trained
from common.working import note_followed
from grader.checks import (
    Answer,
    Array,
    Files,
    Part,
    Report,
    Student,
    _,
    as_dict,
    as_model,
    as_number,
    check,
    depends_on,
    expect_typed,
    fail,
    is_close,
    is_faithful,
)
from grader.checks.experiments import not_reproduced
from grader.checks.networks import logits_of
from hw07.example import ARGUMENTS, SCORES
from hw07.experiment import PROBES, first_fit
from hw07.hidden_accuracies import slip_behind
from hw07.samples import (
    SPLITS,
    LabelledPoint,
    labels_of,
    of_split,
    points_of,
    read_samples,
    rows_left_out,
)

LAST_DIGITS = 1e-4  # a logit this near 0 may have the other sign even after the same training
RANDOM_OUTPUTS = _(
    "Run it twice after `model.eval()`, and find the step of `forward` at which the values part."
)

# For each claim: whether it follows, and what to think about.
CLAIMS = {
    "represents_xor": (True, _("What do the trained weights themselves prove?")),
    "this_run_converged": (True, _("Compare the loss with the goal that was set for it.")),
    "right_inside_square": (False, _("Would another `target` have changed the training at all?")),
    "right_outside_square": (False, _("What has the model been told about the rest of the plane?")),
    "every_seed_converges": (False, _("How many starting points has this one run tried?")),
    "outputs_are_calibrated": (False, _("What data would it take to test a probability of 0.8?")),
}


@check("results")
def test_accuracies(
    student: Student, files: Files, answers: Answer, part: Part, report: Report
) -> None:
    """`fit()` gives the same model every time, and `accuracy` is that model's on your samples."""
    first, model = first_fit(student, files), as_model(student.fit())
    if not same_logits(first.at_probes, at_probes := logits_of(model, PROBES)):
        if not same_logits(at_probes, logits_of(model, PROBES)):
            message = _("Even in evaluation mode, the model's logits change from call to call.")
            fail(message, at=model, hint=RANDOM_OUTPUTS)
        why = _(
            "Print the starting weights and the first losses of two calls, to see where they part. "
            "Each call needs a new model, and a seed set before every generator's first draw. "
            "A layer draws its weights as soon as it is created, and only `torch.manual_seed` "
            "seeds that draw."
        )
        fail(_("Two calls of `fit()` give different models."), at=model, hint=why)
    with depends_on("sample-design"):
        samples = read_samples(files)

    @cache
    def logits_after(nudge: int) -> Array:
        refitted = trained(student.fit, nudge=nudge) if nudge else model
        outputs = logits_of(refitted, points_of(samples))
        # Returning probabilities has a message of its own, and is no second fault.
        return as_logits(outputs) if look_like_probabilities(first.at_corners) else outputs

    for split in SPLITS:
        with part():
            answer = answers["accuracy"][split]
            with depends_on("sample-design"):
                of_split(files, split)
            if not 0 <= answer.number() <= 1:
                fail(_("`{key}` should be a share from 0 to 1.", key=answer.path), at=answer)
            if follows_own_evaluate(answer, split, student, logits_after(0), samples):
                if not is_reproduced(answer, split, lambda _nudge: logits_after(0), samples):
                    note_followed(report, answer, "evaluate")
            elif not is_reproduced(answer, split, logits_after, samples):
                expect_fits_xor(first.at_corners, student.fit)  # mending it changes the figures
                hint = slip_behind(answers["accuracy"], student, model, logits_after(0), samples)
                not_reproduced(answer, hint=hint or rows_left_out(files))


@check("claims", guessable=True)
def test_claims(answers: Answer, part: Part) -> None:
    """You claim all that follows from fitting four points, and no more."""
    typed = []
    for claim, (follows, why) in CLAIMS.items():
        with part():
            answer = answers["follows_from_fitting_four_points"][claim]
            typed.append(answer.boolean())
            expect_typed(answer, answer.boolean(), [follows], why, {"overclaim": [True]})
    if typed in ([True] * len(CLAIMS), [False] * len(CLAIMS)):
        fail(_("All six claims have the same answer, but some follow and some do not."), at=answer)


def is_reproduced(
    answer: Answer, split: str, logits_after: Callable[[int], Array], samples: list[LabelledPoint]
) -> bool:
    """A sample counts either way only if rounding is seen to be able to take it across 0."""
    own = np.array([sample.split == split for sample in samples])
    logits, drift = logits_after(0), np.zeros(len(samples))
    is_right = (logits >= 0) == labels_of(samples)
    for nudge in nudges(logits_after):
        drift = np.fmax(drift, np.abs(logits_after(nudge) - logits))
        undecided = own & (np.abs(logits) <= REACH * drift + LAST_DIGITS)
        sure = int((own & is_right & ~undecided).sum())
        counts = range(sure, sure + undecided.sum() + 1)
        if any(is_close(answer.number(), count / own.sum()) for count in counts):
            return True
    return False


def follows_own_evaluate(
    answer: Answer, split: str, student: Student, logits: Array, samples: list[LabelledPoint]
) -> bool:
    def is_typed(scores: object) -> bool:
        entry = as_dict(as_dict(scores, keys=[split])[split], keys=["accuracy"])
        return is_close(answer.number(), as_number(entry["accuracy"]))

    arguments = logits, [int(s.label) for s in samples], [s.split for s in samples]
    return is_faithful(lambda *a: student.evaluate(*a), arguments, is_typed, ARGUMENTS, SCORES)
