"""`--missing-zero`, for only those who surely handed nothing in."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime

from grader.gradebook import Alias, Grade, Gradebook
from grader.lms.unmatched import Unmatched
from grader.text import Text, _, listed


class Zeros:
    """Nobody gets one who might own unmatched work. `names` are a sheet's, by student id."""

    def __init__(
        self,
        book: Gradebook,
        assignment_id: str,
        names: Mapping[str, str] | None = None,
        *,
        by_name: bool = True,
    ) -> None:
        self._by_name = by_name
        self._now = datetime.now(UTC)
        self._unmatched = Unmatched(book, assignment_id, names or {})
        self._spared: list[str] = []
        self._assignment_id = assignment_id

    def apply(self, grade: Grade, *in_sheet: Alias) -> Grade:
        zero = grade.with_missing_as_zero(self._now, by_name=self._by_name)
        if zero.state != grade.state and self._unmatched.might_be_of(grade.student, *in_sheet):
            self._spared.append(grade.student.id)
            return grade
        return zero

    def notes(self) -> list[Text]:
        note = _(
            "{assignment}: no 0 for {ids}. A download held work that may be theirs: a group's, or "
            "under a name that was not matched.",
            assignment=self._assignment_id,
            ids=listed(self._spared),
        )
        return [note] if self._spared else []
