"""What reviews and overrides do to an item's score. Pure, like `policy`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from msgspec.structs import replace

from grader.gradebook.records import ItemOutline, ItemScore, Override, Review
from grader.result import total

ANY_WORK = "*"


def valid_scores(review: Review, item: ItemOutline) -> dict[str, float]:
    """The review's scores for criteria that are still worth what they were."""
    earned = review.earned
    return {
        criterion.id: earned[criterion.id]
        for criterion in item.criteria
        if review.out_of.get(criterion.id) == criterion.points
    }


def review_score(review: Review, item: ItemOutline) -> float | None:
    """None until every criterion has points."""
    scores = valid_scores(review, item)
    return total(scores.values()) if scores and len(scores) == len(item.criteria) else None


def without_drafts(marks: Iterable[Review | Override]) -> list[Review | Override]:
    shown = (mark.published if isinstance(mark, Review) else mark for mark in marks)
    return [mark for mark in shown if mark]


def unsettled(item: ItemScore) -> str | None:
    if item.status in ("pending", "hidden", "error"):
        return item.status
    return "hidden" if item.hidden else None  # a failed public check outranks hidden ones


def standing_override(overrides: Sequence[Override], item_id: str, work: str) -> Override | None:
    """An override holds for any work. Of two that a join brought together, this work's wins."""
    given = [each for each in overrides if each.item == item_id and not each.lapsed]
    return max(reversed(given), key=lambda each: each.work == work, default=None)


def reviewed(
    item: ItemScore, outline: ItemOutline, marks: Iterable[Review | Override]
) -> ItemScore:
    """With the marks that hold for this very work alone: its review, and a lapsed override."""
    own = [mark for mark in marks if (mark.item, mark.work) == (item.id, item.work)]
    for review in (mark for mark in own if isinstance(mark, Review)):
        if (score := review_score(review, outline)) is not None:
            item = _decided(item, score, review)
    for override in (mark for mark in own if isinstance(mark, Override) and mark.lapsed):
        item = _overridden(item, override)
    return item


def overridden(item: ItemScore, overrides: Sequence[Override]) -> ItemScore:
    override = standing_override(overrides, item.id, item.work)
    return _overridden(item, override) if override else item


def overridden_for_choice(item: ItemScore, overrides: Sequence[Override]) -> ItemScore:
    """What the item is worth when the best attempt is chosen.

    An override settles what was unsettled, and may raise the work that it was given for. It never
    lowers that work, or a worse upload would come to count in its place.
    """
    override = standing_override(overrides, item.id, item.work)
    if override is None:
        return item
    changed = _overridden(item, override)
    raises = override.work == item.work and changed.score > item.score
    return changed if raises or unsettled(item) else item


def untied(marks: Iterable[Review | Override]) -> list[Review | Override]:
    """Without saying which work an override was given for, which would tell the best attempt."""
    return [
        replace(mark, work=ANY_WORK) if isinstance(mark, Override) and not mark.lapsed else mark
        for mark in marks
    ]


def points_of(override: Override, maximum: float) -> float:
    """An override keeps its share when the maximum changes."""
    return scaled(override.score or 0, override.out_of, maximum)


def scaled(score: float, old_maximum: float, new_maximum: float) -> float:
    """To two decimals as a person rounds them: 9.625 is 9.63."""
    if not old_maximum:
        return 0
    exact = Decimal(str(score)) * Decimal(str(new_maximum)) / Decimal(str(old_maximum))
    return total([float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))])


def _overridden(item: ItemScore, override: Override) -> ItemScore:
    return _decided(item, points_of(override, item.max_score), override)


def _decided(item: ItemScore, score: float, mark: Review | Override) -> ItemScore:
    words = mark.words if isinstance(mark, Review) else mark.comment
    return replace(
        item,
        score=score,
        status="passed" if score >= item.max_score else "failed",
        hidden=0,
        comment="\n\n".join(filter(None, [item.comment, words])),
        decided_by="review" if isinstance(mark, Review) else "override",
    )
