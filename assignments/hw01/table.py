"""What both the public and the hidden checks ask of `layer_table`."""

from contextlib import suppress
from typing import Any

from grader.checks import CheckFailure, _, as_dict, as_list, expect, hinting, matches

Table = list[dict[str, Any]]

LAYOUT = _(
    "Return a new list, with one dict for each neighbouring pair of widths. Each dict has the keys "
    "`weight`, `bias`, `output` and `parameters`."
)
COLUMNS = {
    "weight": _("`weight` has a row for each unit of the layer, and a column for each input."),
    "bias": _("`bias` has one entry for each unit of the layer, or is `None` with `bias=False`."),
    "output": _("`output` has a row for each sample, and a column for each unit of the layer."),
    "parameters": _(
        "`parameters` counts this one layer: always its weights, and its biases if it has any."
    ),
}


def expect_table(found: object, table: Table, mistakes: dict[str, Table] | None = None) -> None:
    """The hint, and any mistake that is named, are about the first entry that is wrong."""
    key = first_wrong_key(found, table)
    about_it = {mistake: rows for mistake, rows in (mistakes or {}).items() if key in rows[0]}
    with hinting(COLUMNS[key] if key else LAYOUT):
        expect(found, table, mistakes=about_it)


def first_wrong_key(found: object, table: Table) -> str | None:
    with suppress(CheckFailure):  # it is not laid out as a table
        for entry, row in zip(as_list(found, length=len(table)), table, strict=True):
            own = as_dict(entry, keys=row)
            if wrong := [key for key in row if not matches(own[key], row[key])]:
                return wrong[0]
    return None
