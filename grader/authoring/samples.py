"""The sample submissions under a course's `reference/`, and what each one should get."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.course import Assignment
from grader.result import ItemResult, Result
from grader.text import Text, _, listed


@dataclass(frozen=True)
class Sample:
    folder: Path
    kind: Literal["right", "wrong", "starter"]

    @property
    def mistake(self) -> str:
        """A wrong sample is named after its mistake: `missing-zero-grad.notebook`."""
        return self.folder.name.partition(".")[0]


def samples_of(assignment: Assignment) -> list[Sample]:
    samples = [
        *(Sample(path, "right") for path in (assignment.reference, *assignment.samples("right"))),
        *(Sample(path, "wrong") for path in assignment.samples("wrong")),
        Sample(assignment.folder / "starter", "starter"),
    ]
    return [sample for sample in samples if sample.folder.is_dir()]


def surprises(assignment: Assignment, sample: Sample, result: Result) -> Iterator[Text]:
    """Each way in which the result is not what this sample is there to show."""
    for check in (check for item in result.items for check in item.checks):
        if check.status == "error":
            details = check.staff_feedback.traceback if check.staff_feedback else ""
            yield _("The check `{name}` crashed:\n{details}", name=check.name, details=details)
            return
    expected = [sample.mistake] if sample.kind == "wrong" else []
    if unexpected := [mistake for mistake in result.mistakes if mistake not in expected]:
        yield _("It is wrongly said to have: {mistakes}.", mistakes=listed(unexpected))
    if sample.kind == "starter":
        if result.score or result.pending:
            yield _(
                "It should get 0 points, but gets {score}.", score=result.score + result.pending
            )
        return
    allowed: list[str] = []
    if sample.kind == "wrong":
        allowed = assignment.rubric.mistakes[sample.mistake].items
        if sample.mistake not in result.mistakes:
            yield _("Its mistake is not named.")
        if all(item.score == item.max_score for item in result.items if not item.is_review):
            yield _("It loses no points.")
    for item in lost_items(result):
        if item.id not in allowed and not (allowed and item.status == "blocked"):
            yield _("It loses points on `{item}`: {reason}", item=item.id, reason=item.message)


def lost_items(result: Result) -> list[ItemResult]:
    return [item for item in result.items if not item.is_review and item.status != "passed"]
