"""Where a student stands on one assignment. All that the server tells them comes from here."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property

from grader.disclosure import Audience
from grader.gradebook import Attempt, Grade, Gradebook, ItemScore, View, student_view
from grader.gradebook.database import now
from grader.gradebook.feedback import shown_grade
from grader.gradebook.requests import RegradeRequest
from grader.operations.hand_in import HandedIn
from grader.operations.requests import open_to_question, why_no_requests
from grader.remote.protocol import Receipt, Stage
from grader.server.queue import GradingQueue
from grader.text import Text


class OwnStanding:
    """The true grade stays private: its scores, and which attempt counts, give verdicts away."""

    def __init__(
        self, book: Gradebook, assignment_id: str, student_id: str, at: datetime | None = None
    ) -> None:
        self._book = book
        self._at = at or now()
        with book.db.snapshot():
            self._grade = book.grade(assignment_id, student_id)
            self.attempts = [each.attempt for each in self._grade.standings]
            self._graded = self._read_graded()
        self.settings = self._grade.terms.settings
        self.due = self._grade.due

    def _read_graded(self) -> set[int]:
        owners = {attempt.student for attempt in self.attempts}  # the student, and their team
        scores = self._book.results.scores
        return {id for each in owners for id in scores(self._grade.assignment, each, each)}

    @property
    def attempts_left(self) -> int | None:
        return self._grade.attempts_left

    def is_graded(self, attempt: Attempt) -> bool:
        return attempt.id in self._graded

    @property
    def is_overdue(self) -> bool:
        return self._grade.terms.is_overdue(self._at)

    @property
    def why_closed(self) -> Text | None:
        return self._grade.why_closed(self._at)

    @property
    def audience(self) -> Audience:
        return self._grade.audience(self._at)

    @cached_property
    def shown(self) -> Grade:
        return shown_grade(self._book, self._grade, self.audience)

    @property
    def counts(self) -> int | None:
        """The attempt that counts, as far as the student may know."""
        counted = self.shown.counted
        return counted.attempt.id if counted else None

    @cached_property
    def requests(self) -> list[RegradeRequest]:
        return self._book.requests.all(self._grade.assignment, self._grade.student.id)

    @property
    def why_no_requests(self) -> Text | None:
        return why_no_requests(self._grade, self._at)

    @property
    def to_question(self) -> list[ItemScore]:
        """The items about which a regrade request may be made."""
        asked = {each.question.item for each in self.requests if not each.answer}
        return [item for item in open_to_question(self.shown) if item.id not in asked]

    @cached_property
    def titles(self) -> dict[str, Text]:
        outline = self._book.rules.outline(self._grade.assignment)
        return {item.id: item.title for item in outline.items}

    def view(self, attempt_id: int) -> View | None:
        """The same files as those that count are worth the same, however late they came again."""
        hashes = {attempt.id: attempt.hash for attempt in self.attempts}
        if self.counts in self._graded and hashes[self.counts] == hashes.get(attempt_id):
            attempt_id = self.counts
        return student_view(self._book, self.shown, attempt_id, self.audience)

    def receipt(
        self, attempt: Attempt, queue: GradingQueue, upload: HandedIn | None = None
    ) -> Receipt:
        # The queue is asked first, because a result is saved before its attempt leaves the queue.
        progress = queue.progress(attempt.id)
        if progress is None:
            graded = self.is_graded(attempt) or attempt.id in self._read_graded()
            stage: Stage = "graded" if graded else "held"
            progress = stage, None
        handed_in = attempt.submitted_at
        contents = upload.contents if upload else self._book.uploads.contents(attempt.id)
        return Receipt(
            attempt.id,
            attempt.assignment,
            attempt.hash,
            handed_in or attempt.recorded_at,
            *progress,
            attempts_left=self.attempts_left,
            late=bool(self.due and handed_in and handed_in > self.due),
            repeated=bool(upload and upload.repeated),
            taken=contents.taken,
            kept=contents.kept,
            removed=contents.removed,
            unread={name: str(reason) for name, reason in contents.unread.items()},
            counts=self.counts,
            rule=self.settings.counts,
        )
