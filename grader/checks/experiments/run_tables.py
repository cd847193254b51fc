"""An experiment's table: one row for each run, with figures that were measured on another machine.

table = read_runs(files, "runs.csv", {"seed": Answer.integer}, {"loss": Answer.real})
expect_rows(table, [(0,), (1,)], lambda key, row: first_miss(row, rerun(key), TOLERANCES))
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NoReturn, TypeVar

from grader.checks import Answer, Files, NotStartedError, SubmissionError, Text, _, fail, listed
from grader.errors import Location

Key = tuple[Hashable, ...]
RunKey = TypeVar("RunKey", bound=Key)
Row = Answer | Mapping[str, Answer]


@dataclass(frozen=True)
class Margin:
    """The larger of an absolute margin and a share of the reproduced value."""

    absolute: float
    relative: float = 0

    def allows(self, reported: float, reproduced: float) -> bool:
        """A run that diverged is reproduced by one that diverges, be it to NaN or to infinity."""
        if not math.isfinite(reproduced):
            return not math.isfinite(reported)
        margin = max(self.absolute, self.relative * abs(reproduced))
        return abs(reported - reproduced) <= margin * (1 + 1e-9)


@dataclass(frozen=True)
class UnreadRow:
    key: Key | None
    row: Answer
    error: SubmissionError


@dataclass(frozen=True)
class RunTable:
    """Rows by the values of their key columns. Rows that nobody asks for do no harm.

    A row that cannot be read counts as missing. `unread` has it, and why.
    """

    name: str
    key_columns: tuple[str, ...]
    rows: dict[Key, Answer] = field(default_factory=dict)
    unread: list[UnreadRow] = field(default_factory=list)

    @property
    def where(self) -> Location:
        return Location(self.name)

    def row(self, *key: Hashable) -> Answer:
        self.expect_every_run([key], mistake=None)
        return self.rows[key]

    def expect_every_run(
        self, keys: Iterable[Key], mistake: str | None = "runs-dropped", credit: float = 0
    ) -> None:
        """Fail if a row is missing. Runs were only dropped if nothing else stands in for them."""
        wanted = list(keys)
        if missing := [key for key in wanted if key not in self.rows]:
            for unread in self.unread:
                if unread.key is None or unread.key in missing:
                    fail(unread.error.message, at=unread.error, credit=credit)
            runs = listed(map(self.describe, missing[:10]))
            is_short = len(missing) < len(wanted) and len(self.rows) < len(wanted)
            message = _("`{file}` has no row for {runs}.", file=self.name, runs=runs)
            fail(message, at=self, mistake=mistake if is_short else None, credit=credit)

    def figures(self, column: str) -> dict[Key, float]:
        """Each run's figure in one column, even from a row that has a bad cell in another."""
        found = {key: row[column].real() for key, row in self.rows.items()}
        for unread in self.unread:
            with suppress(SubmissionError):
                if unread.key is not None:
                    found.setdefault(unread.key, unread.row[column].real())
        return found

    def describe(self, key: Key) -> str:
        pairs = zip(self.key_columns, key, strict=True)
        return f"`{', '.join(f'{column}={value}' for column, value in pairs)}`"


def read_runs(
    files: Files,
    name: str,
    keys: Mapping[str, Callable[[Answer], Hashable]],
    columns: Mapping[str, Callable[[Answer], object]],
) -> RunTable:
    """`keys` has a reader for each column that tells runs apart; `columns` for each other.

    A row may be repeated, as when a script that appends is run twice, but not contradicted.
    """
    table = RunTable(name, tuple(keys))
    contradicted = set()
    for row in files.table(name, [*keys, *columns]):
        key = None
        try:
            key = tuple(read(row[column]) for column, read in keys.items())
            for column, read_cell in columns.items():
                read_cell(row[column])
            first = table.rows.setdefault(key, row)
            if first is not row and any(row[name].text != first[name].text for name in columns):
                contradicted.add(key)
                message = _(
                    "This row and line {line} report different figures for {run}. "
                    "Keep one of them.",
                    line=first.where.line,
                    run=table.describe(key),
                )
                fail(message, at=row)
        except SubmissionError as error:
            table.unread.append(UnreadRow(key, row, error))
    for key in contradicted:
        del table.rows[key]
    if table.unread and not table.rows:
        raise table.unread[0].error
    if not table.rows:
        message = _("`{file}` has no rows under its header yet.", file=name)
        raise NotStartedError(message, table.where)
    return table


def reproduces(cell: Answer, reproduced: float | Iterable[float], tolerance: Margin) -> bool:
    """Whether a typed figure is close to the reproduced value, or to any of several."""
    values = reproduced if isinstance(reproduced, Iterable) else [reproduced]
    reported = cell.real()
    return any(tolerance.allows(reported, float(value)) for value in values)


def first_miss(
    row: Row, figures: Mapping[str, Iterable[float]], tolerances: Mapping[str, Margin]
) -> Answer | None:
    """The first cell that is close to none of its column's `figures`."""
    wrong = (name for name in figures if not reproduces(row[name], figures[name], tolerances[name]))
    return next((row[name] for name in wrong), None)


def expect_rows(
    table: RunTable,
    keys: Sequence[RunKey],
    miss: Callable[[RunKey, Answer], Answer | None],
    dropped: str | None = "runs-dropped",
    hint: Text | None = None,
) -> None:
    """Judge each run's row with `miss`, which returns a cell that does not reproduce, if any.

    A missing or wrong row costs a quarter, so a made-up table earns nothing from its lucky rows.
    `hint` goes with a row that does not reproduce.
    """
    lost = sum(key not in table.rows for key in keys)
    misses = (miss(key, table.rows[key]) for key in keys if key in table.rows)
    wrong = list(islice(filter(None, misses), max(4 - lost, 0)))
    wrong.sort(key=lambda cell: cell.where.line or 0)
    credit = max(1 - (lost + len(wrong)) / 4, 0)
    if wrong:
        lines = listed(cell.where.line for cell in wrong[1:])
        also = _("Other lines that do not reproduce include {lines}.", lines=lines)
        not_reproduced(wrong[0], also=also if wrong[1:] else None, hint=hint, credit=credit)
    table.expect_every_run(keys, dropped, credit)


def not_reproduced(
    cell: Answer, *, also: Text | None = None, hint: Text | None = None, credit: float = 0
) -> NoReturn:
    """Machines differ, so this accuses nobody. It gives no figure that could be copied, either.

    `also` is a sentence on what else was found.
    """
    if cell.text:
        message = _(
            "`{key}` is `{text}`, which does not reproduce here from your code.",
            key=cell.path,
            text=cell.text,
        )
    else:
        message = _(
            "`{key}` is blank, which stands for `nan`, but here your code gives a number.",
            key=cell.path,
        )
    if also:
        message = _("{finding} {more}", finding=message, more=also)
    fail(message, at=cell, mistake="table-not-reproduced", hint=hint, credit=credit)
