"""Filing a download's work in the gradebook, where it waits to be graded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grader.batch.identity import Claim
from grader.batch.intray import read_work
from grader.batch.layouts import LAYOUTS
from grader.course import Assignment
from grader.gradebook import Attempt, Gradebook, report_folder
from grader.intake import Submission
from grader.reports import REPORT_FILE, RESULT_FILE
from grader.text import Text

# One write to disk covers this much, so that neither memory nor the write lock is held for long.
_STUDENTS_AT_ONCE = 100
_BYTES_AT_ONCE = 8 * 2**20


@dataclass
class Recorder:
    """`before_change` is told how many will be added, and raises if they cannot be graded."""

    book: Gradebook
    assignment: Assignment
    layout: str
    language: str
    resets_language: bool
    before_change: Callable[[int], object]
    added: int = 0
    unreadable: list[tuple[str, Text]] = field(default_factory=list)

    def record(self, claims: Sequence[Claim], on_progress: Callable[[int], object]) -> None:
        changed: list[tuple[Claim, Submission, Text | None]] = []
        size = 0
        for done, claim in enumerate(claims, 1):
            work, problem = read_work(claim.delivery, self.assignment)
            if problem:
                self.unreadable.append((claim.student, problem))
            if not self._is_known(claim, work, problem):
                changed.append((claim, work, problem))
                size += sum(map(len, work.files.values()))
            if len(changed) >= _STUDENTS_AT_ONCE or size >= _BYTES_AT_ONCE or done == len(claims):
                self._add(changed)
                changed, size = [], 0
            on_progress(done)

    def _is_known(self, claim: Claim, work: Submission, problem: Text | None) -> bool:
        """Against the last download, so that it cannot displace a later upload to the server."""
        history = self.book.attempts.history(self.assignment.id, claim.student)
        downloads = [attempt for attempt in history if attempt.source in LAYOUTS]
        last = max(downloads, key=lambda attempt: attempt.id, default=None)
        if last is None or (last.hash, last.problem) != (work.hash, problem):
            return False
        if last.marked_late and not claim.delivery.late and self.layout == last.source:
            return False  # the platform has since given an extension
        self._refresh(last, claim)
        return True

    def _refresh(self, attempt: Attempt, claim: Claim) -> None:
        names = claim.delivery.original_names
        if names and names != attempt.original_names:
            self.book.attempts.set_original_names(attempt.id, names)
        if self.resets_language and attempt.language != self.language:
            withdraw_report(self.book, self.assignment.id, attempt.student)
            self.book.attempts.set_language(attempt.id, self.language)

    def _add(self, changed: list[tuple[Claim, Submission, Text | None]]) -> None:
        if not changed:
            return
        self.before_change(len(changed))
        with self.book.transaction():
            for claim, work, problem in changed:
                self.book.attempts.add(
                    self.assignment.id,
                    claim.student,
                    work,
                    source=self.layout,
                    marked_late=claim.delivery.late,
                    language=self.language,
                    original_names=claim.delivery.original_names,
                    alias=claim.delivery.alias,
                    problem=problem,
                )
        self.added += len(changed)


def withdraw_report(book: Gradebook, assignment_id: str, student_id: str) -> None:
    """Call it before a change. If the run is then killed, the next finds a report to write."""
    folder = report_folder(book, assignment_id, book.roster.get(student_id))
    if not folder.is_symlink():
        for name in (REPORT_FILE, RESULT_FILE):
            (folder / name).unlink(missing_ok=True)
