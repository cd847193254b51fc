"""Compares returned pieces one column at a time, since the later columns build on the earlier."""

from contextlib import suppress
from itertools import accumulate, pairwise
from math import inf
from typing import Any, NamedTuple

from common.line_network import LineNetwork
from grader.checks import (
    CheckFailure,
    SubmissionError,
    Text,
    _,
    as_bool,
    as_dict,
    as_list,
    as_number,
    expect,
    matches,
    show,
    side_by_side,
)

Table = list[dict[str, Any]]

COLUMNS = ("hi", "lo", "active", "slope", "intercept")
FAR = 1e6  # past every true breakpoint; dividing by `w + 1e-9` lands out here
MOST_READ = 100  # pieces, however many are returned

OUTER_ENDS = _("Your pieces must cover the whole line, from `-inf` to `inf`.")
IN_ORDER = _(
    "In this call your breakpoints are right. The pieces must run from left to right, each "
    "starting where the one before it ends."
)
SAME_FLAGS = _(
    "Every piece has the same `active`. Print each piece's flags as you work them out, and again "
    "just before you return them."
)
FALLING_UNITS = _(
    "In this call, just the units whose `w1` is negative are wrong. Dividing by a negative weight "
    "turns an inequality round."
)
RUNNING_TOTAL = _(
    "This is what you get if each piece's sum carries on from the piece before. Start it afresh "
    "for every piece."
)
SUMS = {
    "slope": _(
        "In this call your ends and flags are right. The slope is the sum of `w2[j] * w1[j]` over "
        "the piece's active units."
    ),
    "intercept": _(
        "In this call your ends, flags and slopes are right. The intercept is `b2`, once, plus the "
        "sum of `w2[j] * b1[j]` over the piece's active units."
    ),
}


class Advice(NamedTuple):
    hint: Text | None = None
    mistake: str | None = None


def expect_table(found: object, network: LineNetwork, table: Table) -> None:
    """`table` holds the right pieces. The message and the advice are about the same column."""
    for column in COLUMNS:
        right = [{column: row[column]} for row in table]
        try:
            expect(found, in_style_of(found, right) if column == "active" else right)
        except CheckFailure as failure:
            failure.example = side_by_side(found, table, failure.entry)
            with suppress(SubmissionError):  # of a result in the wrong form, the message says all
                rows = [as_dict(row, keys=[column]) for row in as_list(found)[:MOST_READ]]
                if column in ("hi", "lo"):
                    failure.hint, failure.mistake = about_ends(rows, network, table)
                elif column == "active":
                    failure.hint, failure.mistake = about_flags(rows, network, table)
                else:
                    failure.hint, failure.mistake = about_sums(rows, network, table, column)
            raise


def in_style_of(found: object, table: Table) -> Table:
    """Flags as 1 and 0, or as `True` and `False` for a student who writes them so."""
    style: type = int
    with suppress(SubmissionError, LookupError):
        first = as_list(as_list(found)[0]["active"])[0]
        style = bool if show(first) in ("True", "False") else int
    return [{"active": list(map(style, row["active"]))} for row in table]


def about_ends(rows: Table, network: LineNetwork, table: Table) -> Advice:
    spans = [
        (as_number(row.get("lo"), finite=False), as_number(row.get("hi"), finite=False))
        for row in rows
    ]
    ends = [x for span in spans for x in span]
    if -inf not in ends or inf not in ends:
        return Advice(OUTER_ENDS)
    ends.remove(-inf)
    ends.remove(inf)
    cuts, true = sorted(set(ends)), [row["hi"] for row in table[:-1]]
    if 0 in network.w1 and not all(abs(x) < FAR for x in cuts):
        return Advice(mistake="zero-weight-division")
    if stray := [x for x in cuts if not any(matches(x, cut) for cut in true)]:
        hint = _(
            "One of your pieces ends at `x = {x}`, where no unit switches. Print the unit that "
            "this end came from, and its `w1[j] * x + b1[j]` there.",
            x=show(stray[0]),
        )
        is_mirrored = matches(cuts, sorted(-x for x in true))
        return Advice(mistake="breakpoint-sign") if is_mirrored else Advice(hint)
    if missed := [x for x in true if not any(matches(cut, x) for cut in cuts)]:
        return Advice(about_missed(missed[0], table), "breakpoint-missed")
    if any(lo == hi for lo, hi in spans) and all(a[1] == b[0] for a, b in pairwise(spans)):
        return Advice(mistake="duplicate-breakpoint")
    return Advice(IN_ORDER)


def about_missed(x: float, table: Table) -> Text:
    """Names the breakpoint, because the report cuts a long list of pieces short."""
    left, right = next(pair for pair in pairwise(table) if pair[0]["hi"] == x)
    if left["slope"] == right["slope"]:
        return _(
            "None of your pieces ends at `x = {x}`. The slope stays the same there, but the "
            "pattern changes, so it counts.",
            x=show(x),
        )
    if min(x - left["lo"], right["hi"] - x) < 0.01:
        return _(
            "None of your pieces ends at `x = {x}`. Another breakpoint lies within 0.01 of it, "
            "and both count.",
            x=show(x),
        )
    return _("None of your pieces ends at the breakpoint `x = {x}`.", x=show(x))


def about_flags(rows: Table, network: LineNetwork, table: Table) -> Advice:
    if not all(len(as_list(row["active"])) == network.width for row in rows):
        return Advice(_("`active` has a 1 or a 0 for each unit, in the order of `w1`."))
    wrong = [
        (index, unit)
        for index, (row, right) in enumerate(zip(rows, table, strict=True))
        for unit, flag in enumerate(as_list(row["active"]))
        if as_bool(flag) != right["active"][unit]
    ]
    units = {unit for _index, unit in wrong}
    if len(wrong) == len(units) * len(table) and all(network.w1[unit] for unit in units):
        are_falling = units == {unit for unit, w in enumerate(network.w1) if w < 0}
        return Advice(FALLING_UNITS if are_falling else None, "active-side-flipped")
    if len(rows) > 1 and len({tuple(map(as_bool, as_list(row["active"]))) for row in rows}) == 1:
        return Advice(SAME_FLAGS)
    index, unit = wrong[0]
    x = input_inside(table[index]["lo"], table[index]["hi"])
    hint = _(
        "In this call your ends are right. At `x = {x}`, inside that piece, "
        "`w1[{j}] * x + b1[{j}]` is {z}, and a unit is active only above 0. Print the values that "
        "your code decides this flag from.",
        x=show(x),
        j=unit,
        z=show(float(network.w1[unit]) * x + float(network.b1[unit])),
    )
    return Advice(hint)


def input_inside(lo: float, hi: float) -> float:
    if lo == -inf:
        return min(hi - 1, 0.0)
    return lo + 1 if hi == inf else (lo + hi) / 2


def about_sums(rows: Table, network: LineNetwork, table: Table, column: str) -> Advice:
    found, right = (
        [as_number(row[column], finite=False) for row in rows],
        [row[column] for row in table],
    )
    if column == "intercept" and matches(found, [value - float(network.b2) for value in right]):
        return Advice(mistake="output-bias-dropped")
    is_running = len(table) > 2 and matches(found, list(accumulate(right)))
    return Advice(RUNNING_TOTAL if is_running else SUMS[column])
