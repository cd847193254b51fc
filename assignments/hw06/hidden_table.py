"""Judges `observations.csv`, and says what a wrong column holds if that can be told."""

from collections.abc import Callable, Mapping

import numpy as np

from grader.checks import Answer, Array, Text, _, fail, listed
from grader.checks.experiments import OTHER_WEIGHTS, Margin, RunTable, not_reproduced, reproduces
from hw06 import task
from hw06.hidden_probe import SATURATED, Observation

TOLERANCE = Margin(0.005, 0.01)
ROWS_FOR_UNITS = _(
    "Rows of `hidden` were taken for units, but each row is a sample. Unit `j` is the column "
    "`hidden[:, j]`."
)

Sources = Mapping[str, list[Observation]]  # for each scheme, whatever its rows may report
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
    table: RunTable, columns: set[str], cells: list[Answer], sources: Sources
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
    at_zeros = [table.row("zeros", unit)["mean_abs_output"] for unit in range(task.UNITS)]
    has_learnt = not any(reproduces(cell, 0, TOLERANCE) for cell in at_zeros)
    if len(columns) > 1 and has_learnt and not sources["zeros"][0].hidden.any():
        not_reproduced(
            at_zeros[0],
            hint=_(
                "With zero weights, every hidden output is 0. Probe each model before any training."
            ),
            credit=max(1 - len(cells) / 4, 0),
        )
    if len(columns) == 1:
        [name] = columns
        hint = _("The other columns are right. Check how the handout defines `{name}`.", name=name)
        not_reproduced(cells[0], hint=hint, credit=credit)


def hint_on_table(table: RunTable, missed: set[str], samples: int) -> Text | None:
    """For a table that no one slip explains. `missed` are the schemes with a wrong row."""
    for row in table.rows.values():
        share = row["saturated_fraction"]
        if not reproduces(share, np.arange(samples + 1) / samples, Margin(0.01)):
            return _(
                "Line {line} has a `saturated_fraction` of `{share}`, which no count out of the "
                "fixed batch's {samples} samples gives. Have your code write the table.",
                line=share.where.line,
                share=share.text,
                samples=samples,
            )
    return OTHER_WEIGHTS if missed == {"random", "large"} else None  # "zeros" draws nothing
