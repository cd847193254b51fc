"""`answers.yaml`: the handout's batch through its network."""

from contextlib import suppress
from math import prod

import pytest

from common.working import unless_arithmetic
from grader.checks import (
    Answer,
    Numbers,
    Part,
    Report,
    SubmissionError,
    Text,
    _,
    check,
    expect_typed,
)
from grader.figures import Flow, Step, Tone

Sizes = tuple[int, ...]
Entry = tuple[Sizes, Text, dict[str, list[Sizes]]]

ROWS_ARE_SAMPLES = _("It has one row for each sample, and one column for each feature or unit.")
ROWS_ARE_UNITS = _("It has one row for each unit, and one column for each input to the layer.")
ONE_PER_UNIT = _("It is a vector with one entry for each unit of the layer.")


def shapes_of(batch: int, inputs: int, hidden: int, outputs: int) -> dict[str, Entry]:
    """For each name: its shape, how to see that, and what known mistakes would give."""

    def weight(out: int, into: int) -> Entry:
        transposed, batched = (into, out), (batch, out, into)
        return (
            (out, into),
            ROWS_ARE_UNITS,
            {"weights-transposed": [transposed], "batch-counted": [batched]},
        )

    return {
        "X": ((batch, inputs), ROWS_ARE_SAMPLES, {}),
        "W1": weight(hidden, inputs),
        "b1": ((hidden,), ONE_PER_UNIT, {"batch-counted": [(batch, hidden)]}),
        "Z1": ((batch, hidden), ROWS_ARE_SAMPLES, {}),
        "H": ((batch, hidden), _("An activation works on each entry by itself."), {}),
        "W2": weight(outputs, hidden),
        "b2": ((outputs,), ONE_PER_UNIT, {"batch-counted": [(batch, outputs)]}),
        "Y": ((batch, outputs), ROWS_ARE_SAMPLES, {}),
    }


def layers_of(variant: Numbers) -> list[tuple[int, int]]:
    """How many weights and how many biases each layer has."""
    inputs, hidden, outputs = variant["inputs"], variant["hidden"], variant["outputs"]
    return [(hidden * inputs, hidden), (outputs * hidden, outputs)]


def totals_of(variant: Numbers) -> tuple[int, int]:
    weights, biases = map(sum, zip(*layers_of(variant), strict=True))
    return weights, biases


class Own:
    """The student's earlier answers. A value that follows from a slip is not charged again."""

    def __init__(self, answers: Answer | None) -> None:
        self.answers = answers

    def shape(self, name: str) -> Sizes:
        with suppress(SubmissionError):
            return () if self.answers is None else self.answers["shapes"][name].shape()
        return ()

    def count(self, name: str) -> int:
        with suppress(SubmissionError):
            return 0 if self.answers is None else self.answers["parameters"][name].integer()
        return 0


@pytest.fixture(scope="session")
def own(answers: Answer, variant: Numbers) -> Own:
    """Answers about somebody else's network are no slip, however well they fit each other."""
    typed = Own(answers)
    fitting = [
        sorted(typed.shape(name)) == sorted(shape)
        or any(typed.shape(name) in slips for slips in mistakes.values())
        for name, (shape, _why, mistakes) in shapes_of(**variant).items()
    ]
    return typed if sum(fitting) >= len(fitting) / 2 else Own(None)


@check("shapes")
def test_shapes(answers: Answer, variant: Numbers, own: Own, part: Part, report: Report) -> None:
    """Every shape in the forward pass is right."""
    steps = []
    for name, (shape, why, mistakes) in shapes_of(**variant).items():
        with part():
            answer = answers["shapes"][name]
            right = [shape, own.shape("Z1")] if name == "H" else [shape]
            tone: Tone = "good" if answer.shape() in right else "bad"
            steps.append(Step(Text.verbatim(name), [str(list(answer.shape()))], tone))
            expect_typed(answer, answer.shape(), right, why, mistakes)
    if steps:
        report.figure(Flow(_("Your shapes, from input to output"), steps))


@check("parameter-count")
def test_parameter_counts(
    answers: Answer, variant: Numbers, own: Own, part: Part, report: Report
) -> None:
    """Each layer's count fits its shapes, and the total is their sum."""
    counts, batch = answers["parameters"], variant["batch"]
    for layer, (weights, biases) in enumerate(layers_of(variant), 1):
        with part():
            answer = counts[f"layer{layer}"]
            shapes = [own.shape(f"W{layer}"), own.shape(f"b{layer}")]
            right = [weights + biases, sum(map(prod, shapes)) if all(shapes) else None]
            mistakes = {
                "bias-not-counted": [weights],
                "batch-counted": [batch * (weights + biases), weights + batch * biases],
            }
            why = _("Each unit of this layer has a weight for every input to it, and one bias.")
            if answer.integer() == weights + 1:
                why = _("That counts one bias for the whole layer. Each unit has its own.")
            elif answer.integer() == weights + weights // biases:
                why = _("That counts one bias for each input. It is each unit that has one.")
            why = unless_arithmetic(answer, weights + biases, why)
            expect_typed(answer, answer.integer(), right, why, mistakes)
            if answer.integer() != weights + biases:
                follows = _(
                    "`{key}` fits your shapes, so it will change when they do.", key=answer.path
                )
                report.note(follows)
    with part():
        weights, biases = totals_of(variant)
        layers = [own.count("layer1"), own.count("layer2")]
        right = [weights + biases, sum(layers) if all(layers) else None]
        mistakes = {"bias-not-counted": [weights], "batch-counted": [batch * (weights + biases)]}
        why = unless_arithmetic(
            counts["total"], weights + biases, _("It is the sum over the layers.")
        )
        expect_typed(counts["total"], counts["total"].integer(), right, why, mistakes)


@check("batch-axis")
def test_single_sample(answers: Answer, variant: Numbers, part: Part) -> None:
    """A single sample keeps its batch axis all the way through."""
    keeps_axis = _("A batch of one sample still has a batch axis, and it comes first.")
    for name, shape, why in (
        ("alone", (variant["inputs"],), _("By itself, a sample is a vector of features.")),
        ("batched", (1, variant["inputs"]), keeps_axis),
        ("hidden", (1, variant["hidden"]), keeps_axis),
        ("output", (1, variant["outputs"]), keeps_axis),
    ):
        with part():
            answer = answers["single_sample"][name]
            expect_typed(answer, answer.shape(), [shape], why)


@check("batch-axis")
def test_larger_batch(answers: Answer, variant: Numbers, own: Own, part: Part) -> None:
    """You know which axis holds the batch, and what a larger batch changes."""
    with part():
        axis = answers["batch_axis"]
        why = _("Which axis of `X` grows when you add a sample?")
        expect_typed(axis, axis.integer(), [0, -2], why)
    with part():
        answer, (weights, biases) = answers["total_with_batch_300"], totals_of(variant)
        totals = [weights + biases, own.count("total") or weights + biases]
        scaled = [total * 300 // size for total in totals for size in (variant["batch"], 1)]
        why = _("Which weights or biases would the added samples need?")
        mistakes = {"batch-counted": [*scaled, weights + biases * 300]}
        expect_typed(answer, answer.integer(), totals, why, mistakes)
