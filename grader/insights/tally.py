"""What one pass over the class's grades shows. Only a few names are kept for each finding."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.course import Rubric
from grader.gradebook import Grade, Gradebook, ItemScore, State
from grader.insights.concerns import concerns
from grader.result import total

MOST_NAMED = 1000
LOW_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Author:
    id: str
    name: str
    link: str | None  # to their report
    page: str | None = None  # on the server
    code: str | None = None


@dataclass
class Group:
    """A count of students, and the first of them, each with a detail."""

    count: int = 0
    named: list[tuple[Author, object]] = field(default_factory=list)

    def add(self, person: Author, detail: object = "") -> None:
        self.count += 1
        if len(self.named) < MOST_NAMED:
            self.named.append((person, detail))


@dataclass
class PassRate:
    """Over the students whose score for an item, or for a knowledge point's items, is settled."""

    students: int = 0
    passed: int = 0
    earned: float = 0
    possible: float = 0

    def add(self, items: list[ItemScore]) -> None:
        self.students += 1
        self.passed += all(item.status == "passed" for item in items)
        self.earned += sum(item.score for item in items)
        self.possible += sum(item.max_score for item in items)

    @property
    def pass_rate(self) -> float:
        return self.passed / self.students

    @property
    def share(self) -> float:
        return self.earned / self.possible


class Tally:
    def __init__(self, book: Gradebook, rubric: Rubric) -> None:
        self._book = book
        self._mistakes = rubric.known_mistakes
        self._items = {item.id: item for item in rubric.items}
        self.states: Counter[State] = Counter()
        self.graded = 0  # those whose work could be read, and has a result
        self.has_roster = False
        self.final_scores: list[float] = []
        self.automatic_scores: list[float] = []
        self.max_score = self.max_automatic = 0.0
        self.items: dict[str, PassRate] = defaultdict(PassRate)
        self.knowledge: dict[str, PassRate] = defaultdict(PassRate)
        self.mistakes: dict[str, Group] = defaultdict(Group)
        self.unexplained: dict[str, Group] = defaultdict(Group)  # by item
        self.attention: dict[str, Group] = defaultdict(Group)
        self.everyone = Group()
        self.failed_attempts: list[int] = []

    def add(self, grade: Grade, person: Author) -> None:
        self.states[grade.state] += 1
        self.everyone.add(person, (grade.state, grade.score))
        self.max_score = grade.max_score
        self.has_roster |= grade.student.on_roster
        if grade.is_final:
            self.final_scores.append(grade.score)
        for kind, detail in concerns(self._book, grade):
            self.attention[kind].add(person, detail)
        if grade.counted is None:
            return
        # Closed work may have been graded by a rubric with other items and mistakes.
        attempt, items = (
            grade.counted.attempt,
            [e for e in grade.counted.items if e.id in self._items],
        )
        if grade.state == "error":
            self.failed_attempts.append(attempt.id)
        if grade.state not in ("excused", "error", "ungraded"):
            is_readable = not (attempt.problem or any(item.lacks_code for item in items))
            self._add_score(person, items, is_readable)
            if not attempt.problem:
                self._add_items(person, items)

    def _add_score(self, person: Author, items: list[ItemScore], is_readable: bool) -> None:
        automatic = [item for item in items if not self._items[item.id].review]
        score = total(item.score for item in automatic)
        self.automatic_scores.append(score)
        self.max_automatic = total(item.max_score for item in automatic)
        possible = self.max_automatic - total(item.hidden for item in automatic)
        if is_readable and score < LOW_SHARE * possible:
            self.attention["low"].add(person, score)

    def _add_items(self, person: Author, items: list[ItemScore]) -> None:
        self.graded += 1
        has_begun = any(item.score or item.mistakes for item in items)  # or it says nothing
        by_knowledge = defaultdict(list)
        lacks_writeup = False
        first_seen: dict[str, str] = {}
        for item in _settled(items):
            # Until the write-ups are marked, the missing ones would be the whole pass rate.
            if self._items[item.id].review and item.decided_by == "checks":
                lacks_writeup = True
                continue
            if item.lacks_code and not item.mistakes:  # it says nothing of what was learnt
                continue
            self.items[item.id].add([item])
            for point in self._items[item.id].knowledge:
                by_knowledge[point].append(item)
            if item.status == "passed":
                continue
            for mistake in filter(self._mistakes.__contains__, item.mistakes):
                first_seen.setdefault(mistake, item.id)
            is_own_fault = item.status != "blocked" and not self._items[item.id].review
            if has_begun and is_own_fault and not item.mistakes:
                self.unexplained[item.id].add(person, item.id)
        if lacks_writeup:
            self.attention["unwritten"].add(person)
        for mistake, item_id in first_seen.items():
            self.mistakes[mistake].add(person, item_id)
        for point, its_items in by_knowledge.items():
            self.knowledge[point].add(its_items)


def _settled(items: list[ItemScore]) -> Iterable[ItemScore]:
    return (item for item in items if item.status not in ("pending", "hidden", "error"))
