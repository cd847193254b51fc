"""Keeps the reports on disk whole and current, in the background. No page reads them."""

from __future__ import annotations

from datetime import datetime

from grader.gradebook import Gradebook, write_report
from grader.gradebook.database import now
from grader.gradebook.report_files import reports_to_write
from grader.server.background import Stopping
from grader.server.right_of_way import RightOfWay


class ReportKeeper:
    """It writes those that are missing at the start, and follows each release into force."""

    def __init__(self, book: Gradebook, requests: RightOfWay) -> None:
        self._book = book
        self._requests = requests
        self._looked: datetime | None = None

    def look(self, stopping: Stopping) -> None:
        at = now()
        for assignment_id in self._book.rules.assignments():
            if self._looked is None or self._has_come_into_force(assignment_id, self._looked, at):
                self._mend(assignment_id, stopping)
        self._looked = at

    def _has_come_into_force(self, assignment_id: str, since: datetime, at: datetime) -> bool:
        rules = self._book.rules
        deadlines = rules.deadlines(assignment_id) if rules.settings(assignment_id).released else []
        return any(since <= due < at for due in deadlines)

    def _mend(self, assignment_id: str, stopping: Stopping) -> None:
        self._requests.give_way_to_all()
        for student_id in reports_to_write(self._book, assignment_id):
            self._requests.give_way_to_all()
            if stopping():
                return
            if self._book.roster.find(student_id):
                write_report(self._book, assignment_id, student_id)
