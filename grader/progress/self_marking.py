"""A learner who studies alone scores their own write-up, with the marker's guide to hand."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from grader.course import Assignment
from grader.errors import UserError
from grader.progress.history import Graded, read_history
from grader.result import Criterion
from grader.text import _, listed


def criteria_to_score(assignment: Assignment, logged_in: bool) -> list[Criterion]:
    """Those of each write-up that the learner has written. A class's students get none."""
    reviews = {item.id: item.review for item in assignment.rubric.items if item.review}
    if not reviews:
        raise UserError(_("{id} has no write-up.", id=assignment.id))
    if logged_in or assignment.course.outline.released:
        raise UserError(_("In a class, your teacher marks the write-up. Your report shows how."))
    written = {
        item
        for event in read_history(assignment.course)
        if isinstance(event, Graded) and event.assignment == assignment.id
        for item in event.written
    }
    if written.isdisjoint(reviews):
        message = _(
            "First write your own answer in `{file}`, and run `grade submit` on it. "
            "Then this shows what a good one covers.",
            file=next(iter(reviews.values())).file,
        )
        raise UserError(message)
    return [each for id, review in reviews.items() if id in written for each in review.criteria]


def read_scores(typed: Iterable[str], criteria: list[Criterion]) -> dict[str, float]:
    """From `CRITERION=POINTS`."""
    by_id, scores = {criterion.id: criterion for criterion in criteria}, {}
    for entry in typed:
        id, _equals, number = (part.strip() for part in entry.partition("="))
        if id not in by_id:
            message = _(
                "Write `--score CRITERION=POINTS`, where CRITERION is one of: {ids}.",
                ids=listed(by_id),
            )
            raise UserError(message)
        scores[id] = read_points(number, by_id[id])
    return scores


def read_points(typed: str, criterion: Criterion) -> float:
    with suppress(ValueError):
        if 0 <= float(typed) <= criterion.points:
            return float(typed)
    most = f"{criterion.points:g}"
    raise UserError(_("`{id}` takes a number from 0 to {most}.", id=criterion.id, most=most))
