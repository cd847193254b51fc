"""Regrade requests: a student asks about one item, and staff answer."""

from __future__ import annotations

from datetime import datetime

from grader.errors import UserError
from grader.gradebook import Conflict, Grade, Gradebook, ItemScore, review_score, show_time
from grader.gradebook.applied_marks import unsettled
from grader.gradebook.database import now
from grader.gradebook.feedback import shown_grade
from grader.gradebook.requests import Plea, RegradeRequest, Ruling
from grader.operations.context import Context, OldPage, Permission
from grader.operations.marks import set_override
from grader.operations.reviews import publish_review, require_markable
from grader.text import Text, _

MAX_CHARACTERS = 4_000


def why_no_requests(grade: Grade, at: datetime) -> Text | None:
    settings = grade.terms.settings
    if settings.requests_until is None:
        return _("Your teacher has not opened regrade requests for this assignment.")
    if at > settings.requests_until:
        until = show_time(settings.requests_until, settings.zone)
        return _("Regrade requests closed at {time}.", time=until)
    return None


def open_to_question(shown: Grade) -> list[ItemScore]:
    """The items whose scores the student has seen in full."""
    return [item for item in shown.counted.items if not unsettled(item)] if shown.counted else []


def ask(
    context: Context, assignment_id: str, item_id: str, reason: str, at: datetime
) -> RegradeRequest:
    """Sending the same request twice makes one."""
    book, reason = context.book, _words(reason, _("Say why the score should change."))
    with context.change(Permission.HAND_IN):
        title = book.rules.item(assignment_id, item_id).title
        for earlier in book.requests.all(assignment_id, context.who):
            if earlier.question.item == item_id and not earlier.answer:
                if earlier.question.reason == reason:
                    return earlier
                raise UserError(
                    _("Your request about “{item}” still awaits an answer.", item=title)
                )
        grade = _as_shown(book, assignment_id, context.who)
        if closed := why_no_requests(grade, at):
            raise UserError(closed)
        item = next((each for each in open_to_question(grade) if each.id == item_id), None)
        if item is None or grade.counted is None:
            raise UserError(_("“{item}” has no score to ask about yet.", item=title))
        attempt, marker = grade.counted.attempt.id, _marker(book, grade, item)
        question = Plea(item_id, attempt, reason, at, item.score, item.max_score, marker)
        return book.requests.add(assignment_id, context.who, question)


def inbox(context: Context, assignment_id: str = "") -> list[RegradeRequest]:
    """Open requests first. Of those, this person's own, then those that are nobody's."""
    return sorted(
        (
            each
            for each in context.book.requests.all(assignment_id)
            if context.may_see(each.student)
        ),
        key=lambda each: (
            each.answer is not None,
            each.question.marker != context.who,
            each.question.marker != "",
        ),
    )


def waiting_for(context: Context) -> list[RegradeRequest]:
    """A marker's own open requests. An instructor has all, as a marker may have left."""
    manages = Permission.MANAGE in context.permissions
    return [
        each
        for each in context.book.requests.open()
        if (manages or each.question.marker == context.who) and context.may_see(each.student)
    ]


def answer(
    context: Context,
    request_id: int,
    text: str,
    *,
    score: float | None = None,
    revision: int | None = None,
) -> RegradeRequest:
    """`score` overrides the item. `revision` publishes the review that staff have before them."""
    book, text = context.book, _words(text, _("Write an answer for the student."))
    with context.together() as context, context.change(Permission.MARK) as stale:
        request = book.requests.get(request_id)
        require_markable(context, request.student)
        if request.answer:
            if (request.answer.who, request.answer.text) == (context.who, text):
                return request
            raise OldPage(_("{who} has answered this request already.", who=request.answer.who))
        whose, item_id = (request.assignment, request.student), request.question.item
        why = f"regrade request #{request.id}"
        if score is not None:
            set_override(context, *whose, item_id, score, why=why)
        elif revision is not None:
            review = book.marks.review(*whose, item_id, book.grade(*whose).work_of(item_id) or "")
            if review.revision != revision:
                raise Conflict(review)
            if review_score(review, book.rules.item(request.assignment, item_id)) is None:
                raise UserError(_("Give every criterion its points first."))
            if review.draft:
                owner = book.teams.owner(*whose)
                publish_review(context, stale, request.assignment, owner, review, why)
        scores = {item.id: item.score for item in open_to_question(_as_shown(book, *whose))}
        outcome = scores.get(item_id, request.question.score)
        return book.requests.answer(request, Ruling(text, context.who, now(), outcome))


def _as_shown(book: Gradebook, assignment_id: str, student_id: str) -> Grade:
    grade = book.grade(assignment_id, student_id)
    return shown_grade(book, grade, grade.audience(now()))


def _marker(book: Gradebook, grade: Grade, item: ItemScore) -> str:
    if override := grade.override_of(item.id):
        return override.who
    review = book.marks.review(grade.assignment, grade.student.id, item.id, item.work).published
    return review.who if review else ""


def _words(typed: str, if_blank: Text) -> str:
    if not typed.strip():
        raise UserError(if_blank)
    if len(typed) > MAX_CHARACTERS:
        raise UserError(_("Write {most} characters at most.", most=MAX_CHARACTERS))
    return typed.strip()
