"""Judges `observations.csv`, and says what a wrong column holds if that can be told."""

from collections.abc import Callable, Mapping
from itertools import chain

import numpy as np

from grader.checks import Answer, Array, Text, _, fail, listed
from grader.checks.experiments import Margin, RunTable, not_reproduced, reproduces
from hw06 import task
from hw06.hidden_probe import SATURATED, Observation

TOLERANCE = Margin(0.005, 0.01)
ROWS_FOR_UNITS = _(
    "Samples were taken for units. Where `hidden` is `[B, 4]`, unit `j` is its column "
    "`hidden[:, j]`."
)

Sources = Mapping[str, list[Observation]]  # for each scheme, whatever its rows may report
Misses = dict[tuple[str, int], list[str]]  # the wrong columns of each row that has any
Misreading = Callable[[Observation], Mapping[str, Array]]  # by column, a wrong figure for each unit

MISREADINGS: list[tuple[Misreading, Text]] = [
    (
        lambda seen: {"mean_abs_output": seen.hidden.mean(0)},
        _("It averages `hidden` with no absolute value."),
    ),
    (
        lambda seen: {"mean_abs_output": abs(seen.hidden.mean(0))},
        _("It takes the absolute value after the mean. Take it first."),
    ),
    (
        lambda seen: {"saturated_fraction": (seen.hidden > SATURATED).mean(0)},
        _("It leaves out the outputs below -0.99. Compare the absolute value with 0.99."),
    ),
    (
        lambda seen: {
            "mean_abs_output": seen.hidden.mean(0),
            "saturated_fraction": (seen.hidden > SATURATED).mean(0),
        },
        _("Both use `hidden` with its sign. Take the absolute value first."),
    ),
    (
        lambda seen: {"saturated_fraction": seen.is_saturated.sum(0)},
        _("It counts the saturated samples. Divide by the number of samples."),
    ),
    (
        lambda seen: {"saturated_fraction": 100 * seen.is_saturated.mean(0)},
        _("It is a percentage. Give a share between 0 and 1."),
    ),
    (
        lambda seen: {"grad_norm": np.square(seen.grad_norms)},
        _("It holds the square of the norm."),
    ),
    (
        lambda seen: {
            "mean_abs_output": abs(seen.hidden).mean(1),
            "saturated_fraction": seen.is_saturated.mean(1),
        },
        ROWS_FOR_UNITS,
    ),
    (lambda seen: {"mean_abs_output": abs(seen.hidden).mean(1)}, ROWS_FOR_UNITS),
]


def wrong_columns(row: Answer, unit: int, sources: list[Observation]) -> list[str]:
    """The columns that miss, by the source that fits the row best."""

    def misses(source: Observation) -> list[str]:
        figures = source.figures(unit)
        return [name for name in figures if not reproduces(row[name], figures[name], TOLERANCE)]

    return min(map(misses, sources), key=len)


def refuse_one_slip(
    table: RunTable, columns: set[str], cells: list[Answer], sources: Sources, otherwise: Text
) -> None:
    """One wrong column, or several with one known cause, costs a third at most."""
    credit = max(1 - len(cells) / 4, 2 / 3)

    def explains(misread: Misreading, name: str, scheme: str, unit: int) -> bool:
        figures = [found[name][unit] for found in map(misread, sources[scheme]) if name in found]
        return reproduces(table.row(scheme, unit)[name], figures, TOLERANCE)

    for misread, hint in MISREADINGS:
        # Every column that the slip would change must show it: one may fit by chance.
        evidence = columns.union(misread(sources["zeros"][0]))
        if all(explains(misread, name, *key) for name in evidence for key in task.ROWS):
            names = listed(f"`{name}`" for name in sorted(columns))
            message = _("The table is right, apart from {names}.", names=names)
            fail(message, at=cells[0], hint=hint, credit=credit)
    if len(columns) == 1:
        hint = _("The other columns are right. {advice}", advice=otherwise)
        not_reproduced(cells[0], hint=hint, credit=credit)


def hint_on_table(table: RunTable, wrong: Misses, sources: Sources) -> Text:
    """What is seen of a table that no one slip explains, and how to find the rest."""
    advice = _(
        "The figures that miss are in {columns}, for {schemes}. Work one of them out again by "
        "itself, with `x`, `y` and its definition taken from the handout.",
        columns=listed(f"`{name}`" for name in task.FIGURES if name in chain(*wrong.values())),
        schemes=listed(dict.fromkeys(f"`{scheme}`" for scheme, _unit in wrong)),
    )
    at_zeros = sources["zeros"][0].hidden
    has_moved = all("mean_abs_output" in wrong.get(("zeros", j), ()) for j in range(task.UNITS))
    if has_moved and not at_zeros.any():
        seen = _("In a `zeros` model before any training, every hidden output is 0.")
        return _("{first} {second}", first=seen, second=advice)
    for row in table.rows.values():
        share, samples = row["saturated_fraction"], len(at_zeros)
        if not reproduces(share, np.arange(samples + 1) / samples, Margin(0.01)):
            seen = _(
                "Line {line} has a `saturated_fraction` of `{share}`, which no count out of the "
                "fixed batch's {samples} samples gives to two decimals.",
                line=share.where.line,
                share=share.text,
                samples=samples,
            )
            return _("{first} {second}", first=seen, second=advice)
    return advice
