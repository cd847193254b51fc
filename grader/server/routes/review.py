"""The review page and the JSON routes behind it."""

from __future__ import annotations

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from grader.disclosure import Audience
from grader.exports.review_sheet import tasks
from grader.gradebook import Conflict, Deduction, Gradebook, Review, student_view, valid_scores
from grader.gradebook.feedback import label
from grader.operations import deductions, reviews
from grader.server.auth import STAFF_ONLY, Acting, Staff
from grader.server.classroom import Chosen, Room, RowId
from grader.server.marking import Mark, Paper, mark_of, review_item
from grader.server.pages import page, render, student_url

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)
api = APIRouter(prefix="/api/staff", tags=["review"], dependencies=STAFF_ONLY)

_QUESTION = "/assignments/{assignment_id}/review/{item_id}"
_PAPER = "/attempts/{attempt_id}/review/{item_id}"
_Comment = Annotated[str, Field(max_length=10_000)]


@dataclass(frozen=True)
class QueuedPaper:
    attempt: int
    marked: bool


@dataclass(frozen=True)
class Shown:
    """Sanitised HTML. `student` is empty unless names were asked for."""

    writeup: str
    evidence: str
    student: str
    student_url: str


@dataclass(frozen=True)
class Opened:
    mark: Mark
    others: list[str]
    comments: dict[int, str]


class Change(BaseModel):
    scores: dict[str, float]
    comment: _Comment
    revision: int


class NewComment(BaseModel):
    text: _Comment


def _paper(room: Room, attempt_id: RowId, item_id: str) -> Paper:
    return Paper(room.book, attempt_id, item_id)


def _question(room: Room, assignment: Chosen, item_id: str) -> tuple[str, str]:
    return assignment.id, review_item(room.book, assignment.id, item_id).id


ThePaper = Annotated[Paper, Depends(_paper)]
Question = Annotated[tuple[str, str], Depends(_question)]


@pages.get(_QUESTION)
def review_page(request: Request, room: Room, assignment: Chosen, item_id: str) -> Response:
    item = review_item(room.book, assignment.id, item_id)
    return page(request, "review.html", assignment=assignment, item=item)


@api.get(_QUESTION)
def review_queue(room: Room, assignment: Chosen, item_id: str) -> list[QueuedPaper]:
    """The write-ups of one question, in an order that has nothing to do with the roster's."""
    item = review_item(room.book, assignment.id, item_id)
    work = [
        task for task in tasks(room.book, assignment.id, marked=True) if task.item.id == item.id
    ]
    return [
        QueuedPaper(
            task.standing.attempt.id, len(valid_scores(task.review, item)) == len(item.criteria)
        )
        for task in sorted(work, key=lambda task: task.review.work)
    ]


@api.get(_PAPER)
def show(room: Room, paper: ThePaper, names: bool = False) -> Shown:
    """A write-up, and what the checks found in the same attempt."""
    attempt = paper.attempt
    grade = room.book.grade(attempt.assignment, attempt.student)
    view = student_view(room.book, grade, attempt.id, Audience.STAFF)
    writeup = room.documents.show(attempt, paper.item, names=names)
    evidence = render("evidence.html", result=view and view.result)
    if names:
        url = student_url(attempt.student, attempt.assignment)
        return Shown(writeup, evidence, label(grade.student), url)
    return Shown(writeup, room.documents.anonymiser(attempt).over(evidence), "", "")


@api.post(_PAPER + "/open")
def open_paper(room: Room, who: Staff, paper: ThePaper) -> Opened:
    """Tell other markers that you are here, and get the mark as it now stands."""
    return Opened(
        mark_of(room.book.marks.review(*paper.place), paper.item),
        room.presence.arrive(who, paper.place),
        _comments(room.book, paper.attempt.assignment, paper.item.id),
    )


@api.put(_PAPER, responses={409: {"model": Mark, "description": "What someone else has saved"}})
def save_mark(context: Acting, paper: ThePaper, change: Change, response: Response) -> Mark:
    """Replace the mark. It counts once every criterion has points."""
    try:
        review = reviews.save_review(
            context, *paper.place, change.scores, change.comment, revision=change.revision
        )
    except Conflict as conflict:
        assert isinstance(conflict.current, Review)
        response.status_code = HTTPStatus.CONFLICT
        return mark_of(conflict.current, paper.item)
    return mark_of(review, paper.item)


@api.post(_QUESTION + "/comments")
def keep_comment(context: Acting, question: Question, comment: NewComment) -> dict[int, str]:
    """Keep a comment, for all markers of this question to use again."""
    deductions.keep_deduction(context, *question, Deduction(0, comment.text))
    return _comments(context.book, *question)


@api.delete(_QUESTION + "/comments/{comment_id}")
def drop_comment(context: Acting, question: Question, comment_id: RowId) -> dict[int, str]:
    """Marks that use the comment keep its words."""
    deductions.retire_deduction(context, *question, comment_id)
    return _comments(context.book, *question)


def _comments(book: Gradebook, *question: str) -> dict[int, str]:
    return {each.id: each.text for each in book.deductions.all(*question)}
