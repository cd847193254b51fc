"""What of a result each audience may see. Every output passes through `disclose`."""

from __future__ import annotations

from enum import Enum
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.result import CheckResult, Feedback, Finding, ItemResult, Result, total
from grader.text import _


class Audience(Enum):
    STAFF = "staff"
    STUDENT = "student"
    STUDENT_WITH_ATTEMPTS = "student-with-attempts"
    """A student who may submit again, and so could find true/false answers by trying both."""


def disclose(result: Result, audience: Audience) -> Result:
    if audience is Audience.STAFF:
        return result
    items = [_for_student(item, audience) for item in result.items]
    named = {mistake for item in items for mistake in item.mistakes}
    mistakes = {name: mistake for name, mistake in result.mistakes.items() if name in named}
    return replace(result.with_items(items), mistakes=mistakes)


def to_json(result: Result, audience: Audience, language: str) -> dict[str, Any]:
    """The content of `result.json`: one language, and no drawings, which belong to the report."""
    shown = replace(disclose(result, audience), pictures=[])
    document: dict[str, Any] = msgspec.to_builtins(
        shown.with_items([_without_figures(item) for item in shown.items]),
        enc_hook=lambda text: text.render(language),
    )
    del document["pictures"], document["pictures_from"]
    return document


def _for_student(item: ItemResult, audience: Audience) -> ItemResult:
    checks = [replace(check, staff_feedback=None) for check in item.checks]
    if audience is Audience.STUDENT_WITH_ATTEMPTS and any(check.guessable for check in checks):
        return item.with_checks([_withheld(c) if c.guessable else c for c in checks])
    # A person may have changed the score, so it is not worked out again.
    return replace(item, checks=checks)


def _withheld(check: CheckResult) -> CheckResult:
    reason = _("True/false answers are marked once results are released.")
    return replace(
        check, status="hidden", score=0, blocked_by=None, feedback=Feedback([Finding(reason)])
    )


def _without_figures(item: ItemResult) -> ItemResult:
    checks = [
        replace(
            check,
            score=total([check.score]),
            max_score=total([check.max_score]),
            feedback=replace(check.feedback, figures=[]),
            staff_feedback=check.staff_feedback and replace(check.staff_feedback, figures=[]),
        )
        for check in item.checks
    ]
    return replace(
        item,
        checks=checks,
        score=total([item.score]),
        max_score=total([item.max_score]),
        hidden=total([item.hidden]),
    )
