"""What a history says about each assignment and knowledge point, and what to do next."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.course import Assignment, Course
from grader.course.variants import numbers_id
from grader.progress.history import Event, Graded, Marked, SelfScored
from grader.text import Text, _

RETEST_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class AssignmentProgress:
    """One assignment's history."""

    assignment: Assignment
    attempts: list[Graded]
    mark: Marked | None
    own_scores: dict[str, float]  # the latest for each criterion of the write-up

    @property
    def best(self) -> Graded | None:
        return max(reversed(self.attempts), key=lambda attempt: attempt.score, default=None)

    def retest_from(self, item: str) -> datetime | None:
        """From when a pass on new numbers confirms the item, or None if it has never passed."""
        passes = [attempt.time for attempt in self.attempts if item in attempt.passed]
        return min(passes) + RETEST_AFTER if passes else None

    def is_confirmed(self, item: str) -> bool:
        start = self.retest_from(item)
        if start is None:
            return False
        earlier = [attempt for attempt in self.attempts if attempt.time < start]
        return any(
            attempt.time >= start
            and item in attempt.passed
            and self._is_new(attempt, item, earlier)
            for attempt in self.attempts
        )

    def _is_new(self, attempt: Graded, item: str, earlier: list[Graded]) -> bool:
        """Whether both the task and the work differ from those of the earlier attempts."""
        if attempt.files and attempt.files in {each.files for each in earlier}:
            return False
        if item in attempt.by_code and attempt.code in {each.code for each in earlier}:
            return False
        if not self.assignment.variants.exist:
            return attempt.fresh
        # Everybody has seen the default numbers, whose name is empty.
        return numbers_id(attempt.variant) not in {"", *(numbers_id(e.variant) for e in earlier)}


@dataclass(frozen=True)
class Mastery:
    """One knowledge point, over the automatic items that are tagged with it."""

    title: Text
    items: int
    passed: int
    mastered: bool
    next_step: Text | None

    @property
    def state(self) -> Text:
        if self.mastered:
            return _("mastered")
        if self.passed == 0:
            return _("not yet")
        return _("passed once") if self.passed == self.items else _("under way")


def standings(course: Course, history: list[Event]) -> list[AssignmentProgress]:
    return [standing_of(assignment, history) for assignment in course.assignments()]


def standing_of(assignment: Assignment, history: list[Event]) -> AssignmentProgress:
    events = [event for event in history if event.assignment == assignment.id]
    marks = [event for event in events if isinstance(event, Marked)]
    attempts = [event for event in events if isinstance(event, Graded)]
    scored = [event.scores for event in events if isinstance(event, SelfScored)]
    own_scores = {id: points for scores in scored for id, points in scores.items()}
    return AssignmentProgress(assignment, attempts, marks[-1] if marks else None, own_scores)


def masteries(course: Course, history: list[Event], now: datetime) -> list[Mastery]:
    everything, found = standings(course, history), []
    for point, about in course.outline.knowledge.items():
        tagged = [
            (standing, item.id)
            for standing in everything
            for item in standing.assignment.rubric.items
            if point in item.knowledge and not item.review
        ]
        # An optional assignment is needed only for what no other one teaches.
        items = [pair for pair in tagged if not pair[0].assignment.rubric.optional] or tagged
        if not items:  # as in a release of some of the assignments
            continue
        passed = sum(standing.retest_from(item) is not None for standing, item in items)
        open_items = [
            (standing, item) for standing, item in items if not standing.is_confirmed(item)
        ]
        found.append(
            Mastery(about.title, len(items), passed, not open_items, _next_step(open_items, now))
        )
    return found


def _next_step(open_items: list[tuple[AssignmentProgress, str]], now: datetime) -> Text | None:
    retests = []
    for standing, item in open_items:
        id, start = standing.assignment.id, standing.retest_from(item)
        if start is not None:
            retests.append((start, id))
        elif standing.attempts:
            return _("Fix `{item}` in {id}", item=item, id=id)
        else:
            return Text.verbatim(f"grade start {id}")
    if not retests:
        return None
    start, id = min(retests)
    retest = f"grade start {id} --fresh"
    if start <= now:
        return Text.verbatim(retest)
    return _("After {time}: {command}", time=f"{start.astimezone():%Y-%m-%d %H:%M}", command=retest)
