"""`answers.yaml`: the sum network and the difference network, by hand."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from common.working import Slip, note_followed, unless_arithmetic, wrong_count
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    SubmissionError,
    Text,
    _,
    check,
    expect_close,
    expect_typed,
    fail,
    is_close,
    wrong_answer,
)
from warmup.variant import key

Vector = Sequence[Fraction | float]

OUTPUT_LAYER = _("It is the formula's weighted sum of the hidden values, just as it comes out.")


@check("by-hand")
def test_no_affine_function_gives_xor(answers: Answer, variant: Numbers, part: Part) -> None:
    """You can tell what is left when there is no ReLU."""
    with part():
        point = variant["sum_at"]
        why = _("Find `c`, `a` and `b` from the first three rows, then put in the point.")
        expect_close(answers[f"affine_fit_at_{key(point)}"], [sum(point)], why)
    with part():
        why = _("In the difference network, add both hidden values as they are, negative or not.")
        expect_vector(answers["difference_without_relu"], [[0, 0, 0, 0]], why)


@check("by-hand")
def test_sum_network(answers: Answer, variant: Numbers, part: Part, report: Report) -> None:
    """You can trace the sum network by hand."""
    trace, s = answers[f"sum_at_{key(variant['sum_at'])}"], sum(variant["sum_at"])
    with part():
        why = _("It is `relu(s)` and then `relu(s - 1)`, before the output weights are applied.")
        expect_vector(trace["h"], [[s, s - 1]], why)
    with part():
        own = [first - 2 * second for first, second in own_pair(trace, "h")]
        y = s - 2 * (s - 1)
        expect_close(trace["y"], [y, *own], unless_arithmetic(trace["y"], y, OUTPUT_LAYER))
        if not is_close(trace["y"].number(), y):
            note_followed(report, trace["y"], trace["h"].path)


@check("by-hand")
def test_difference_network(answers: Answer, variant: Numbers, part: Part, report: Report) -> None:
    """You can trace the difference network by hand."""
    x1, x2 = point = variant["difference_at"]
    trace, z = answers[f"difference_at_{key(point)}"], [x1 - x2, x2 - x1]
    with part():
        expect_vector(trace["z"], [z], _("It is `x1 - x2` and then `x2 - x1`, before ReLU."))
    with part():
        before = [z, *own_pair(trace, "z")]
        after = [[max(value, 0) for value in pair] for pair in before]
        why = _("Apply ReLU to each entry of `z`.")
        expect_vector(trace["h"], after, why, without_relu=before)
        if not all(map(is_close, trace["h"].numbers(2), after[0])):
            note_followed(report, trace["h"], trace["z"].path)
    with part():
        own = map(sum, own_pair(trace, "h"))
        expect_close(trace["y"], [max(z), *own], OUTPUT_LAYER)
        if not is_close(trace["y"].number(), max(z)):
            note_followed(report, trace["y"], trace["h"].path)


@check("by-hand", guessable=True)
def test_between_the_corners(answers: Answer, variant: Numbers) -> None:
    """You can say what the truth table settles about other inputs."""
    answer = answers[f"{key(variant['difference_at'])}_fixed_by_truth_table"]
    why = _("Think of all the functions that are right at the four corners, not only these two.")
    expect_typed(answer, answer.boolean(asks_if_same=True), [False], why)


@check("by-hand")
def test_parameter_counts(answers: Answer, variant: Numbers, part: Part) -> None:
    """You can count the parameters of a small network."""
    for hidden in variant["widths"]:
        with part():
            answer, weights = answers["parameters"][f"2-{hidden}-1"], 3 * hidden
            if answer.integer() != (right := weights + hidden + 1):
                slips = [
                    Slip(weights, _("count only the weights"), "bias-not-counted"),
                    Slip(weights + hidden, _("leave out `b2`"), "bias-not-counted"),
                    Slip(weights + 1, _("leave out `b1`"), "bias-not-counted"),
                    Slip(weights + 2, _("count one bias for each layer"), "bias-not-counted"),
                ]
                why = _("Count every number in `W1`, `b1`, `W2` and `b2`.")
                wrong_count(answer, right, why, slips)


def expect_vector(
    answer: Answer, right: Sequence[Vector], why: Text, without_relu: Iterable[Vector] = ()
) -> None:
    size = len(right[0])
    typed = answer.numbers(size)
    if len(typed) != size:
        message = _("`{key}` should be a list of {size} numbers.", key=answer.path, size=size)
        fail(message, at=answer)

    def is_among(vectors: Iterable[Vector]) -> bool:
        return any(all(map(is_close, typed, vector)) for vector in vectors)

    if not is_among(right):
        wrong_answer(answer, why, "no-activation" if is_among(without_relu) else None)


def own_pair(trace: Answer, name: str) -> list[Vector]:
    """The student's own earlier value, if it can be read: a slip is not charged twice."""
    with suppress(SubmissionError):
        if len(pair := trace[name].numbers()) == 2:
            return [pair]
    return []
