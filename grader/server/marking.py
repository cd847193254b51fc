"""One write-up as its marker sees it, and who else has it open."""

from __future__ import annotations

import time
from dataclasses import dataclass

from grader.gradebook import Attempt, Gradebook, ItemOutline, Review, valid_scores
from grader.server.refusal import not_found

_PRESENT_SECONDS = 300


@dataclass(frozen=True)
class Mark:
    """`revision` goes back with a change, which is refused if someone else has saved since."""

    scores: dict[str, float]
    comment: str
    revision: int
    who: str


def mark_of(review: Review, item: ItemOutline) -> Mark:
    return Mark(valid_scores(review, item), review.comment, review.revision, review.who)


class Paper:
    """It is found by its attempt, so that its address does not tell whose it is."""

    def __init__(self, book: Gradebook, attempt_id: int, item_id: str) -> None:
        attempt = book.attempts.find(attempt_id)
        if attempt is None:
            raise not_found()
        self.attempt: Attempt = attempt
        self.item = review_item(book, attempt.assignment, item_id)
        work = book.writeups.work(attempt, self.item)
        self.place = attempt.assignment, attempt.student, item_id, work


def review_item(book: Gradebook, assignment_id: str, item_id: str) -> ItemOutline:
    for item in book.rules.outline(assignment_id).items:
        if item.id == item_id and item.criteria:
            return item
    raise not_found()


class Presence:
    """Lets markers steer clear of each other. Revisions, not this, keep their marks safe."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[object, float]] = {}

    def arrive(self, who: str, place: object) -> list[str]:
        """The others who are there."""
        now = time.monotonic()
        self._open[who] = place, now
        return [
            other
            for other, (where, since) in list(self._open.items())
            if other != who and where == place and now - since < _PRESENT_SECONDS
        ]
