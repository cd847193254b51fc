"""A result as the flat list of tests that every platform wants."""

from __future__ import annotations

from dataclasses import dataclass

from grader.reports.wording import open_shares
from grader.result import ItemResult, Result, total
from grader.text import Text


@dataclass(frozen=True)
class Row:
    name: Text
    score: float
    max_score: float
    passed: bool


def item_row(item: ItemResult) -> Row | None:
    """The part of an item that has been judged, if any has."""
    judged = total([item.max_score, -item.hidden])
    passed = item.status in ("passed", "hidden")
    if item.status == "pending" or (passed and not judged):
        return None
    return Row(item.title, total([item.score]), judged, passed)


def rows_of(result: Result) -> list[Row]:
    """Points that are hidden or await review get rows of their own, which never pass."""
    judged = filter(None, map(item_row, result.items))
    return [*judged, *(Row(share.text, 0, share.points, False) for share in open_shares(result))]
