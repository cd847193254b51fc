"""One write-up as its marker sees it, and who else has it open."""

from __future__ import annotations

import time
from dataclasses import dataclass

from grader.gradebook import Attempt, Gradebook, ItemOutline, Review, valid_scores
from grader.gradebook.requests import RegradeRequest
from grader.operations.reviews import contenders
from grader.server.refusal import not_found

_PRESENT_SECONDS = 150  # a page says every 30 that it is still open; a hidden tab, every 60


@dataclass(frozen=True)
class Mark:
    """`scores` are before deductions, and `earned` and `words` are what the student would get.

    `revision` goes back with a change, which is refused if someone else has saved since.
    `replaced_by` is the attempt to mark instead, if this write-up no longer counts.
    """

    scores: dict[str, float]
    deductions: list[int]
    comment: str
    earned: dict[str, float]
    words: str
    revision: int
    who: str
    draft: bool
    replaced_by: int | None


def mark_of(review: Review, item: ItemOutline, replaced_by: int | None = None) -> Mark:
    earned = valid_scores(review, item)
    return Mark(
        scores={name: review.scores[name] for name in earned},
        deductions=[each.id for each in review.deductions],
        comment=review.comment,
        earned=earned,
        words=review.words,
        revision=review.revision,
        who=review.who,
        draft=review.draft,
        replaced_by=replaced_by,
    )


class Paper:
    """It is found by its attempt, so that its address does not tell whose it is."""

    def __init__(self, book: Gradebook, attempt_id: int, item_id: str) -> None:
        attempt = book.attempts.find(attempt_id)
        if attempt is None:
            raise not_found()
        self._book = book
        self.attempt: Attempt = attempt
        self.item = review_item(book, attempt.assignment, item_id)
        self.work = book.writeups.work(attempt, self.item)
        self.place = attempt.assignment, attempt.student, item_id, self.work

    def replaced_by(self) -> int | None:
        """Also by an upload that is not graded yet."""
        grade = self._book.grade(self.attempt.assignment, self.attempt.student)
        attempts = [each.attempt for each in contenders(grade)]
        if self.attempt in attempts or self.work in map(self._work_in, attempts):
            return None
        return attempts[-1].id

    def earlier(self) -> tuple[Attempt, Review] | None:
        """The last version before this one that somebody marked."""
        whose = self.attempt.assignment, self.attempt.student
        history = self._book.attempts.history(*whose)
        for attempt in reversed(history[: history.index(self.attempt)]):
            review = self._book.marks.review(*whose, self.item.id, self._work_in(attempt))
            if review.work != self.work and (review.scores or review.words):
                return attempt, review
        return None

    def open_requests(self) -> list[RegradeRequest]:
        owner = self.attempt.student
        return [
            request
            for student_id in self._book.teams.members(owner) or [owner]
            for request in self._book.requests.all(self.attempt.assignment, student_id)
            if request.question.item == self.item.id and not request.answer
        ]

    def _work_in(self, attempt: Attempt) -> str:
        return self._book.writeups.work(attempt, self.item)


def review_item(book: Gradebook, assignment_id: str, item_id: str) -> ItemOutline:
    for item in book.rules.outline(assignment_id).items:
        if item.id == item_id and item.criteria:
            return item
    raise not_found()


class Presence:
    """Lets markers steer clear of each other. Revisions, not this, keep their marks safe."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str], tuple[object, float]] = {}

    def arrive(self, who: str, tab: str, place: object) -> list[str]:
        """The others who are there."""
        now, others = time.monotonic(), set()
        self._open[who, tab] = place, now
        for (other, their_tab), (where, since) in list(self._open.items()):
            if now - since > _PRESENT_SECONDS:
                self._open.pop((other, their_tab), None)
            elif other != who and where == place:
                others.add(other)
        return sorted(others)
