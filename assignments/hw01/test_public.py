"""The handout's examples, and whether `answers.yaml` can be read."""

from grader.checks import Answer, Part, Report, Shape, Student, Text, _, as_dict, as_list, check
from grader.checks.networks import Mlp
from grader.figures import Flow, Step
from hw01.network import build, expect_relu_network
from hw01.table import expect_table


@check("shapes")
def test_shapes_are_filled_in(answers: Answer, part: Part) -> None:
    """Every entry under `shapes` is written as a shape."""
    for name in ("X", "W1", "b1", "Z1", "H", "W2", "b2", "Y"):
        with part():
            answers["shapes"][name].shape()


@check("parameter-count")
def test_counts_are_filled_in(answers: Answer, part: Part) -> None:
    """Every entry under `parameters` is a whole number."""
    for name in ("layer1", "layer2", "total"):
        with part():
            answers["parameters"][name].integer()


@check("batch-axis")
def test_batch_answers_are_filled_in(answers: Answer, part: Part) -> None:
    """`single_sample` holds shapes, and the two entries after it are whole numbers."""
    for name in ("alone", "batched", "hidden", "output"):
        with part():
            answers["single_sample"][name].shape()
    for name in ("batch_axis", "total_with_batch_300"):
        with part():
            answers[name].integer()


@check("layer-table")
def test_table_of_the_example(student: Student, report: Report) -> None:
    """`layer_table` gives the table in the handout."""
    table = [
        {"weight": Shape([7, 5]), "bias": Shape([7]), "output": Shape([10, 7]), "parameters": 42},
        {"weight": Shape([6, 7]), "bias": Shape([6]), "output": Shape([10, 6]), "parameters": 48},
    ]
    found = student.layer_table(10, [5, 7, 6])
    expect_table(found, table)
    if isinstance(as_dict(as_list(found)[0], keys=["bias"])["bias"], int):
        report.note(_("Your `bias` is a number, which is accepted. `(7)` is 7; a tuple is `(7,)`."))


@check("build-mlp")
def test_network_of_the_example(student: Student, report: Report) -> None:
    """`build_mlp` builds the network in the handout."""
    model, mlp = build(student, [5, 7, 6])
    report.figure(layers_of(mlp))
    expect_relu_network(student, model, mlp, [5, 7, 6])


def layers_of(mlp: Mlp) -> Flow:
    steps = [Step(_("Input"), [f"[B, {mlp.widths[0]}]"], "muted")]
    for layer in mlp.layers:
        bias = None if layer.bias is None else list(layer.bias.shape)
        details = [
            f"weight {list(layer.weight.shape)}",
            f"bias {bias}",
            f"→ [B, {len(layer.weight)}]",
        ]
        steps.append(Step(_("Linear"), details))
        is_last = layer is mlp.layers[-1]
        activation = mlp.output_activation if is_last else mlp.activation
        if activation != "none":
            is_right = activation == "relu" and not is_last
            # No tick: a capped ReLU is drawn as a plain one.
            steps.append(Step(Text.verbatim(activation), tone="muted" if is_right else "bad"))
    return Flow(_("What your `build_mlp([5, 7, 6])` computes"), steps)
