"""Whose numbers a piece of work may be on, where each student has their own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from grader.course.variants import is_own
from grader.gradebook.policy import Grade
from grader.gradebook.records import UPLOAD
from grader.gradebook.roster import Roster
from grader.gradebook.teams import Teams


def needs_own_numbers(grade: Grade) -> bool:
    return grade.terms.settings.own_numbers and not grade.terms.allowance.any_numbers


def are_theirs(variants: Iterable[str], grade: Grade, roster: Roster, teams: Teams) -> bool:
    """The default numbers, whose name is empty, are nobody's."""
    return all(any(is_own(name, id) for id in _ids(grade, roster, teams)) for name in variants)


def with_numbers_checked(grade: Grade, roster: Roster, teams: Teams) -> Grade:
    """Work on other numbers keeps the score that it earned on them, and waits for staff.

    The server has held each upload to the rule as it stood then, so those are not asked again.
    """
    counted = grade.counted
    if not (needs_own_numbers(grade) and counted and counted.attempt.source != UPLOAD):
        return grade
    is_graded = counted.state not in ("error", "ungraded") and counted.attempt.problem is None
    if not is_graded or grade.override or grade.state == "excused":
        return grade
    if are_theirs(counted.items[0].variants or [""], grade, roster, teams):
        return grade
    return replace(grade, state="other-numbers")


def _ids(grade: Grade, roster: Roster, teams: Teams) -> Iterator[str]:
    """A team may have been formed, or two ids joined, after the numbers were fetched."""
    yield grade.student.id
    together = [grade.team, *teams.members(grade.team)] if grade.team else [grade.student.id]
    yield from chain(together, *map(roster.earlier_ids, together))
