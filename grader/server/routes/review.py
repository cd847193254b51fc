"""The review page and the JSON routes behind it."""

from __future__ import annotations

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.datastructures import FormData

from grader.disclosure import Audience
from grader.gradebook import Conflict, Deduction, ItemOutline, Review, student_view
from grader.gradebook.feedback import label
from grader.operations import deductions, reviews
from grader.operations.pile import Filters, pile_of, score_of
from grader.reports.markdown import render_markdown
from grader.server import forms
from grader.server.auth import STAFF_ONLY, Acting, Staff
from grader.server.classroom import Chosen, Classroom, Room, RowId
from grader.server.difference import difference
from grader.server.documents import ViewName
from grader.server.marking import Mark, Paper, mark_of, review_item
from grader.server.pages import page, render, student_url
from grader.server.refusal import not_found

pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)
api = APIRouter(prefix="/api/staff", tags=["review"], dependencies=STAFF_ONLY)

QUESTION = "/assignments/{assignment_id}/review/{item_id}"
_PAPER = "/attempts/{attempt_id}/review/{item_id}"
_Comment = Annotated[str, Field(max_length=10_000)]


@dataclass(frozen=True)
class QueuedPaper:
    attempt: int
    marked: bool


@dataclass(frozen=True)
class StillToCome:
    unmarked: int
    ungraded: int
    missing: int


@dataclass(frozen=True)
class Shown:
    """Sanitised HTML. `student` is empty unless names were asked for."""

    writeup: str
    evidence: str
    student: str
    student_url: str


@dataclass(frozen=True)
class Offered:
    """A deduction. A `retired` one is off the list, but this write-up has it."""

    id: int
    key: str
    criterion: str
    points: float
    html: str
    retired: bool


@dataclass(frozen=True)
class OpenRequest:
    id: int
    reason: str


@dataclass(frozen=True)
class Opened:
    """`earlier` is the mark of the version before."""

    mark: Mark
    earlier: Mark | None
    others: list[str]
    deductions: list[Offered]
    requests: list[OpenRequest]


class MarkChange(BaseModel):
    """Left out, `deductions` stay as they are. `tab` names the page that sends it."""

    scores: dict[str, float]
    deductions: list[Annotated[int, Field(ge=0, lt=2**63)]] | None = None
    comment: _Comment
    revision: int
    tab: Annotated[str, Field(max_length=64)] = ""


class NewDeduction(BaseModel):
    text: _Comment
    criterion: str = ""
    points: float = 0


def _paper(room: Room, attempt_id: RowId, item_id: str) -> Paper:
    return Paper(room.book, attempt_id, item_id)


def _item(room: Room, assignment: Chosen, item_id: str) -> ItemOutline:
    return review_item(room.book, assignment.id, item_id)


def _filters(request: Request) -> Filters:
    query = FormData(request.query_params)
    return Filters(
        **{name: forms.text(query, name) for name in ("q", "state", "marker", "mistake")},
        deduction=forms.count(query, "deduction"),
        least=forms.number(query, "least"),
        most=forms.number(query, "most"),
    )


ThePaper = Annotated[Paper, Depends(_paper)]
TheItem = Annotated[ItemOutline, Depends(_item)]
TheFilters = Annotated[Filters, Depends(_filters)]


@pages.get(QUESTION)
def review_page(
    request: Request, assignment: Chosen, item: TheItem, filters: TheFilters
) -> Response:
    return page(
        request, "review.html", assignment=assignment, item=item, filtered=filters != Filters()
    )


@api.get(QUESTION)
def review_queue(
    context: Acting, assignment: Chosen, item: TheItem, filters: TheFilters
) -> list[QueuedPaper]:
    """The write-ups of one question, in an order that has nothing to do with the roster's."""
    tasks = pile_of(context, assignment.id, item).matching(filters)
    return [QueuedPaper(task.standing.attempt.id, score_of(task) is not None) for task in tasks]


