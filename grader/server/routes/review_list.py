"""Around the review page: the list of write-ups, publishing, and the deductions."""

from __future__ import annotations

import io
import math
from collections import Counter
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from grader.gradebook import Deduction, review_score
from grader.operations import Context, deductions, fingerprint, reviews
from grader.operations.pile import mistakes_of, pile_of, score_of
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, STAFF_ONLY, Acting, Form, SheetForm
from grader.server.classroom import Chosen, RowId
from grader.server.pages import PAGE_SIZE, go_to, page
from grader.server.routes.review import QUESTION, TheFilters, TheItem

pages = APIRouter(prefix="/staff" + QUESTION, dependencies=STAFF_ONLY)

_DEDUCTION = "/deductions/{deduction_id}"


@pages.get("/list")
def write_ups(
    request: Request,
    context: Acting,
    assignment: Chosen,
    item: TheItem,
    filters: TheFilters,
    p: int = 1,
) -> Response:
    pile = pile_of(context, assignment.id, item)
    found = pile.matching(filters)
    last = max(1, math.ceil(len(found) / PAGE_SIZE))
    number = min(max(p, 1), last)
    listed = context.book.deductions.all(assignment.id, item.id)
    applied = [each for task in pile.tasks for each in task.review.deductions]
    drafts = reviews.to_publish(context.book, assignment.id, item.id)
    titles = {id: mistake.title for id, mistake in assignment.rubric.mistakes.items()}
    kept = {k: v for k, v in request.query_params.items() if v and k not in ("p", "saved", "lang")}
    return page(
        request,
        "review_list.html",
        assignment=assignment,
        item=item,
        pile=pile,
        filters=filters,
        selection=urlencode(kept),
        found={"matches": len(found), "number": number, "pages": last},
        tasks=list(enumerate(found, 1))[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
        mistakes={id: titles.get(id, id) for task in pile.tasks for id in mistakes_of(task)},
        marker_names=[(each.name, each.name) for each in pile.markers()],
        deductions=listed,
        deduction_names={each.id: each.line for each in [*listed, *applied]}.items(),
        uses=Counter(each.id for each in applied),
        drafts=len(drafts),
        seen=fingerprint(drafts),
        marks_of=score_of,
        mistakes_of=mistakes_of,
    )


@pages.post("/publish", dependencies=INSTRUCTORS_ONLY)
def publish(context: Acting, assignment: Chosen, item: TheItem, form: Form) -> Response:
    reviews.publish(context, assignment.id, item.id, **forms.grounds(form))
    return _to_list(assignment.id, item.id)


@pages.get("/deductions.csv")
def save_deductions(context: Acting, assignment: Chosen, _item: TheItem) -> Response:
    out = io.BytesIO()
    deductions.write_deductions(context.book, assignment.id, out)
    headers = {"Content-Disposition": f'attachment; filename="{assignment.id}-deductions.csv"'}
    return Response(out.getvalue(), media_type="text/csv", headers=headers)


@pages.post("/deductions")
def load_deductions(
    context: Acting, assignment: Chosen, item: TheItem, form: SheetForm
) -> Response:
    deductions.load_deductions(context, assignment.id, *forms.sheet(form))
    return _to_list(assignment.id, item.id)


@pages.get(_DEDUCTION)
def deduction_page(
    request: Request, context: Acting, assignment: Chosen, item: TheItem, deduction_id: RowId
) -> Response:
    deduction = context.book.deductions.get(assignment.id, item.id, deduction_id)
    return _deduction_page(request, context, assignment, item, deduction, None)


@pages.post(_DEDUCTION + "/preview")
def preview_deduction(
    request: Request,
    context: Acting,
    assignment: Chosen,
    item: TheItem,
    deduction_id: RowId,
    form: Form,
) -> Response:
    change = deductions.preview_change(context, assignment.id, item.id, _typed(deduction_id, form))
    return _deduction_page(request, context, assignment, item, change.new, change)


@pages.post(_DEDUCTION)
def change_deduction(
    context: Acting, assignment: Chosen, item: TheItem, deduction_id: RowId, form: Form
) -> Response:
    new = _typed(deduction_id, form)
    deductions.change_deduction(context, assignment.id, item.id, new, **forms.grounds(form))
    return _to_list(assignment.id, item.id)


@pages.post(_DEDUCTION + "/retire")
def retire_deduction(
    context: Acting, assignment: Chosen, item: TheItem, deduction_id: RowId, _form: Form
) -> Response:
    deductions.retire_deduction(context, assignment.id, item.id, deduction_id)
    return _to_list(assignment.id, item.id)


def _deduction_page(
    request: Request,
    context: Context,
    assignment: Chosen,
    item: TheItem,
    deduction: Deduction,
    change: deductions.Rewording | None,
) -> Response:
    moves = Counter(
        (review_score(old, item), review_score(new, item))
        for _owner, old, new in (change.reviews if change else [])
    )
    return page(
        request,
        "deduction.html",
        assignment=assignment,
        item=item,
        deduction=deduction,
        is_listed=any(
            each.id == deduction.id for each in context.book.deductions.all(assignment.id, item.id)
        ),
        change=change,
        moves=moves.most_common(),
    )


def _typed(id: int, form: FormData) -> Deduction:
    points = forms.number(form, "points") or 0
    return Deduction(id, forms.text(form, "text"), forms.text(form, "criterion"), points)


def _to_list(assignment_id: str, item_id: str) -> Response:
    return go_to(f"/staff/assignments/{assignment_id}/review/{item_id}/list", saved="1")
