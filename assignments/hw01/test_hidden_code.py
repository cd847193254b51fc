"""`layer_table` and `build_mlp`, on widths that the student has not seen."""

from itertools import pairwise

from grader.checks import (
    CheckFailure,
    Draw,
    Example,
    Shape,
    Student,
    _,
    as_list,
    check,
    fail,
    matches,
)
from hw01.network import build, expect_relu_network
from hw01.table import Table, expect_table

NOVELTIES = (  # of each edge case in `some_widths`
    _("which has a single layer"),
    _("which is deeper, repeats a width and has one output"),
    _("where the last layer differs from the others only by its position"),
)


@check("layer-table")
def test_table_with_biases(student: Student, draw: Draw) -> None:
    """`layer_table` is right for any batch size and widths."""
    for widths in some_widths(draw):
        batch = draw.randint(5, 64)
        table = layer_table(batch, widths, bias=True)
        found = student.layer_table(batch, widths)
        rows = len(found) if isinstance(found, list) else 0
        if len(table) < rows < len(as_list(student.layer_table(batch, widths))):
            message = _("The same call gives a longer table when it is made a second time.")
            hint = _("Look for what outlives a call, such as a global list or a default of `[]`.")
            fail(message, at=student.layer_table, hint=hint)
        expect_table(found, table, wrong_tables(table, batch))


@check("layer-table")
def test_table_without_biases(student: Student, draw: Draw) -> None:
    """With `bias=False`, `layer_table` lists and counts no biases."""
    for widths, batch in zip(some_widths(draw), (7, 1, 64, 2), strict=True):
        table = layer_table(batch, widths, bias=False)
        found = student.layer_table(batch, widths, bias=False)
        expect_table(found, table, wrong_tables(table, batch))


@check("build-mlp")
def test_network(student: Student, draw: Draw) -> None:
    """`build_mlp` has ReLU between its layers and nothing after the last, at any depth."""
    plain, *edge_cases = some_widths(draw)
    expect_relu_network(student, *build(student, plain), plain)
    for widths, novelty in zip(edge_cases, NOVELTIES, strict=True):
        try:
            expect_relu_network(student, *build(student, widths), widths)
        except CheckFailure as failure:  # it is true of these widths, not of every model
            failure.example = failure.example or Example(f"build_mlp({widths})")
            failure.hint = failure.hint or _(
                "Your model is right for {plain}. Follow your code, `forward` included, for "
                "{widths}, {novelty}.",
                plain=plain,
                widths=widths,
                novelty=novelty,
            )
            raise


def some_widths(draw: Draw) -> list[list[int]]:
    """A small network first, since it makes the clearest example; then the edge cases."""
    repeated = draw.randint(8, 24)
    return [
        draw.sample(range(5, 10), 3),
        draw.sample(range(1, 65), 2),
        [draw.randint(1, 64), repeated, repeated, *draw.sample(range(8, 33), 2), 1],
        [repeated] * 4,  # a layer's width does not tell whether it is the last
    ]


def layer_table(batch: int, widths: list[int], bias: bool) -> Table:
    return [
        {
            "weight": Shape([out, into]),
            "bias": Shape([out]) if bias else None,
            "output": Shape([batch, out]),
            "parameters": out * into + out * bias,
        }
        for into, out in pairwise(widths)
    ]


def wrong_tables(table: Table, batch: int) -> dict[str, Table]:
    """The part of the table that gives each known mistake away."""
    wrong = {
        "weights-transposed": [{"weight": Shape(row["weight"][::-1])} for row in table],
        "bias-not-counted": [{"parameters": row["weight"][0] * row["weight"][1]} for row in table],
        "batch-counted": [{"parameters": batch * row["parameters"]} for row in table],
    }
    return {mistake: rows for mistake, rows in wrong.items() if not matches(table, rows)}
