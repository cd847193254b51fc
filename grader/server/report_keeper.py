"""Keeps the reports on disk whole and current, in the background. No page reads them."""

from __future__ import annotations

import logging
import threading
from datetime import datetime

from grader.gradebook import Gradebook, write_report
from grader.gradebook.database import now
from grader.gradebook.report_files import reports_to_write

_LOOK_SECONDS = 1
_RETRY_SECONDS = 60

_log = logging.getLogger(__name__)


class ReportKeeper:
    """It writes those that are missing at the start, and follows each release into force."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _keep(self) -> None:
        looked, pause = None, _LOOK_SECONDS  # the first pause leaves the start to the first pages
        while not self._closed.wait(pause):
            at = now()
            try:
                for assignment_id in self._book.rules.assignments():
                    if looked is None or self._has_come_into_force(assignment_id, looked, at):
                        self._mend(assignment_id)
                looked, pause = at, _LOOK_SECONDS
            except Exception:
                _log.exception("Reports could not be written. This will be tried again.")
                pause = _RETRY_SECONDS

    def _has_come_into_force(self, assignment_id: str, since: datetime, at: datetime) -> bool:
        rules = self._book.rules
        deadlines = rules.deadlines(assignment_id) if rules.settings(assignment_id).released else []
        return any(since <= due < at for due in deadlines)

    def _mend(self, assignment_id: str) -> None:
        for student_id in reports_to_write(self._book, assignment_id):
            if self._closed.is_set():
                return
            if self._book.roster.find(student_id):
                write_report(self._book, assignment_id, student_id)
