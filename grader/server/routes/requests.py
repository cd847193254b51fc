"""Regrade requests: students ask, and staff answer."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from grader.disclosure import Audience
from grader.gradebook import Gradebook, student_view
from grader.gradebook.requests import RegradeRequest
from grader.operations import fingerprint, requests
from grader.operations.rules import change_rules
from grader.remote.protocol import Appeal
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, STAFF_ONLY, STUDENTS_ONLY, Acting, Form, Student
from grader.server.classroom import Chosen, Room, RowId
from grader.server.pages import go_to, page
from grader.server.refusal import not_found

student_pages = APIRouter(dependencies=STUDENTS_ONLY)
student_api = APIRouter(prefix="/api", tags=["students"], dependencies=STUDENTS_ONLY)
staff_pages = APIRouter(prefix="/staff", dependencies=STAFF_ONLY)
staff_api = APIRouter(prefix="/api/staff", tags=["review"], dependencies=STAFF_ONLY)

_OF_ASSIGNMENT = "/assignments/{assignment_id}/requests"


class NewRequest(BaseModel):
    item: str
    reason: str


class NewRuling(BaseModel):
    """`revision` is that of the review which the answer is about. It is published with it."""

    text: str
    revision: int


@student_pages.post(_OF_ASSIGNMENT)
def ask_on_page(request: Request, context: Acting, assignment: Chosen, form: Form) -> Response:
    item_id, reason = forms.text(form, "item"), forms.text(form, "reason")
    requests.ask(context, assignment.id, item_id, reason, request.state.arrived)
    return go_to(f"/assignments/{assignment.id}#requests")


@student_api.post(_OF_ASSIGNMENT)
def ask(request: Request, context: Acting, assignment: Chosen, new: NewRequest) -> Appeal:
    """Ask for one item's score to be looked at again. The same request twice makes one."""
    return _appeal(
        requests.ask(context, assignment.id, new.item, new.reason, request.state.arrived)
    )


@student_api.get(_OF_ASSIGNMENT)
def own_requests(room: Room, student: Student, assignment: Chosen) -> list[Appeal]:
    """Your regrade requests, and their answers."""
    return [_appeal(each) for each in room.book.requests.all(assignment.id, student)]


@staff_pages.get("/requests")
def inbox(request: Request, room: Room, context: Acting) -> Response:
    outlines = {id: room.book.rules.outline(id) for id in room.course.ids}
    return page(
        request,
        "requests.html",
        requests=[each for each in requests.inbox(context) if each.assignment in outlines],
        titles={(id, item.id): item.title for id in outlines for item in outlines[id].items},
        windows={id: room.book.rules.settings(id) for id in outlines},
        fingerprint=fingerprint,
    )


@staff_pages.post(_OF_ASSIGNMENT, dependencies=INSTRUCTORS_ONLY)
def set_window(context: Acting, assignment: Chosen, form: Form) -> Response:
    old = context.book.rules.settings(assignment.id)
    until = forms.deadline(form, old.zone, old.requests_until)
    change_rules(context, assignment.id, requests_until=until, **forms.grounds(form))
    return go_to("/staff/requests", saved="1")


@staff_pages.get("/requests/{request_id}")
def request_page(request: Request, room: Room, context: Acting, request_id: RowId) -> Response:
    book = room.book
    asked = book.requests.get(request_id)
    attempt = book.attempts.find(asked.question.attempt)
    if attempt is None or not context.may_see(asked.student):
        raise not_found()
    if address := _on_review_page(book, asked):
        return go_to(address)
    item = book.rules.item(asked.assignment, asked.question.item)
    grade = book.grade(asked.assignment, asked.student)
    view = student_view(book, grade, attempt.id, Audience.STAFF)
    return page(
        request,
        "request.html",
        asked=asked,
        item=item,
        grade=grade,
        result=view and view.result,
        work=room.documents.show(
            attempt, item, "writeup" if item.criteria else "files", names=True
        ),
    )


@staff_pages.post("/requests/{request_id}/answer")
def answer_on_page(context: Acting, request_id: RowId, form: Form) -> Response:
    requests.answer(
        context, request_id, forms.text(form, "text"), score=forms.number(form, "score")
    )
    return go_to("/staff/requests", saved="1")


@staff_api.post("/requests/{request_id}/answer")
def answer(context: Acting, request_id: RowId, ruling: NewRuling) -> Appeal:
    return _appeal(requests.answer(context, request_id, ruling.text, revision=ruling.revision))


def _on_review_page(book: Gradebook, asked: RegradeRequest) -> str | None:
    """An open request is answered where the marks are made, unless an override outranks them."""
    grade, item_id = book.grade(asked.assignment, asked.student), asked.question.item
    if asked.answer or grade.counted is None or grade.override:
        return None
    if any(item.id == item_id and item.decided_by == "review" for item in grade.counted.items):
        return f"/staff/assignments/{asked.assignment}/review/{item_id}#{grade.counted.attempt.id}"
    return None


def _appeal(request: RegradeRequest) -> Appeal:
    question, answer = request.question, request.answer
    return Appeal(
        request.id,
        question.item,
        question.reason,
        question.score,
        question.out_of,
        answer.text if answer else None,
        answer.score if answer else None,
    )
