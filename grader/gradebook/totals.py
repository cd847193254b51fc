"""From a student's grades to their total for the term, with each step. Pure, like `policy`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.applied_marks import scaled
from grader.gradebook.policy import Grade
from grader.gradebook.records import TermRules
from grader.result import total

Use = Literal["counted", "dropped", "extra", "waiting", "not_due", "excused", "optional"]
"""What a grade does in the total. `waiting` will count, once it is final."""


class TotalLine(Struct, frozen=True):
    """`points` out of `weight`. For extra credit, both are percentage points of the total."""

    assignment: str
    use: Use
    points: float | None  # None unless the grade is final
    weight: float
    category: str


class Subtotal(Struct, frozen=True):
    """Work that is added up by its points: a category with a weight, or else all the rest."""

    category: str
    score: float
    max_score: float
    weight: float  # in percent


class CourseTotal(Struct, frozen=True):
    """Where categories have weights, `score` is out of 100."""

    lines: list[TotalLine]
    subtotals: list[Subtotal]  # only those in which something counts
    is_weighted: bool
    extra: float  # percentage points
    score: float
    max_score: float  # 0 while nothing counts
    percent: float

    @property
    def is_final(self) -> bool:
        """Otherwise it is the total of the grades that are final so far."""
        return bool(self.max_score) and all(line.use != "waiting" for line in self.lines)


def course_total(
    grades: Iterable[Grade], rules: TermRules, at: datetime, *, by_name: bool = False
) -> CourseTotal:
    """`by_name` says that staff chose these assignments, so that one with no deadline is due."""
    lines = [_line(grade, at, by_name) for grade in grades]
    pools = _pools([line for line in lines if line.use == "counted"], rules)
    dropped = [line for pool in pools.values() for line in _lowest(pool, rules)]
    lines = [replace(line, use="dropped") if line in dropped else line for line in lines]

    subtotals = [
        _subtotal(name, [line for line in pool if line not in dropped], rules)
        for name, pool in pools.items()
    ]
    extra = total(line.points or 0 for line in lines if line.use == "extra")
    is_weighted = any(category.weight for category in rules.categories)
    score, max_score = 0.0, 0.0
    if weights := sum(_exact(each.weight) for each in subtotals):
        score, max_score = subtotals[0].score, subtotals[0].max_score
        if is_weighted:  # a category in which nothing counts yet leaves its share to the others
            earned = sum(
                _exact(e.weight) * _exact(e.score) / _exact(e.max_score) for e in subtotals
            )
            score, max_score = scaled(float(earned / weights), 1, 100), 100
    percent = total([scaled(score, max_score, 100), extra])
    score = total([score, scaled(extra, 100, max_score)])
    return CourseTotal(lines, subtotals, is_weighted, extra, score, max_score, percent)


def _line(grade: Grade, at: datetime, by_name: bool) -> TotalLine:
    settings = grade.terms.settings
    is_due = grade.terms.is_overdue(at) if grade.due else by_name or grade.state != "missing"
    use: Use = "waiting" if is_due else "not_due"
    if grade.state == "excused":
        use = "excused"
    elif grade.optional and (not settings.extra_credit or grade.state == "missing"):
        use = "optional"
    elif grade.is_final:
        use = "extra" if settings.extra_credit else "counted"
    weight = settings.extra_credit or grade.weight
    points = grade.out_of(weight) if grade.is_final else None
    return TotalLine(grade.assignment, use, points, weight, settings.category)


def _pools(counted: Sequence[TotalLine], rules: TermRules) -> dict[str, list[TotalLine]]:
    """The work of each category that has a weight, and under no name, all the rest."""
    pools: dict[str, list[TotalLine]] = {e.name: [] for e in rules.categories if e.weight}
    pools[""] = []
    for line in counted:
        if line.weight:
            pools.get(line.category, pools[""]).append(line)
    return {name: pool for name, pool in pools.items() if pool}


def _lowest(pool: Sequence[TotalLine], rules: TermRules) -> list[TotalLine]:
    """Those without which the pool has its highest percentage. Each category keeps at least one.

    With unequal weights they need not be the lowest percentages. This is Dinkelbach's method: drop
    those that stand furthest below the percentage so far, until it stops rising.
    """
    counts = {each.name: each.drop_lowest for each in rules.categories} | {"": rules.drop_lowest}
    share = Fraction(-1)
    while True:
        above = {line: _exact(line.points or 0) - share * _exact(line.weight) for line in pool}
        ranked, dropped = sorted(pool, key=above.__getitem__), []
        for name, count in counts.items():
            dropped += [line for line in ranked if line.category == name][:-1][:count]
        kept = [line for line in pool if line not in dropped]
        points = sum(_exact(line.points or 0) for line in kept)
        before, share = share, Fraction(points, sum(_exact(line.weight) for line in kept))
        if share == before:
            return dropped


def _subtotal(name: str, kept: Sequence[TotalLine], rules: TermRules) -> Subtotal:
    score, max_score = total(e.points or 0 for e in kept), total(e.weight for e in kept)
    weight = rules.category(name).weight if name else rules.weight_left
    return Subtotal(name, score, max_score, weight)


def _exact(number: float) -> Fraction:
    return Fraction(str(number))
