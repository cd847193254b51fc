"""Judges `observations.csv`, and says what a wrong column holds if that can be told."""

from collections.abc import Callable, Mapping
from typing import NoReturn

import numpy as np

from common.run_tables import RunTable, Tolerance, not_reproduced, reproduces
from grader.checks import Answer, Array, Text, _, fail
from hw06 import task
from hw06.hidden_probe import SATURATED, Observation

TOLERANCE = Tolerance(0.005, 0.01)

Sources = Mapping[str, list[Observation]]  # for each scheme, whatever its rows may report
Misreading = Callable[[Observation], Array]  # a wrong figure for each unit

MISREADINGS: dict[str, list[tuple[Misreading, Text]]] = {
    "mean_abs_output": [
        (lambda seen: seen.hidden.mean(0), _("It averages `hidden` with no absolute value.")),
        (
            lambda seen: abs(seen.hidden.mean(0)),
            _("It takes the absolute value after the mean. Take it first."),
        ),
    ],
    "saturated_fraction": [
        (
            lambda seen: (seen.hidden > SATURATED).mean(0),
            _("It leaves out the outputs below -0.99. Compare the absolute value with 0.99."),
        ),
        (
            lambda seen: (abs(seen.hidden) > SATURATED).sum(0),
            _("It counts the saturated samples. Divide by the number of samples."),
        ),
        (
            lambda seen: 100 * (abs(seen.hidden) > SATURATED).mean(0),
            _("It is a percentage. Give a share between 0 and 1."),
        ),
    ],
    "grad_norm": [
        (lambda seen: np.square(seen.grad_norms), _("It holds the square of the norm.")),
    ],
}


def wrong_columns(row: Answer, unit: int, sources: list[Observation]) -> list[str]:
    """The columns that miss, by the source that fits the row best."""

    def misses(source: Observation) -> list[str]:
        figures = source.figures(unit)
        return [name for name in figures if not reproduces(row[name], figures[name], TOLERANCE)]

    return min(map(misses, sources), key=len)


def fail_column(table: RunTable, name: str, cells: list[Answer], sources: Sources) -> NoReturn:
    """One wrong column in an otherwise right table is one slip, and costs a third at most."""
    credit = max(1 - len(cells) / 4, 2 / 3)

    def explains(misread: Misreading) -> bool:
        return all(
            reproduces(
                table.row(scheme, unit)[name],
                [misread(seen)[unit] for seen in sources[scheme]],
                TOLERANCE,
            )
            for scheme, unit in task.ROWS
        )

    for misread, what in MISREADINGS[name]:
        if explains(misread):
            message = _("The column `{name}` is not right. {what}", name=name, what=what)
            fail(message, at=cells[0], credit=credit)
    hint = _("The other columns are right. Check how the handout defines `{name}`.", name=name)
    not_reproduced(cells[0], hint=hint, credit=credit)
