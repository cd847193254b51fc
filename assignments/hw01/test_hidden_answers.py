"""`answers.yaml`: a batch of 3 through 2→4→1."""

from contextlib import suppress
from math import prod

from common.by_hand import expect_typed
from grader.checks import Answer, Part, Report, SubmissionError, Text, _, check
from grader.figures import Flow, Step, Tone

Sizes = tuple[int, ...]

ROWS_ARE_SAMPLES = _("It has one row for each sample, and one column for each feature or unit.")
ROWS_ARE_UNITS = _("It has one row for each unit, and one column for each input to the layer.")
ONE_PER_UNIT = _("It is a vector with one entry for each unit of the layer.")

# For each name: its shape, how to see that, and what known mistakes would give.
SHAPES: dict[str, tuple[Sizes, Text, dict[str, list[Sizes]]]] = {
    "X": ((3, 2), ROWS_ARE_SAMPLES, {}),
    "W1": ((4, 2), ROWS_ARE_UNITS, {"weights-transposed": [(2, 4)], "batch-counted": [(3, 4, 2)]}),
    "b1": ((4,), ONE_PER_UNIT, {"batch-counted": [(3, 4)]}),
    "Z1": ((3, 4), ROWS_ARE_SAMPLES, {}),
    "H": ((3, 4), _("An activation works on each entry by itself."), {}),
    "W2": ((1, 4), ROWS_ARE_UNITS, {"weights-transposed": [(4, 1)], "batch-counted": [(3, 1, 4)]}),
    "b2": ((1,), ONE_PER_UNIT, {"batch-counted": [(3, 1)]}),
    "Y": ((3, 1), ROWS_ARE_SAMPLES, {}),
}


@check("shapes")
def test_shapes(answers: Answer, part: Part, report: Report) -> None:
    """Every shape in the forward pass is right."""
    steps = []
    for name, (shape, why, mistakes) in SHAPES.items():
        with part():
            answer = answers["shapes"][name]
            right = [shape, own_shape(answers, "Z1")] if name == "H" else [shape]
            tone: Tone = "good" if answer.shape() in right else "bad"
            steps.append(Step(Text.verbatim(name), [str(list(answer.shape()))], tone))
            expect_typed(answer, answer.shape(), right, why, mistakes)
    if steps:
        report.figure(Flow(_("Your shapes, from input to output"), steps))


@check("parameter-count")
def test_parameter_counts(answers: Answer, part: Part, report: Report) -> None:
    """Each layer's count fits its shapes, and the total is their sum."""
    counts = answers["parameters"]
    for layer, weights, biases in ((1, 8, 4), (2, 4, 1)):
        with part():
            answer = counts[f"layer{layer}"]
            own = [own_shape(answers, f"W{layer}"), own_shape(answers, f"b{layer}")]
            right = [weights + biases, sum(map(prod, own)) if all(own) else None]
            mistakes = {
                "bias-not-counted": [weights],
                "batch-counted": [3 * (weights + biases), weights + 3 * biases],
            }
            why = _("Count every number that this layer learns.")
            expect_typed(answer, answer.integer(), right, why, mistakes)
            if answer.integer() != weights + biases:
                follows = _(
                    "`{key}` fits your shapes, so it will change when they do.", key=answer.path
                )
                report.note(follows)
    with part():
        layers = [own_count(answers, "layer1"), own_count(answers, "layer2")]
        right = [17, sum(layers) if all(layers) else None]
        mistakes = {"bias-not-counted": [12], "batch-counted": [3 * 17]}
        why = _("It is the sum over the layers.")
        expect_typed(counts["total"], counts["total"].integer(), right, why, mistakes)


@check("batch-axis")
def test_single_sample(answers: Answer, part: Part) -> None:
    """A single sample keeps its batch axis all the way through."""
    keeps_axis = _("A batch of one sample still has a batch axis.")
    for name, shape, why in (
        ("alone", (2,), _("By itself, a sample is a vector of features.")),
        ("batched", (1, 2), keeps_axis),
        ("hidden", (1, 4), keeps_axis),
        ("output", (1, 1), keeps_axis),
    ):
        with part():
            answer = answers["single_sample"][name]
            expect_typed(answer, answer.shape(), [shape], why)


@check("batch-axis")
def test_larger_batch(answers: Answer, part: Part) -> None:
    """You know which axis holds the batch, and what a larger batch changes."""
    with part():
        axis = answers["batch_axis"]
        why = _("Which axis of `X` grows when you add a sample?")
        expect_typed(axis, axis.integer(), [0, -2], why)
    with part():
        answer, own = answers["total_with_batch_300"], own_count(answers, "total")
        scaled = [total * factor for total in (17, own or 17) for factor in (100, 300)]
        why = _("Which weights or biases would the added samples need?")
        mistakes = {"batch-counted": [*scaled, 12 + 5 * 300]}
        expect_typed(answer, answer.integer(), [17, own or None], why, mistakes)


# An earlier slip is not charged twice: a value that follows from it counts as right.


def own_shape(answers: Answer, name: str) -> Sizes:
    with suppress(SubmissionError):
        return answers["shapes"][name].shape()
    return ()


def own_count(answers: Answer, name: str) -> int:
    with suppress(SubmissionError):
        return answers["parameters"][name].integer()
    return 0
