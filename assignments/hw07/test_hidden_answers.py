"""`answers.yaml`: the measured accuracies, and the claims."""

import numpy as np

from common.by_hand import expect_typed, is_close, is_faithful
from common.logits import as_logits, expect_fits_xor, look_like_probabilities, same_logits
from common.regions import logits_of
from common.run_tables import not_reproduced
from grader.checks import (
    Answer,
    Array,
    Files,
    Part,
    Student,
    _,
    as_dict,
    as_model,
    as_number,
    check,
    depends_on,
    fail,
)
from hw07.example import ARGUMENTS, SCORES
from hw07.experiment import PROBES, first_fit
from hw07.samples import SPLITS, LabelledPoint, labels_of, of_split, points_of, read_samples

UNDECIDED = 0.05  # a logit this near 0 may have the other sign on another machine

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
def test_accuracies(student: Student, files: Files, answers: Answer, part: Part) -> None:
    """`fit()` gives the same model every time, and `accuracy` is that model's on your samples."""
    first, model = first_fit(student, files), as_model(student.fit())
    if not same_logits(first.at_probes, logits_of(model, PROBES)):
        hint = _("Inside `fit`, call `torch.manual_seed` and then build a new model.")
        fail(_("Two calls of `fit()` give different models."), at=model, hint=hint)
    with depends_on("sample-design"):
        samples = read_samples(files)
    logits = logits_of(model, points_of(samples))
    # Returning probabilities has a message of its own, so cutting them at 0.5 is no second fault.
    readings = [logits, *[as_logits(logits)] * look_like_probabilities(first.at_corners)]
    for split in SPLITS:
        with part():
            answer = answers["accuracy"][split]
            with depends_on("sample-design"):
                labels = labels_of(of_split(samples, split))
            own = [sample.split == split for sample in samples]
            if any(
                is_possible(answer, reading[own], labels)
                or follows_own_evaluate(answer, split, student, reading, samples)
                for reading in readings
            ):
                continue
            if not 0 <= answer.number() <= 1:
                fail(_("`{key}` should be a share from 0 to 1.", key=answer.path), at=answer)
            expect_fits_xor(first.at_corners, student.fit)  # mending it will change the figures
            not_reproduced(answer)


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


def is_possible(answer: Answer, logits: Array, labels: Array) -> bool:
    """Whether this is the accuracy, for some way of counting the undecided samples."""
    undecided = np.abs(logits) <= UNDECIDED
    sure = int((((logits >= 0) == labels) & ~undecided).sum())
    nearest = min(max(round(answer.number() * len(labels)), sure), sure + int(undecided.sum()))
    return is_close(answer.number(), nearest / len(labels))


def follows_own_evaluate(
    answer: Answer, split: str, student: Student, logits: Array, samples: list[LabelledPoint]
) -> bool:
    def is_typed(scores: object) -> bool:
        entry = as_dict(as_dict(scores, keys=[split])[split], keys=["accuracy"])
        return is_close(answer.number(), as_number(entry["accuracy"]))

    arguments = logits, [int(s.label) for s in samples], [s.split for s in samples]
    return is_faithful(lambda *a: student.evaluate(*a), arguments, is_typed, ARGUMENTS, SCORES)
