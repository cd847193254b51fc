"""`answers.yaml`: the sum network and the difference network, by hand."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from common.by_hand import expect_typed, is_close, wrong_answer
from common.own_example import expect_close
from grader.checks import Answer, Part, SubmissionError, Text, _, check, fail

Vector = Sequence[Fraction | float]


@check("by-hand")
def test_no_affine_function_gives_xor(answers: Answer, part: Part) -> None:
    """You can tell what is left when there is no ReLU."""
    with part():
        why = _("Find `c`, `a` and `b` from the other three rows, then put in (1, 1).")
        expect_close(answers["affine_fit_at_1_1"], [2], why)
    with part():
        why = _("Add the two hidden values as they are, negative or not.")
        expect_vector(answers["difference_without_relu"], [[0, 0, 0, 0]], why)


@check("by-hand")
def test_sum_network(answers: Answer, part: Part) -> None:
    """You can trace the sum network at (1, 1)."""
    trace = answers["sum_at_1_1"]
    with part():
        why = _("It is `relu(s)` and then `relu(s - 1)`, before the output weights are applied.")
        expect_vector(trace["h"], [[2, 1]], why)
    with part():
        own = [first - 2 * second for first, second in own_pair(trace, "h")]
        expect_close(trace["y"], [0, *own], _("Weigh the hidden values as the formula does."))


@check("by-hand")
def test_difference_network(answers: Answer, part: Part) -> None:
    """You can trace the difference network at (0.5, 1)."""
    trace, z = answers["difference_at_half_1"], [-0.5, 0.5]
    with part():
        expect_vector(trace["z"], [z], _("It is `x1 - x2` and then `x2 - x1`, before ReLU."))
    with part():
        before = [z, *own_pair(trace, "z")]
        after = [[max(value, 0) for value in pair] for pair in before]
        why = _("Apply ReLU to each entry of `z`.")
        expect_vector(trace["h"], after, why, without_relu=before)
    with part():
        own = map(sum, own_pair(trace, "h"))
        expect_close(trace["y"], [0.5, *own], _("Weigh the hidden values as the formula does."))


@check("by-hand", guessable=True)
def test_between_the_corners(answers: Answer) -> None:
    """You can say what the truth table settles about (0.5, 1)."""
    answer = answers["half_1_fixed_by_truth_table"]
    why = _("Think of all the functions that are right at the four corners, not only these two.")
    expect_typed(answer, answer.boolean(), [False], why)


@check("by-hand")
def test_parameter_counts(answers: Answer, part: Part) -> None:
    """You can count the parameters of a small network."""
    for hidden in (2, 8):
        with part():
            answer, weights = answers["parameters"][f"2-{hidden}-1"], 3 * hidden
            mistakes = {"bias-not-counted": [weights, weights + hidden, weights + 1]}
            why = _("Count every number in `W1`, `b1`, `W2` and `b2`.")
            expect_typed(answer, answer.integer(), [weights + hidden + 1], why, mistakes)


def expect_vector(
    answer: Answer, right: Sequence[Vector], why: Text, without_relu: Iterable[Vector] = ()
) -> None:
    typed, size = answer.numbers(), len(right[0])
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
