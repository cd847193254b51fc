"""Compares what `pieces` returns with the exact pieces, and names the mistake that fits."""

from contextlib import suppress
from typing import Any

from common.line_network import LineNetwork
from grader.checks import (
    CheckFailure,
    Example,
    Student,
    StudentError,
    SubmissionError,
    Text,
    _,
    as_dict,
    as_list,
    as_number,
    expect,
    fail,
    matches,
    show,
)
from hw03.advice import CONSTANT_UNIT, about_pieces
from oracles.pieces import breakpoints, pieces

FAR = 1e6  # past every true breakpoint; dividing by `w + 1e-9` lands out here


def expect_pieces(student: Student, network: LineNetwork) -> None:
    try:
        found = student.pieces(network.as_argument())
    except StudentError as error:
        if "ZeroDivisionError" in error.kinds and 0 in network.w1:
            example = Example(call=f"pieces({show(network.as_argument())})")
            fail(error.message, at=error, mistake="zero-weight-division", example=example)
        raise
    table = [
        {
            "lo": float(piece.lo),
            "hi": float(piece.hi),
            "active": list(piece.active),
            "slope": float(piece.line.slope),
            "intercept": float(piece.line.intercept),
        }
        for piece in pieces(network)
    ]
    try:
        expect(found, table)
    except CheckFailure as failure:
        failure.mistake = wrong_cuts(found, network) or wrong_entries(found, network, table)
        failure.hint = None if failure.mistake else about_pieces(found, table)
        if not failure.mistake and misjudges_constant_units(found, network):
            failure.hint = CONSTANT_UNIT
        if failure.mistake == "breakpoint-missed":
            failure.hint = where_to_look(found, network)
        raise


def where_to_look(found: object, network: LineNetwork) -> Text | None:
    """Names a missed breakpoint, because the report cuts a long list of pieces short."""
    rows = as_list(found)
    for x in map(float, breakpoints(network)):
        if not any(matches(row, {"hi": x}) for row in rows):
            return _("None of your pieces ends at the breakpoint `x = {x}`.", x=f"{x:.6g}")
    return None


def misjudges_constant_units(found: object, network: LineNetwork) -> bool:
    """Whether some flags are wrong, and all of those belong to units whose `w1` is 0."""
    with suppress(SubmissionError):
        true = pieces(network)
        wrong = set()
        for row, piece in zip(as_list(found, length=len(true)), true, strict=True):
            flags = as_list(as_dict(row, keys=["active"])["active"], length=network.width)
            units = zip(network.w1, flags, piece.active, strict=True)
            wrong |= {w for w, flag, right in units if not matches(flag, right)}
        return wrong == {0}
    return False


def wrong_cuts(found: object, network: LineNetwork) -> str | None:
    cuts, true = cuts_of(found), [float(x) for x in breakpoints(network)]
    if not cuts or matches(cuts, true):
        return None
    if 0 in network.w1 and not all(abs(x) < FAR for x in cuts):
        return "zero-weight-division"
    if matches(cuts, sorted(-x for x in true)):
        return "breakpoint-sign"
    if not all(any(matches(x, cut) for cut in true) for x in cuts):
        return None
    if len(set(cuts)) < len(cuts):
        return "duplicate-breakpoint"
    return "breakpoint-missed" if len(cuts) < len(true) else None


def wrong_entries(found: object, network: LineNetwork, table: list[dict[str, Any]]) -> str | None:
    for flips in ([w < 0 for w in network.w1], [w != 0 for w in network.w1]):
        flags = [[a != b for a, b in zip(row["active"], flips, strict=True)] for row in table]
        if any(flips) and matches(found, [{"active": active} for active in flags]):
            return "active-side-flipped"
    dropped = [row | {"intercept": row["intercept"] - float(network.b2)} for row in table]
    return "output-bias-dropped" if matches(found, dropped) else None


def cuts_of(found: object) -> list[float]:
    """Where each returned piece but the last one ends."""
    with suppress(SubmissionError):
        rows = [as_dict(row, keys=["hi"]) for row in as_list(found)[:-1][:100]]
        return [as_number(row["hi"], finite=False) for row in rows]
    return []
