"""What a sample submission should get, held against what it got."""

from __future__ import annotations

from collections.abc import Iterator

from grader.result import ItemResult, Result
from grader.samples import Sample
from grader.text import Text, _, listed


def surprises(sample: Sample, result: Result) -> Iterator[Text]:
    """Each way in which the result is not what this sample is there to show."""
    crashed = [check for item in result.items for check in item.checks if check.status == "error"]
    for check in crashed if sample.kind == "right" else crashed[:1]:  # the rest would repeat them
        details = check.staff_feedback.traceback if check.staff_feedback else ""
        yield _("The check `{name}` crashed:\n{details}", name=check.name, details=details)
    if crashed:
        return
    if unexpected := [mistake for mistake in result.mistakes if mistake != sample.mistake]:
        yield _("It is wrongly said to have: {mistakes}.", mistakes=listed(unexpected))
    if sample.kind == "starter":
        if result.score or result.pending:
            yield _(
                "It should get 0 points, but gets {score}.", score=result.score + result.pending
            )
        return
    allowed: list[str] = []
    if sample.mistake:
        allowed = sample.assignment.rubric.known_mistakes[sample.mistake].items
        if sample.mistake not in result.mistakes:
            yield _("Its mistake is not named.")
        if all(item.score == item.max_score for item in result.items if not item.is_review):
            yield _("It loses no points.")
    for item in lost_items(result).values():
        if item.id not in allowed and not (allowed and item.status == "blocked"):
            yield _("It loses points on `{item}`: {reason}", item=item.id, reason=item.message)


def wrong_score(sample: Sample, result: Result) -> Iterator[Text]:
    """Only for the practice draw: on others, partial credit within an item may differ."""
    score = f"{result.score:g}"
    if sample.score is None and sample.diff and sample.mistake:
        yield _("It states no score. If this is right, add `score: {score}`.", score=score)
    elif sample.score is not None and sample.score != result.score:
        yield _(
            "It should get {expected} points, but gets {score}.",
            expected=f"{sample.score:g}",
            score=score,
        )


def lost_items(result: Result) -> dict[str, ItemResult]:
    automatic = (item for item in result.items if not item.is_review)
    return {item.id: item for item in automatic if item.status != "passed"}
