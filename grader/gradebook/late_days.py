"""A student's bank of late days. Pure, like `policy`."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from grader.gradebook.terms import Terms


class LateDays(Struct, frozen=True):
    spent: dict[str, int] = {}  # on each assignment that has late work, even if none were left
    left: int = 0

    def usable_on(self, assignment_id: str, terms: Terms) -> int:
        """By how many days this assignment's work was, or can still be, late at no cost."""
        return terms.most_late_days(self.spent.get(assignment_id, 0) + self.left)


def spend(bank: int, hand_ins: Iterable[tuple[datetime, str, Terms]]) -> LateDays:
    """Days go to late work in the order in which it came, so none is taken back from earlier work.

    Only times decide it. Asking which attempt counts would give withheld verdicts away.
    """
    spent: dict[str, int] = {}
    for at, assignment_id, terms in sorted(hand_ins, key=lambda each: each[:2]):
        if days := terms.days_late(at):
            before = spent.get(assignment_id, 0)
            spent[assignment_id] = terms.most_late_days(min(days, before + bank))
            bank -= spent[assignment_id] - before
    return LateDays(spent, bank)
