"""From attempts, marks and deadlines to a grade. Pure, and the only place that does such sums."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.disclosure import Audience
from grader.gradebook.records import (
    UPLOAD,
    WHOLE,
    Allowance,
    Attempt,
    ItemOutline,
    ItemScore,
    Outline,
    Override,
    Review,
    Settings,
    Student,
    in_order,
)
from grader.gradebook.terms import Terms
from grader.result import total
from grader.text import Text, _

State = Literal["final", "pending", "hidden", "error", "ungraded", "undated", "missing", "excused"]
"""`undated`: the platform marked the work late without a time, so the penalty is unknown."""


class Standing(Struct, frozen=True):
    """What one attempt is worth, with marks applied and dropped items gone."""

    attempt: Attempt
    state: State
    items: list[ItemScore]
    earned: float
    days_late: int
    penalty: float
    score: float
    ceiling: float  # the most that `score` can still become


class Grade(Struct, frozen=True, kw_only=True):
    """One student's grade for one assignment. `score` is provisional unless `is_final`."""

    student: Student
    assignment: str
    state: State
    score: float
    max_score: float
    weight: float  # the rubric's points, which dropping an item does not change
    optional: bool
    terms: Terms
    attempts_used: int  # on the server; one on which the grader failed is given back
    standings: list[Standing]  # oldest first
    counted: Standing | None
    work: str  # what an override of the whole grade is tied to
    override: Override | None  # of the whole grade
    lapsed: list[Override]  # given for other work than now counts

    @property
    def due(self) -> datetime | None:
        return self.terms.due

    @property
    def attempt_limit(self) -> int | None:
        return self.terms.attempt_limit

    @property
    def attempts_left(self) -> int | None:
        limit = self.attempt_limit
        return None if limit is None else max(0, limit - self.attempts_used)

    @property
    def is_final(self) -> bool:
        return self.state == "final"

    @property
    def is_expected(self) -> bool:
        """False for someone who is not on the roster and has nothing to do with this work."""
        return self.student.on_roster or self.state != "missing"

    def out_of(self, maximum: float) -> float:
        """The score on another scale."""
        return _scaled(self.score, self.max_score, maximum)

    def audience(self, at: datetime) -> Audience:
        """What the server shows this student. Verdicts that can be guessed wait for release."""
        return Audience.STUDENT if self.terms.is_released(at) else Audience.STUDENT_WITH_ATTEMPTS

    def why_closed(self, at: datetime) -> Text | None:
        """Why the server takes no upload from this student then."""
        if self.terms.is_closed(at):
            if self.due is None:
                return _("Your teacher has released the results, so no more work is taken.")
            return _("The deadline has passed. Ask your teacher for an extension.")
        if self.attempts_left == 0:
            return _("You have used all of your attempts. Ask your teacher for more.")
        return None

    def with_missing_as_zero(self, now: datetime, *, by_name: bool = False) -> Grade:
        """Required work that is missing after its deadline, as a final 0.

        With no deadline, only if staff asked for this one assignment `by_name`.
        """
        overdue = self.state == "missing" and (self.due < now if self.due else by_name)
        expected = self.student.on_roster and not self.optional
        return replace(self, state="final") if overdue and expected else self


class CourseTotal(Struct, frozen=True):
    score: float
    max_score: float
    percent: float


def decide(
    student: Student,
    outline: Outline,
    settings: Settings,
    allowance: Allowance,
    attempts: Iterable[Attempt],
    scores: Mapping[int, list[ItemScore]],
    marks: Sequence[Review | Override],
) -> Grade:
    """`scores` has the items of each attempt that is graded, by the attempt's id."""
    kept = [item for item in outline.items if item.id not in settings.dropped]
    max_score = total(item.points for item in kept)
    terms = Terms(settings, allowance)
    standings = [
        _standing(attempt, scores.get(attempt.id), kept, marks, terms)
        for attempt in in_order(attempts)
    ]
    # An upload that cannot be read does not displace work that can.
    candidates = [each for each in standings if each.attempt.problem is None] or standings
    counted = _counted(candidates, settings)
    work = candidates[-1].attempt.hash if candidates else ""
    override = _override(marks, WHOLE, work)

    state: State = counted.state if counted else "missing"
    score = counted.score if counted else 0
    if override and override.score is not None:
        state, score = "final", _scaled(override.score, override.out_of, max_score)
    if allowance.excused:
        state = "excused"
    uploads = [each.attempt.id for each in standings if each.attempt.source == UPLOAD]
    used = sum(all(item.status != "error" for item in scores.get(id, [])) for id in uploads)
    return Grade(
        student=student,
        assignment=outline.id,
        state=state,
        score=score,
        max_score=max_score,
        weight=outline.points,
        optional=outline.optional if settings.optional is None else settings.optional,
        terms=terms,
        attempts_used=used,
        standings=standings,
        counted=counted,
        work=work,
        override=override,
        lapsed=_lapsed(marks, counted, work),
    )


