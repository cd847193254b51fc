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
        self._have_days: list[str] = []
        self._assignment_id = assignment_id

    def apply(self, grade: Grade, *in_sheet: Alias) -> Grade:
        zero = grade.with_missing_as_zero(self._now, by_name=self._by_name)
        if zero.state != grade.state and self._unmatched.might_be_of(grade.student, *in_sheet):
            self._spared.append(grade.student.id)
            return grade
        is_owed = zero.state == "missing" and grade.student.on_roster and not grade.optional
        if is_owed and grade.terms.is_overdue(self._now):
            self._have_days.append(grade.student.id)
        return zero

    def notes(self) -> list[Text]:
        note = _(
            "{assignment}: no 0 for {ids}. A download held work that may be theirs: a group's, or "
            "under a name that was not matched.",
            assignment=self._assignment_id,
            ids=listed(self._spared),
        )
        not_yet = _(
            "{assignment}: no 0 yet for {ids}, whose late days could still cover it.",
            assignment=self._assignment_id,
            ids=listed(self._have_days),
        )
        return [text for text, ids in ((note, self._spared), (not_yet, self._have_days)) if ids]
