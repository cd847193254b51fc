"""Marking write-ups: saving a draft, and publishing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from grader.gradebook import Grade, Gradebook, Review, Standing, review_score
from grader.gradebook.deductions import checked
from grader.gradebook.policy import latest_of
from grader.gradebook.stale import Stale
from grader.operations.context import Context, NotPermitted, Permission, require_unchanged
from grader.text import _


def require_markable(context: Context, *student_ids: str) -> None:
    if not all(map(context.may_see, student_ids)):
        raise NotPermitted(_("You may not do this."))


def contenders(grade: Grade) -> list[Standing]:
    """The attempts that are worth marking. A mark can change which one is the best."""
    if grade.terms.settings.counts == "best":
        return grade.standings
    if grade.counted is None:
        return []
    rivals = latest_of(grade.standings)
    return [*rivals, grade.counted] if len(rivals) > 1 else [grade.counted]


def save_review(
    context: Context,
    assignment_id: str,
    student_id: str,
    item_id: str,
    work: str,
    scores: Mapping[str, float],
    comment: str = "",
    *,
    revision: int,
    deductions: Sequence[int] = (),
    origin: str = "",
) -> Review:
    """Save a draft, which no report shows. Raises `Conflict` if another has saved since."""
    book, place = context.book, (assignment_id, student_id, item_id, work)
    with context.change(Permission.MARK):
        require_markable(context, student_id)
        item = book.rules.item(assignment_id, item_id)
        held = {each.id: each for each in book.marks.review(*place).deductions}
        applied = [
            held.get(id) or checked(book.deductions.get(assignment_id, item_id, id), item)
            for id in sorted(set(deductions))
        ]
        return book.marks.save_review(
            *place,
            scores,
            comment,
            revision=revision,
            who=context.who,
            deductions=applied,
            origin=origin,
            draft=True,
        )


def to_publish(book: Gradebook, assignment_id: str, item_id: str = "") -> list[tuple[str, Review]]:
    """The drafts in which every criterion has points, each with the id that it is filed under."""
    items = {item.id: item for item in book.rules.outline(assignment_id).items}
    return [
        (owner, review)
        for owner, review in book.marks.reviews(assignment_id)
        if review.draft and item_id in ("", review.item) and review.item in items
        if review_score(review, items[review.item]) is not None
    ]


def publish(
    context: Context,
    assignment_id: str,
    item_id: str = "",
    *,
    seen: str | None = None,
    why: str = "",
) -> int:
    """Show students their marks, for one question or all. Returns how many."""
    with context.change(Permission.MANAGE) as stale:
        drafts = to_publish(context.book, assignment_id, item_id)
        require_unchanged(seen, drafts)
        for owner, review in drafts:
            publish_review(context, stale, assignment_id, owner, review, why)
        stale.add_missing(assignment_id)
    return len(drafts)


def publish_review(
    context: Context, stale: Stale, assignment_id: str, owner: str, review: Review, why: str
) -> None:
    """A step of another operation. The revision stays, so no marker's open page is in conflict."""
    public = replace(review, draft=False, before_draft=None)
    context.book.marks.put_review(
        assignment_id, owner, public, "published", who=context.who, why=why
    )
    stale.add(assignment_id, owner)
