"""Turns the trials of an assignment's checks into its items' results."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from grader.checks.plugin import Trial
from grader.checks.suite import Check
from grader.course import Rubric
from grader.course.rubric import FORBIDDEN_CALL
from grader.result import CheckResult, Feedback, Finding, Status
from grader.text import _


def score_checks(
    rubric: Rubric,
    checks: list[Check],
    trials: Mapping[str, Trial],
    practice: Mapping[str, Trial | None],
) -> list[CheckResult]:
    """`practice` has an entry for each trial on a secret draw: its practice rerun, if any."""
    for trial in (*trials.values(), *filter(None, practice.values())):
        _require_known_names(rubric, trial)
    # Only an item that lost points through a fault of its own can excuse another. A guessable
    # check cannot, as that would give its verdict away.
    telling = [check for check in checks if not check.guessable]
    at_fault = {
        check.item
        for check in telling
        if any(miss.blocked_by in (None, check.item) for miss in trials[check.name].all_misses)
    }
    blocked = {check.item for check in telling if _blockers(trials[check.name]) & at_fault}
    forfeited = {
        check.item
        for check in checks
        if any(miss.finding.mistake == FORBIDDEN_CALL for miss in trials[check.name].all_misses)
    }
    results = []
    for check in checks:
        excuses = (at_fault | blocked) - {check.item}
        result = _score(rubric, check, trials[check.name], excuses)
        if check.name in practice and result.status not in ("error", "hidden"):
            rerun = practice[check.name]
            shown = _score(rubric, check, rerun, excuses).feedback if rerun else Feedback()
            result = replace(result, feedback=_safe(result, shown), staff_feedback=result.feedback)
        results.append(_forfeit(result) if check.item in forfeited else result)
    return results


def _forfeit(result: CheckResult) -> CheckResult:
    """A forbidden call costs its whole item, and not just the checks that happen to reach it."""
    if result.status != "passed":
        return replace(result, score=0)
    reason = _("This earns nothing, because another check of this item reaches a forbidden call.")
    feedback = replace(result.feedback, findings=[Finding(reason)])
    return replace(result, status="blocked", score=0, feedback=feedback, staff_feedback=None)


def _blockers(trial: Trial) -> set[str | None]:
    return {miss.blocked_by for miss in trial.all_misses}


def _score(rubric: Rubric, check: Check, trial: Trial, excuses: set[str]) -> CheckResult:
    result = CheckResult(
        name=check.name,
        goal=check.goal,
        status="error",
        score=0,
        max_score=check.points,
        public=check.public,
        guessable=check.guessable,
    )
    if trial.feedback.traceback or not trial.finished:
        reason = _("The grader failed on this check. That is no fault of yours: tell your teacher.")
        return replace(result, feedback=Feedback([Finding(reason)]), staff_feedback=trial.feedback)
    if trial.not_run:
        return replace(result, status="hidden", feedback=Feedback([Finding(trial.not_run)]))
    own = [miss for miss in trial.all_misses if miss.blocked_by not in excuses]
    findings = [*(trial.diagnoses if own else ()), *(miss.finding for miss in own)]
    status: Status = "limit" if any(miss.hit_limit for miss in own) else "failed"
    if not own:
        result.blocked_by = next((miss.blocked_by for miss in trial.all_misses), None)
        status = "blocked" if result.blocked_by else "passed"
    if result.blocked_by:
        title = rubric.item(result.blocked_by).title
        findings = [Finding(_("This cannot be checked until “{item}” is fixed.", item=title))]
    feedback = replace(trial.feedback, findings=findings)
    return replace(result, status=status, score=check.points * trial.credit, feedback=feedback)


def _safe(secret: CheckResult, practice: Feedback) -> Feedback:
    """Feedback for a check that ran on a secret draw. Only a mistake's id carries over from it."""
    if secret.status == "passed":
        return replace(practice, findings=[])
    if secret.status == "blocked":
        return replace(practice, findings=secret.feedback.findings)
    findings = list(practice.findings)
    named = {finding.mistake for finding in findings}
    vague = _("This fails on some hidden inputs of the kinds that the handout describes.")
    for mistake in dict.fromkeys(finding.mistake for finding in secret.feedback.findings):
        if not findings or (mistake and mistake not in named):
            findings.append(Finding(vague, mistake=mistake))
    return replace(practice, findings=findings)


def _require_known_names(rubric: Rubric, trial: Trial) -> None:
    """A slip in a check is the grader's fault, so it must not show up as a lost point."""
    items = {item.id for item in rubric.items}
    for miss in trial.all_misses:
        if miss.finding.mistake not in (None, *rubric.known_mistakes):
            trial.feedback.traceback = f"The rubric has no mistake `{miss.finding.mistake}`."
        if miss.blocked_by not in (None, *items):
            trial.feedback.traceback = f"The rubric has no item `{miss.blocked_by}`."
