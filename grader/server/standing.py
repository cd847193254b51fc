"""Where a student stands on one assignment. All that the server tells them comes from here."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cached_property

from msgspec.structs import replace

from grader.disclosure import Audience, disclose
from grader.gradebook import Attempt, Grade, Gradebook, ItemScore, View, student_view
from grader.gradebook.database import now
from grader.gradebook.policy import decide
from grader.remote.protocol import Receipt, Stage
from grader.result import Result
from grader.server.queue import GradingQueue
from grader.text import Text, _

SOURCE = "server"


class Standing:
    """The true grade stays private: its scores, and which attempt counts, give verdicts away."""

    def __init__(
        self, book: Gradebook, assignment_id: str, student_id: str, at: datetime | None = None
    ) -> None:
        self._book = book
        self._at = at or now()
        self._grade = book.grade(assignment_id, student_id)
        self._results: dict[int, Result | None] = {}
        self.settings = book.rules.settings(assignment_id)
        self.due = self._grade.due
        self.attempts = [each.attempt for each in self._grade.standings]
        self._span = assignment_id, student_id, student_id
        self._scores = book.results.scores(*self._span)

    @cached_property
    def attempts_left(self) -> int | None:
        limit = self._grade.attempt_limit
        used = sum(each.source == SOURCE and not self.grader_failed(each) for each in self.attempts)
        return None if limit is None else max(0, limit - used)

    def is_graded(self, attempt: Attempt) -> bool:
        return attempt.id in self._scores

    def grader_failed(self, attempt: Attempt) -> bool:
        return any(item.status == "error" for item in self._scores.get(attempt.id, []))

    @property
    def is_overdue(self) -> bool:
        return self.due is not None and self._at > self.due

    @property
    def why_closed(self) -> Text | None:
        if self._is_too_late:
            return _("The deadline has passed. Ask your teacher for an extension.")
        if self.attempts_left == 0:
            return _("You have used all of your attempts. Ask your teacher for more.")
        return None

    @cached_property
    def audience(self) -> Audience:
        # An attempt that is still to be graded comes back if the grader fails on it.
        spent = self.attempts_left == 0 and all(map(self.is_graded, self.attempts))
        extended = self.due != self.settings.due and not self.is_overdue
        if self._is_too_late or spent or (self.settings.released and not extended):
            return Audience.STUDENT
        return Audience.STUDENT_WITH_ATTEMPTS

    @cached_property
    def shown(self) -> Grade:
        """The grade as the policy decides it from only what has been disclosed."""
        if self.audience is Audience.STUDENT or not self.attempts:
            return self._grade
        book, (assignment_id, student_id, _last) = self._book, self._span
        return decide(
            self._grade.student,
            book.rules.outline(assignment_id),
            self.settings,
            book.rules.allowance(assignment_id, student_id),
            self.attempts,
            {attempt_id: self._disclosed_scores(attempt_id) for attempt_id in self._scores},
            book.marks.between(*self._span).get(student_id, []),
        )

    def view(self, attempt_id: int) -> View | None:
        checked = self._result(attempt_id)
        return student_view(self._book, self.shown, attempt_id, self.audience, checked)

    def receipt(self, attempt: Attempt, queue: GradingQueue, repeated: bool = False) -> Receipt:
        # The queue is asked first, because a result is saved before its attempt leaves the queue.
        progress = queue.progress(attempt.id)
        if progress is None:
            graded = attempt.id in self._scores or attempt.id in self._book.results.scores(
                *self._span
            )
            stage: Stage = "graded" if graded else "held"
            progress = stage, None
        handed_in = attempt.submitted_at
        return Receipt(
            attempt.id,
            attempt.assignment,
            attempt.hash,
            handed_in or attempt.recorded_at,
            *progress,
            attempts_left=self.attempts_left,
            late=bool(self.due and handed_in and handed_in > self.due),
            repeated=repeated,
        )

    @property
    def _is_too_late(self) -> bool:
        """Late work is taken only at a penalty, while it can still earn, and until release."""
        if self.due is None or not self.is_overdue:
            return False
        rate, cap = self.settings.late_percent, self.settings.late_cap
        days_begun = -((self.due - self._at) // timedelta(days=1))
        return self.settings.released or not 0 < min(days_begun * rate, cap) < 100

    def _result(self, attempt_id: int) -> Result | None:
        if attempt_id not in self._results:
            self._results[attempt_id] = self._book.results.load(attempt_id)
        return self._results[attempt_id]

    def _disclosed_scores(self, attempt_id: int) -> list[ItemScore]:
        result = self._result(attempt_id)
        items = disclose(result, self.audience).items if result else []
        stored = {score.id: score for score in self._scores[attempt_id]}
        return [
            replace(
                stored[item.id],
                status=item.status,
                score=item.score,
                hidden=item.hidden,
                mistakes=tuple(item.mistakes),
            )
            for item in items
        ]
