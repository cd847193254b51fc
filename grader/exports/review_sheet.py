"""The sheet in which write-ups are marked offline. `operations.review_sheet` takes it back."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from grader.errors import UserError
from grader.exports.cells import as_text, number_cell, write_csv
from grader.gradebook import (
    Grade,
    Gradebook,
    ItemOutline,
    Review,
    Standing,
    valid_scores,
)
from grader.gradebook.teams import once_a_team
from grader.intake.values import read_number
from grader.result import Criterion
from grader.text import _

# The attempt, the write-up's hash, the review's revision, and a hash of the row as it went out.
KEY = re.compile(r"a([0-9]{1,15})-([0-9a-f]{12})-r([0-9]{1,9})-([0-9a-f]{8})")


@dataclass(frozen=True)
class Task:
    """One write-up to mark."""

    student: str
    standing: Standing
    item: ItemOutline
    review: Review


def review_items(book: Gradebook, assignment_id: str) -> list[ItemOutline]:
    dropped = book.rules.settings(assignment_id).dropped
    outline = book.rules.outline(assignment_id)
    items = [item for item in outline.items if item.criteria and item.id not in dropped]
    if not items:
        raise UserError(_("{assignment} has no write-up to review.", assignment=assignment_id))
    return items


def tasks(book: Gradebook, assignment_id: str, *, marked: bool = False) -> Iterator[Task]:
    """Question by question, the write-ups that grades wait for; with `marked`, the rest too."""
    for item in review_items(book, assignment_id):
        yield from tasks_among(book, book.grades(assignment_id), item, marked=marked)


def tasks_among(
    book: Gradebook, grades: Iterable[Grade], item: ItemOutline, *, marked: bool
) -> Iterator[Task]:
    def is_wanted(grade: Grade) -> bool:
        is_settled = grade.state == "excused" or grade.override
        return not is_settled and any(
            score.status == "pending" or (marked and score.decided_by == "review")
            for score in (grade.counted.items if grade.counted else [])
            if score.id == item.id
        )

    # In this order, as one member's override settles nothing for the rest of the team.
    for grade in once_a_team(filter(is_wanted, grades)):
        if grade.counted and (work := grade.work_of(item.id)) is not None:
            review = book.marks.review(grade.assignment, grade.student.id, item.id, work)
            yield Task(grade.counted.attempt.student, grade.counted, item, review)


def write_sheet(items: list[ItemOutline], work: Iterable[Task], out: IO[bytes]) -> None:
    def rows() -> Iterator[list[str]]:
        columns = [(item, criterion) for item in items for criterion in item.criteria]
        yield ["student", "item", *(column_title(*column) for column in columns), "comment", "key"]
        for task in work:
            scores = valid_scores(task.review, task.item)
            points = {name: number_cell(score) for name, score in scores.items()}
            cells = [
                points.get(c.id, "") if item.id == task.item.id else "-" for item, c in columns
            ]
            state = marks_digest(scores, task.review.words)
            attempt = task.standing.attempt.id
            key = f"a{attempt}-{task.review.work[:12]}-r{task.review.revision}-{state}"
            yield [task.student, task.item.id, *cells, task.review.words, key]

    write_csv(([as_text(cell) for cell in row] for row in rows()), out)


def column_title(item: ItemOutline, criterion: Criterion) -> str:
    return f"{item.id}.{criterion.id} (0-{number_cell(criterion.points)})"


def marks_digest(scores: dict[str, float], comment: str) -> str:
    points = sorted((name, number_cell(score)) for name, score in scores.items())
    number = read_number(comment)  # a spreadsheet saves the comment `0.50` as `0.5`
    words = comment.split() if number is None else [f"{number:g}"]
    return hashlib.sha256(repr((points, words)).encode()).hexdigest()[:8]