def course_total(grades: Iterable[Grade]) -> CourseTotal | None:
    """Over required assignments that are not excused. None unless all of those are final."""
    counted = [grade for grade in grades if not grade.optional and grade.state != "excused"]
    if not counted or not all(grade.is_final for grade in counted):
        return None
    score = total(grade.out_of(grade.weight) for grade in counted)
    max_score = total(grade.weight for grade in counted)
    return CourseTotal(score, max_score, _scaled(score, max_score, 100))


def valid_scores(review: Review, item: ItemOutline) -> dict[str, float]:
    """The review's scores for criteria that are still worth what they were."""
    return {
        criterion.id: review.scores[criterion.id]
        for criterion in item.criteria
        if review.out_of.get(criterion.id) == criterion.points
    }


def _counted(candidates: list[Standing], settings: Settings) -> Standing | None:
    if not candidates:
        return None
    if settings.counts == "best":
        # The best is known only when no unsettled attempt could still beat it.
        return max(reversed(candidates), key=lambda each: (each.ceiling, each.state == "final"))
    # Handing in the same files again does not make them late.
    same = [each for each in candidates if each.attempt.hash == candidates[-1].attempt.hash]
    return min(reversed(same), key=lambda each: (each.penalty, each.state == "undated"))


def _standing(
    attempt: Attempt,
    scores: list[ItemScore] | None,
    kept: list[ItemOutline],
    marks: Sequence[Review | Override],
    terms: Terms,
) -> Standing:
    max_score = total(item.points for item in kept)
    by_id = {score.id: score for score in scores or []}
    items = [_marked(by_id[item.id], item, marks) for item in kept if item.id in by_id]
    earned = total(item.score for item in items)

    settings, due, at = terms.settings, terms.due, attempt.submitted_at
    days_late = terms.days_late(at) if at else 0
    penalty = _scaled(terms.late_percent(at) if at else 0, 100, max_score)
    # The platform's mark is about the class's deadline, and says nothing about an extension.
    undated = (
        attempt.marked_late
        and attempt.submitted_at is None
        and due is not None
        and due == settings.due
        and min(settings.late_percent, settings.late_cap) > 0
    )

    state: State = "undated" if undated else "final"
    for unsettled in ("pending", "hidden", "error"):
        if any(_unsettled(item) == unsettled for item in items):
            state = unsettled
    possible = total(item.max_score if _unsettled(item) else item.score for item in items)
    if len(items) < len(kept):
        state, possible = "ungraded", max_score
    score, ceiling = (total([max(0, points - penalty)]) for points in (earned, possible))
    return Standing(attempt, state, items, earned, days_late, penalty, score, ceiling)


def _unsettled(item: ItemScore) -> str | None:
    if item.status in ("error", "pending", "hidden"):
        return item.status
    return "hidden" if item.hidden else None  # a failed public check outranks hidden ones


def _marked(item: ItemScore, outline: ItemOutline, marks: Sequence[Review | Override]) -> ItemScore:
    for mark in marks:
        if isinstance(mark, Review) and (mark.item, mark.work) == (item.id, item.work):
            scores = valid_scores(mark, outline)
            if scores and len(scores) == len(outline.criteria):
                item = _decided(item, total(scores.values()), mark)
    override = _override(marks, item.id, item.work)
    if override and override.score is not None:
        item = _decided(item, _scaled(override.score, override.out_of, item.max_score), override)
    return item


def _decided(item: ItemScore, score: float, mark: Review | Override) -> ItemScore:
    return replace(
        item,
        score=score,
        status="passed" if score >= item.max_score else "failed",
        hidden=0,
        comment="\n\n".join(filter(None, [item.comment, mark.comment])),
        decided_by="review" if isinstance(mark, Review) else "override",
    )


def _overrides(marks: Sequence[Review | Override]) -> list[Override]:
    return [mark for mark in marks if isinstance(mark, Override) and mark.score is not None]


def _override(marks: Sequence[Review | Override], item_id: str, work: str) -> Override | None:
    return next((o for o in _overrides(marks) if (o.item, o.work) == (item_id, work)), None)


def _lapsed(
    marks: Sequence[Review | Override], counted: Standing | None, work: str
) -> list[Override]:
    current = {WHOLE: work, **{item.id: item.work for item in (counted.items if counted else [])}}
    return [
        override
        for override in _overrides(marks)
        if override.item in current and not _override(marks, override.item, current[override.item])
    ]


def _scaled(score: float, old_maximum: float, new_maximum: float) -> float:
    """To two decimals as a person rounds them: 9.625 is 9.63."""
    if not old_maximum:
        return 0
    exact = Decimal(str(score)) * Decimal(str(new_maximum)) / Decimal(str(old_maximum))
    return total([float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))])
