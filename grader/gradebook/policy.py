"""From attempts, marks and deadlines to a grade. Pure. `totals` adds grades up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.disclosure import Audience
from grader.gradebook.applied_marks import (
    ANY_WORK,
    overridden,
    overridden_for_choice,
    points_of,
    reviewed,
    scaled,
    standing_override,
    unsettled,
)
from grader.gradebook.late_days import LateDays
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

State = Literal[
    "final",
    "pending",
    "hidden",
    "error",
    "ungraded",
    "undated",
    "unconfirmed",
    "other-numbers",
    "missing",
    "excused",
]
"""`undated`: the platform marked the work late without a time, so the penalty is unknown.
`unconfirmed`: other work counts than an override was given for.
`other-numbers`: the work that counts is not on the student's own numbers.
"""

_Overriding = Callable[[ItemScore, Sequence[Override]], ItemScore]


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
    team: str = ""  # the id under which their team's work is filed
    assignment: str
    state: State
    score: float
    max_score: float
    weight: float  # its points in the total, which dropping an item does not change
    optional: bool
    terms: Terms
    attempts_used: int  # on the server; one on which the grader failed is given back
    standings: list[Standing]  # oldest first
    counted: Standing | None
    override: Override | None  # of the whole grade
    overrides: list[Override]  # all, also those of dropped items
    unconfirmed: list[Override]  # given for other work than counts: staff keep or remove them
    drafts: list[Review]  # of any attempt; they count here, but the student has not seen them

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
    def is_published(self) -> bool:
        return all(self.work_of(each.item) != each.work for each in self.drafts)

    @property
    def is_expected(self) -> bool:
        """False for someone who is not on the roster and has nothing to do with this work."""
        return self.student.on_roster or self.state != "missing"

    @property
    def work(self) -> str:
        """What an override of the whole grade is given for."""
        return _works(self.counted)[WHOLE]

    @property
    def lapsed(self) -> list[Override]:
        """Overrides that version 1 had ended, and that have no effect on this grade."""
        return [
            each
            for each in self.overrides
            if each.lapsed
            and not self.override_of(each.item)
            and (each.item == WHOLE or self.work_of(each.item) not in (None, each.work))
        ]

    def work_of(self, item_id: str) -> str | None:
        """None if the item is dropped, or has no result."""
        return _works(self.counted).get(item_id)

    def override_of(self, item_id: str) -> Override | None:
        return standing_override(self.overrides, item_id, self.work_of(item_id) or "")

    def out_of(self, maximum: float) -> float:
        """The score on another scale."""
        return scaled(self.score, self.max_score, maximum)

    def audience(self, at: datetime) -> Audience:
        """What the server shows this student. Verdicts that can be guessed wait for release."""
        return Audience.STUDENT if self.terms.is_released(at) else Audience.STUDENT_WITH_ATTEMPTS

    def why_closed(self, at: datetime) -> Text | None:
        """Why the server takes no upload from this student then."""
        if not self.terms.settings.has_opened(at):
            return _("This assignment has not opened yet.")
        if self.terms.is_closed(at):
            if self.due is None:
                return _("Your teacher has released the results, so no more work is taken.")
            return _("The deadline has passed. Ask your teacher for an extension.")
        if self.attempts_left == 0:
            return _("You have used all of your attempts. Ask your teacher for more.")
        return None

    def with_missing_as_zero(self, now: datetime, *, by_name: bool = False) -> Grade:
        """Required work that is missing after its deadline and any late days, as a final 0.

        With no deadline, only if staff asked for this one assignment `by_name`.
        """
        can_come = self.terms.is_in_time(now) and not self.terms.is_released(now)
        overdue = self.state == "missing" and (not can_come if self.due else by_name)
        expected = self.student.on_roster and not self.optional
        return replace(self, state="final") if overdue and expected else self


def decide(
    student: Student,
    outline: Outline,
    settings: Settings,
    allowance: Allowance,
    attempts: Iterable[Attempt],
    scores: Mapping[int, list[ItemScore]],
    marks: Sequence[Review | Override],
    team: str = "",
    late_days: LateDays | None = None,
) -> Grade:
    """`scores` has the items of each attempt that is graded, by the attempt's id."""
    kept = [item for item in outline.items if item.id not in settings.dropped]
    max_score = total(item.points for item in kept)
    terms = Terms(settings, allowance)
    if late_days:
        terms = replace(terms, free_days=late_days.usable_on(outline.id, terms))
    marks = [mark for mark in marks if isinstance(mark, Review) or mark.score is not None]
    overrides = [mark for mark in marks if isinstance(mark, Override)]

    def standing(attempt: Attempt, apply: _Overriding) -> Standing:
        by_id = {score.id: score for score in scores.get(attempt.id, [])}
        items = [reviewed(by_id[item.id], item, marks) for item in kept if item.id in by_id]
        return _standing(attempt, [apply(item, overrides) for item in items], kept, terms)

    standings = [standing(attempt, overridden_for_choice) for attempt in in_order(attempts)]
    # An upload that cannot be read does not displace work that can.
    candidates = [each for each in standings if each.attempt.problem is None] or standings
    counted = _counted(candidates, settings, standing_override(overrides, WHOLE, ""), max_score)
    if counted and overrides:
        place = standings.index(counted)
        counted = standings[place] = standing(counted.attempt, overridden)
    works = _works(counted)
    override = standing_override(overrides, WHOLE, works[WHOLE])
    for_other_work = [each for each in overrides if works.get(each.item, each.work) != each.work]
    unconfirmed = [each for each in for_other_work if not each.lapsed and each.work != ANY_WORK]

    state: State = counted.state if counted else "missing"
    score = counted.score if counted else 0
    if override:
        state, score = "final", points_of(override, max_score)
    if unconfirmed:
        state = "unconfirmed"
    if allowance.excused:
        state = "excused"
    uploads = [each.attempt.id for each in standings if each.attempt.source == UPLOAD]
    used = sum(all(item.status != "error" for item in scores.get(id, [])) for id in uploads)
    return Grade(
        student=student,
        team=team,
        assignment=outline.id,
        state=state,
        score=score,
        max_score=max_score,
        weight=settings.weight or outline.points,
        optional=settings.is_optional(outline),
        terms=terms,
        attempts_used=used,
        standings=standings,
        counted=counted,
        override=override,
        overrides=overrides,
        unconfirmed=unconfirmed,
        drafts=[mark for mark in marks if isinstance(mark, Review) and mark.draft],
    )


