"""`--missing-zero`, for only those who surely handed nothing in."""

from __future__ import annotations

from datetime import UTC, datetime

from grader.gradebook import Alias, Grade, Gradebook
from grader.gradebook.roster import NUMBERED


class Zeros:
    """Work that came under a platform's number could be that of anyone whose number is unknown."""

    def __init__(self, book: Gradebook, assignment_id: str, *, by_name: bool = True) -> None:
        self._by_name = by_name
        self._roster = book.roster
        self._now = datetime.now(UTC)
        self._unmatched = {
            (alias.platform, alias.assignment)
            for stranger in book.roster.strangers(assignment_id)
            for alias in book.roster.aliases(stranger)
            if alias.platform in NUMBERED and alias.assignment in ("", assignment_id)
        }

    def apply(self, grade: Grade, *in_sheet: Alias) -> Grade:
        if self._unmatched and grade.state == "missing":
            aliases = [*self._roster.aliases(grade.student.id), *in_sheet]
            if self._unmatched - {(alias.platform, alias.assignment) for alias in aliases}:
                return grade
        return grade.with_missing_as_zero(self._now, by_name=self._by_name)
