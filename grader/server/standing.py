"""Where a student stands on one assignment. All that the server tells them comes from here."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cached_property

from grader.disclosure import Audience
from grader.gradebook import Attempt, Grade, Gradebook, ItemScore, View, student_view
from grader.gradebook.database import now
from grader.gradebook.feedback import shown_grade
from grader.gradebook.news import Sight, news_of, sight_of
from grader.gradebook.requests import RegradeRequest
from grader.operations.hand_in import HandedIn
from grader.operations.requests import open_to_question, why_no_requests
from grader.remote.protocol import Receipt, Stage
from grader.remote.wording import time_left
from grader.result import total
from grader.server.queue import GradingQueue
from grader.text import Text, _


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
        return 0 if self.is_closed else self._grade.attempts_left

    @property
    def is_closed(self) -> bool:
        return self._grade.terms.is_closed(self._at)

    @property
    def labels(self) -> list[tuple[str, Text]]:
        """How things stand with the deadline, each with its tone."""
        shown, labels = self.shown, []
        if self.is_closed:
            labels.append(("muted", _("Closed")))
        elif self.due and not self.is_overdue:
            left = self.due - self._at
            labels.append(("warn" if left < timedelta(days=1) else "info", time_left(left)))
        elif self.due:
            is_owed = shown.state == "missing" and not shown.optional
            labels.append(("bad", _("Overdue")) if is_owed else ("warn", _("Late work is taken")))
        if self.due != self.settings.due:
            labels.append(("good", _("Extended for you")))
        if shown.counted and shown.counted.days_late:
            labels.append(("warn", _("Handed in late")))
        if shown.optional:
            labels.append(
                ("muted", _("Extra credit") if self.settings.extra_credit else _("Optional"))
            )
        return labels

    @property
    def late_cost(self) -> Text | None:
        """Of work that is handed in at this moment."""
        terms = self._grade.terms
        if not self.is_overdue:
            return None
        if percent := terms.late_percent(self._at):
            return _(
                "The deadline has passed. New work loses {percent}% of the maximum.",
                percent=total([percent]),
            )
        return _(
            "The deadline has passed. New work has no penalty, and takes this many of your late "
            "days: {days}.",
            days=terms.days_late(self._at),
        )

    @cached_property
    def _members(self) -> list[str]:
        return self._book.teams.members(self._grade.team) if self._grade.team else []

    @property
    def team(self) -> list[str]:
        """The names of its members, with the student's own."""
        students = map(self._book.roster.get, self._members)
        return [each.name or each.id for each in students if not each.dropped]

    def author(self, attempt_id: int) -> str:
        """The name of the member who handed it in, or nothing outside a team."""
        id = next(each.author for each in self.attempts if each.id == attempt_id)
        member = self._book.roster.find(id) if self._grade.team else None
        return member.name or member.id if member else ""

    @cached_property
    def sight(self) -> Sight:
        return sight_of(self.shown, self.requests, self._members, self._at)

    @cached_property
    def news(self) -> list[Text]:
        before = self._book.sights.last(self._grade.assignment, self._grade.student.id)
        return list(news_of(self.shown, before, self.sight, self._at))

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
