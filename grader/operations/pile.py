"""One question's write-ups as a marker may see them: what is left, who marked what, and filters."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from grader.exports.review_sheet import Task, tasks_among
from grader.gradebook import ItemOutline, Student, review_score
from grader.operations.context import Context
from grader.text import Text, _


@dataclass(frozen=True)
class MarkerTally:
    name: str
    count: int
    mean: float


@dataclass(frozen=True)
class Filters:
    """`q` is words to find in a student's name, id, email or section, or in their comments."""

    q: str = ""
    state: str = ""  # unmarked, marked or draft
    marker: str = ""
    deduction: int | None = None
    mistake: str = ""
    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class Pile:
    tasks: list[Task]  # in an order that has nothing to do with the roster's
    people: dict[int, list[Student]]  # by attempt
    ungraded: int
    missing: int

    @property
    def marked(self) -> int:
        return sum(score_of(task) is not None for task in self.tasks)

    def figures(self) -> list[tuple[Text, int]]:
        drafts = sum(task.review.draft and score_of(task) is not None for task in self.tasks)
        return [
            (_("Marked"), self.marked),
            (_("To mark"), len(self.tasks) - self.marked),
            (_("Not published"), drafts),
            (_("Still being graded"), self.ungraded),
            (_("Not handed in"), self.missing),
        ]

    def markers(self) -> list[MarkerTally]:
        scores = defaultdict(list)
        for task in self.tasks:
            if (score := score_of(task)) is not None:
                scores[task.review.who].append(score)
        return [
            MarkerTally(who, len(all), round(fmean(all), 2)) for who, all in sorted(scores.items())
        ]

    def matching(self, filters: Filters) -> list[Task]:
        return [task for task in self.tasks if self._matches(task, filters)]

    def _matches(self, task: Task, wanted: Filters) -> bool:
        review, score = task.review, score_of(task)
        states = {"unmarked": score is None, "marked": score is not None, "draft": review.draft}
        people = self.people[task.standing.attempt.id]
        text = " ".join([review.words, *(f"{s.id} {s.name} {s.email} {s.section}" for s in people)])
        return (
            all(word in text.casefold() for word in wanted.q.casefold().split())
            and states.get(wanted.state, True)
            and wanted.marker in ("", review.who)
            and wanted.deduction in (None, *(each.id for each in review.deductions))
            and wanted.mistake in ("", *mistakes_of(task))
            and (wanted.least is None or (score is not None and score >= wanted.least))
            and (wanted.most is None or (score is not None and score <= wanted.most))
        )


def score_of(task: Task) -> float | None:
    return review_score(task.review, task.item)


def mistakes_of(task: Task) -> list[str]:
    return list(dict.fromkeys(name for item in task.standing.items for name in item.mistakes))


def pile_of(context: Context, assignment_id: str, item: ItemOutline) -> Pile:
    grades = [
        each for each in context.book.grades(assignment_id) if context.may_see(each.student.id)
    ]
    people = defaultdict(list)
    for grade in grades:
        if grade.counted:
            people[grade.counted.attempt.id].append(grade.student)
    tasks = tasks_among(context.book, grades, item, marked=True)
    return Pile(
        sorted(tasks, key=lambda task: task.review.work),
        people,
        ungraded=len({g.counted.attempt.id for g in grades if g.counted and g.state == "ungraded"}),
        missing=sum(grade.state == "missing" and grade.is_expected for grade in grades),
    )
