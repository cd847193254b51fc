"""What both the public and the hidden checks ask of `layer_table`."""

from contextlib import suppress
from typing import Any

from grader.checks import CheckFailure, Text, _, as_dict, as_list, expect, hinting, matches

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
MISPLACED = _(
    "This dict would be right for another layer. Print each one as you make it, and again just "
    "before you return. Each layer needs a new dict, in order from the input to the output."
)


def expect_table(found: object, table: Table, mistakes: dict[str, Table] | None = None) -> None:
    """The hint, and any mistake that is named, are about the first entry that is wrong."""
    key, hint = first_fault(found, table)
    about_it = {mistake: rows for mistake, rows in (mistakes or {}).items() if key in rows[0]}
    with hinting(hint):
        expect(found, table, mistakes=about_it)


def first_fault(found: object, table: Table) -> tuple[str | None, Text]:
    """The key that is to blame, if one is, and a hint."""
    with suppress(CheckFailure):  # it is not laid out as a table
        for entry, row in zip(as_list(found, length=len(table)), table, strict=True):
            own = as_dict(entry, keys=row)
            if wrong := [key for key in row if not matches(own[key], row[key])]:
                is_misplaced = any(matches(own, other) for other in table)
                return (None, MISPLACED) if is_misplaced else (wrong[0], COLUMNS[wrong[0]])
    return None, LAYOUT