@api.get(QUESTION + "/progress")
def still_to_come(context: Acting, assignment: Chosen, item: TheItem) -> StillToCome:
    pile = pile_of(context, assignment.id, item)
    return StillToCome(len(pile.tasks) - pile.marked, pile.ungraded, pile.missing)


@api.post(QUESTION + "/deductions")
def keep_deduction(
    context: Acting, assignment: Chosen, item: TheItem, new: NewDeduction
) -> Offered:
    """Keep a comment, with its points if it has any, for all markers of this question."""
    wanted = Deduction(0, new.text, new.criterion, new.points)
    return _offered(deductions.keep_deduction(context, assignment.id, item.id, wanted))


@api.get(_PAPER)
def show(
    room: Room,
    paper: ThePaper,
    view: ViewName | Literal["difference"] = "writeup",
    names: bool = False,
) -> Shown:
    """A write-up, and what the checks found in the same attempt."""
    attempt = paper.attempt
    grade = room.book.grade(attempt.assignment, attempt.student)
    checked = student_view(room.book, grade, attempt.id, Audience.STAFF)
    evidence = render("evidence.html", result=checked and checked.result)
    if view == "difference":
        writeup = _difference(room, paper, names)
    else:
        writeup = room.documents.show(attempt, paper.item, view, names)
    if names:
        url = student_url(attempt.student, attempt.assignment)
        return Shown(writeup, evidence, label(grade.student), url)
    return Shown(writeup, room.documents.anonymiser(attempt).over(evidence), "", "")


@api.post(_PAPER + "/open")
def open_paper(
    room: Room, who: Staff, paper: ThePaper, tab: Annotated[str, Query(max_length=64)] = ""
) -> Opened:
    """Tell other markers that you are here, and get the mark as it now stands."""
    review = room.book.marks.review(*paper.place)
    earlier = found[1] if (found := paper.earlier()) else None
    listed = room.book.deductions.all(paper.attempt.assignment, paper.item.id)
    held = {*review.deductions, *(earlier.deductions if earlier else ())}
    return Opened(
        mark_of(review, paper.item, paper.replaced_by()),
        mark_of(earlier, paper.item) if earlier else None,
        room.presence.arrive(who, tab, paper.place),
        [_offered(each, retired=each not in listed) for each in {*listed, *held}],
        [
            OpenRequest(
                each.id, room.documents.anonymiser(paper.attempt).cover(each.question.reason)
            )
            for each in paper.open_requests()
        ],
    )


@api.put(_PAPER, responses={409: {"model": Mark, "description": "What someone else has saved"}})
def save_mark(context: Acting, paper: ThePaper, change: MarkChange, response: Response) -> Mark:
    """Replace the draft. It counts once every criterion has points."""
    applied = change.deductions
    if applied is None:
        applied = [each.id for each in context.book.marks.review(*paper.place).deductions]
    try:
        review = reviews.save_review(
            context,
            *paper.place,
            change.scores,
            change.comment,
            revision=change.revision,
            deductions=applied,
            origin=change.tab,
        )
    except Conflict as conflict:
        assert isinstance(conflict.current, Review)
        response.status_code = HTTPStatus.CONFLICT
        review = conflict.current
    return mark_of(review, paper.item, paper.replaced_by())


def _offered(deduction: Deduction, *, retired: bool = False) -> Offered:
    id, key, html = deduction.id, deduction.key, render_markdown(deduction.text)
    return Offered(id, key, deduction.criterion, deduction.points, html, retired)


def _difference(room: Classroom, paper: Paper, names: bool) -> str:
    found = paper.earlier()
    if found is None:
        raise not_found()
    texts = []
    for attempt in (found[0], paper.attempt):
        text = room.documents.text(attempt, paper.item)
        texts.append(text if names else room.documents.anonymiser(attempt).cover(text))
    return render("difference.html", changes=difference(*texts))
