"""What both the public and the hidden checks ask of `layer_table`."""

from typing import Any

from grader.checks import _, expect, hinting, matches

Table = list[dict[str, Any]]

ROWS = _("Return a list with one dict for each neighbouring pair of widths.")
COLUMNS = {
    "weight": _("`weight` has a row for each unit of the layer, and a column for each input."),
    "bias": _("`bias` has one entry for each unit of the layer, or is `None` with `bias=False`."),
    "output": _("`output` has a row for each sample, and a column for each unit of the layer."),
    "parameters": _(
        "`parameters` counts this one layer: always its weights, and its biases if it has any."
    ),
}


def expect_table(found: object, table: Table, mistakes: dict[str, Table] | None = None) -> None:
    """The hint is about the first column that is wrong."""
    wrong = (key for key in COLUMNS if not matches(found, [{key: row[key]} for row in table]))
    has_every_row = isinstance(found, list | tuple) and len(found) == len(table)
    with hinting(COLUMNS[next(wrong, "weight")] if has_every_row else ROWS):
        expect(found, table, mistakes=mistakes)
