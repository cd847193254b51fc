"""`answers.yaml`: the handout's batch through its network."""

from contextlib import suppress
from math import prod

import pytest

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
    expect_typed,
    wrong_answer,
)
from grader.figures import Flow, Step, Tone

Sizes = tuple[int, ...]
Entry = tuple[Sizes, Text, dict[str, list[Sizes]]]

ROWS_ARE_SAMPLES = _("It has one row for each sample, and one column for each feature or unit.")
ROWS_ARE_UNITS = _("It has one row for each unit, and one column for each input to the layer.")
ONE_PER_UNIT = _("It is a vector: a single axis, with one entry for each unit of the layer.")
ONE_ROW = _("A batch of one sample is a matrix with one row, which holds that sample's values.")
COLUMNS = _("It does have one row, but needs a column for each feature or unit at that step.")
FOLLOWS = _("It fits your earlier answers, but those are not right. Start with them.")
PER_SAMPLE = _("count the parameters again for each sample")
BIASES_PER_SAMPLE = _("count the biases again for each sample")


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


def with_sizes(why: Text, typed: Sizes, variant: Numbers) -> Text:
    """A size that the handout does not have may be a misread one, which no rule would mend."""
    if strange := set(typed) - {1, *variant.values()}:
        return _(
            "{why} Your handout has no size {size}: a batch of {batch} goes through "
            "{inputs}→{hidden}→{outputs}.",
            why=why,
            size=min(strange),
            **variant,
        )
    return why


class Own:
    """The student's earlier answers. A value that follows from a slip is not charged again."""

    def __init__(self, answers: Answer, variant: Numbers) -> None:
        self.answers = answers
        fitting = [
            sorted(self.shape(name)) == sorted(shape)
            or any(self.shape(name) in slips for slips in mistakes.values())
            for name, (shape, _why, mistakes) in shapes_of(**variant).items()
        ]
        self.are_of_this_network = sum(fitting) >= len(fitting) / 2

    def shape(self, name: str) -> Sizes:
        with suppress(SubmissionError):
            return self.answers["shapes"][name].shape()
        return ()

    def count(self, name: str) -> int:
        with suppress(SubmissionError):
            return self.answers["parameters"][name].integer()
        return 0

    def excuses(self, answer: Answer, follows: bool) -> bool:
        """Answers about somebody else's network are no slip, however well they fit each other."""
        if follows and not self.are_of_this_network:
            wrong_answer(answer, FOLLOWS)
        return follows


@pytest.fixture(scope="session")
def own(answers: Answer, variant: Numbers) -> Own:
    return Own(answers, variant)


@check("shapes")
def test_shapes(answers: Answer, variant: Numbers, own: Own, part: Part, report: Report) -> None:
    """Every shape in the forward pass is right."""
    steps = []
    for name, (shape, why, mistakes) in shapes_of(**variant).items():
        with part():
            answer = answers["shapes"][name]
            typed = answer.shape()
            follows = name == "H" and typed != shape and typed == own.shape("Z1")
            tone: Tone = "good" if typed == shape else "bad"
            steps.append(Step(Text.verbatim(name), [str(list(typed))], tone))
            if own.excuses(answer, follows):
                note_followed(report, answer, "shapes.Z1")
            else:
                expect_typed(answer, typed, [shape], with_sizes(why, typed, variant), mistakes)
    if steps:
        report.figure(Flow(_("Your shapes, from input to output"), steps))


@check("parameter-count")
def test_parameter_counts(
    answers: Answer, variant: Numbers, own: Own, part: Part, report: Report
) -> None:
    """Each layer's count is right, and the total is their sum."""
    counts, batch = answers["parameters"], variant["batch"]
    for layer, (weights, biases) in enumerate(layers_of(variant), 1):
        with part():
            answer, right = counts[f"layer{layer}"], weights + biases
            if answer.integer() == right:
                continue
            shapes = [own.shape(f"W{layer}"), own.shape(f"b{layer}")]
            if not own.excuses(answer, all(shapes) and answer.integer() == sum(map(prod, shapes))):
                slips = [
                    *miscounts(weights, biases, batch),
                    Slip(weights + 1, _("count one bias for the whole layer")),
                    Slip(weights + weights // biases, _("count one bias for each input")),
                ]
                why = _("Each unit of this layer has a weight for every input to it, and one bias.")
                wrong_count(answer, right, why, slips)
            note_followed(report, answer, "shapes")
    with part():
        answer, (weights, biases) = counts["total"], totals_of(variant)
        typed, layers = answer.integer(), [own.count("layer1"), own.count("layer2")]
        summed = sum(layers) if all(layers) else weights + biases
        if typed != weights + biases and not own.excuses(answer, typed == summed):
            slips = miscounts(weights, biases, batch)
            slips += [Slip(sum(one), _("count only one layer")) for one in layers_of(variant)]
            why = unless_arithmetic(answer, summed, _("It is the sum over the layers."))
            wrong_count(answer, weights + biases, why, slips)
        if typed != weights + biases:
            is_first_wrong = layers[0] != sum(layers_of(variant)[0])
            note_followed(report, answer, counts["layer1" if is_first_wrong else "layer2"].path)


def miscounts(weights: int, biases: int, batch: int) -> list[Slip]:
    return [
        Slip(weights, _("count only the weights"), "bias-not-counted"),
        Slip(batch * (weights + biases), PER_SAMPLE, "batch-counted"),
        Slip(weights + batch * biases, BIASES_PER_SAMPLE, "batch-counted"),
    ]


@check("batch-axis")
def test_single_sample(answers: Answer, variant: Numbers, part: Part) -> None:
    """A single sample keeps its batch axis all the way through."""
    with part():
        answer = answers["single_sample"]["alone"]
        why = _("By itself, a sample is a vector: a single axis, with an entry for each feature.")
        expect_typed(answer, answer.shape(), [(variant["inputs"],)], why)
    for name, width in (("batched", "inputs"), ("hidden", "hidden"), ("output", "outputs")):
        with part():
            answer = answers["single_sample"][name]
            why = COLUMNS if answer.shape()[:-1] == (1,) else ONE_ROW
            expect_typed(answer, answer.shape(), [(1, variant[width])], why)


@check("batch-axis")
def test_larger_batch(answers: Answer, variant: Numbers, own: Own, part: Part) -> None:
    """You know which axis holds the batch, and what a larger batch changes."""
    with part():
        axis = answers["batch_axis"]
        why = _("Which axis of `X` grows when you add a sample?")
        expect_typed(axis, axis.integer(), [0, -2], why)
    with part():
        answer, (weights, biases) = answers["total_with_batch_300"], totals_of(variant)
        typed, right = answer.integer(), weights + biases
        total = own.count("total") or right
        if typed != right and not own.excuses(answer, typed == total):
            scaled = {n * 300 // size for n in (right, total) for size in (variant["batch"], 1)}
            slips = [Slip(count, PER_SAMPLE, "batch-counted") for count in scaled]
            slips.append(Slip(weights + biases * 300, BIASES_PER_SAMPLE, "batch-counted"))
            why = _("Which weights or biases would the added samples need?")
            wrong_count(answer, right, why, slips)
