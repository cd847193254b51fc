"""A tally in the order that a teacher needs: what to reteach, the scores, and whom to see."""

from __future__ import annotations

import statistics
from collections import Counter
from dataclasses import dataclass

from grader.course import Assignment
from grader.figures import Bar, Bars
from grader.insights.concerns import CONCERNS
from grader.insights.tally import Group, Tally
from grader.reports.wording import points
from grader.text import Text, _

_BINS = 10


@dataclass(frozen=True)
class Lesson:
    """A known mistake, or an item on which points were lost in other ways."""

    title: Text
    hint: Text | None
    knowledge: list[Text]
    students: Group
    is_known: bool


@dataclass(frozen=True)
class Scores:
    figure: Bars
    maximum: float
    median: float
    mean: float
    full: int


def lessons(assignment: Assignment, tally: Tally) -> list[Lesson]:
    """Ranked by how many students each concerns."""
    rubric, knowledge = assignment.rubric, assignment.course.outline.knowledge

    def topics(students: Group) -> list[Text]:
        items = [rubric.item(str(id)) for id in dict.fromkeys(id for _who, id in students.named)]
        ids = dict.fromkeys(point for item in items for point in item.knowledge)
        return [knowledge[id].title for id in ids]

    mistakes = rubric.known_mistakes
    known = [
        Lesson(mistakes[id].title, mistakes[id].hint, topics(group), group, True)
        for id, group in tally.mistakes.items()
    ]
    other = [
        Lesson(rubric.item(id).title, rubric.item(id).hint, topics(group), group, False)
        for id, group in tally.unexplained.items()
    ]
    return sorted([*known, *other], key=lambda lesson: -lesson.students.count)


def scores(tally: Tally) -> Scores | None:
    """Final grades once they all are. Until then, a waiting write-up would look like a loss."""
    is_final = not any(
        tally.states[state] for state in ("pending", "hidden", "undated", "other-numbers")
    )
    values = tally.final_scores if is_final else tally.automatic_scores
    maximum = tally.max_score if is_final else tally.max_automatic
    if not (values and maximum):
        return None
    counts = Counter(int(round(_BINS * value / maximum, 6)) for value in values)
    bars = [Bar(Text.verbatim(points(maximum)), counts[_BINS], "good")]
    for step in reversed(range(_BINS)):
        low, high = (points(round(maximum * edge / _BINS, 2)) for edge in (step, step + 1))
        bars.append(Bar(_("{low} to under {high}", low=low, high=high), counts[step]))
    title = _("Students by final grade") if is_final else _("Students by automatic points")
    caption = None if is_final else _("Some grades are not final, so write-ups are left out here.")
    median, mean = statistics.median(values), statistics.fmean(values)
    return Scores(Bars(title, bars, caption), maximum, median, mean, counts[_BINS])


def attention(tally: Tally) -> list[tuple[Text, Text, Group]]:
    groups = dict(tally.attention)
    if "stranger" in groups and not tally.has_roster:
        del groups["stranger"]
    if "low" in groups:
        groups["low"].named.sort(key=lambda named: float(str(named[1])))
    return [(*words, groups[kind]) for kind, words in CONCERNS.items() if kind in groups]