def _counted(
    candidates: list[Standing], settings: Settings, whole: Override | None, max_score: float
) -> Standing | None:
    if not candidates:
        return None

    def promise(each: Standing) -> tuple[float, bool]:
        # The best is known only when no unsettled attempt could still beat it. An override of
        # the whole grade settles a failure of the grader, so that better work is noticed.
        if whole and each.state == "error":
            return max(each.score, points_of(whole, max_score)), False
        return each.ceiling, each.state == "final"

    if settings.counts == "best":
        return max(reversed(candidates), key=promise)

    def first_copy(last: Standing) -> Standing:
        """Handing in the same files again does not make them late."""
        same = [each for each in candidates if each.attempt.hash == last.attempt.hash]
        return min(reversed(same), key=lambda each: (each.penalty, each.state == "undated"))

    return max(map(first_copy, latest_of(candidates)), key=promise)


def latest_of(standings: list[Standing]) -> list[Standing]:
    """The last attempt. Nothing orders teammates' own undated hand-ins, so then each one's last."""
    last = standings[-1].attempt
    if last.submitted_at or not last.brought_by:
        return standings[-1:]
    own = {each.attempt.brought_by: each for each in standings if each.attempt.brought_by}
    return list(own.values())


def _standing(
    attempt: Attempt, items: list[ItemScore], kept: list[ItemOutline], terms: Terms
) -> Standing:
    max_score = total(item.points for item in kept)
    earned = total(item.score for item in items)

    settings, due, at = terms.settings, terms.due, attempt.submitted_at
    days_late = terms.days_late(at) if at else 0
    penalty = scaled(terms.late_percent(at) if at else 0, 100, max_score)
    # The platform's mark is about the class's deadline, and says nothing about an extension.
    undated = (
        attempt.marked_late
        and attempt.submitted_at is None
        and due is not None
        and due == settings.due
        and min(settings.late_percent, settings.late_cap) > 0
    )

    state: State = "undated" if undated else "final"
    for reason in ("pending", "hidden", "error"):
        if any(unsettled(item) == reason for item in items if item.max_score):
            state = reason
    possible = total(item.max_score if unsettled(item) else item.score for item in items)
    if {item.id for item in kept if item.points} - {item.id for item in items}:
        state, possible = "ungraded", max_score
    score, ceiling = (total([max(0, points - penalty)]) for points in (earned, possible))
    return Standing(attempt, state, items, earned, days_late, penalty, score, ceiling)


def _works(counted: Standing | None) -> dict[str, str]:
    if counted is None:
        return {WHOLE: ""}
    return {WHOLE: counted.attempt.hash} | {item.id: item.work for item in counted.items}
