"""Runs the checks that failed once more, under watch, and adds what is seen to their feedback."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import msgspec

from grader.checks.plugin import Trial
from grader.checks.suite import Check, Suite
from grader.checks.training.diagnosis import habits_in, mistakes_in, one_each
from grader.checks.training.evidence import Evidence
from grader.course.training_mistakes import TRAINING_MISTAKES
from grader.result import Finding
from grader.sandbox.channel import Place
from grader.sandbox.events import Event
from grader.sandbox.session import Session
from grader.sandbox.tracing import Watch, take_trace

AFTER_A_LIMIT = 0.25  # the share of a call's time for which one that ran out of it is watched


@dataclass
class _Rerun:
    check: Check
    trial: Trial
    runs: list[list[Event]]  # the check's own, and that of the statements behind it
    saw_held_out: bool

    def mistakes(self, habits: frozenset[str] | None) -> list[Evidence]:
        allowed = self.trial.allowed | (habits or set())
        found = (mistakes_in(events, allowed, habits is not None) for events in self.runs)
        return one_each(evidence for each in found for evidence in each)


def name_mistakes(
    suite: Suite, used: Session, trials: Mapping[str, Sequence[Trial]], key: bytes
) -> None:
    """`trials` are each check's graded one and any that is shown for it. `key` is no secret."""
    if not used.uses_torch:
        return
    submission = suite.plugin.submission
    graded = [(check, trials[check.name][0]) for check in suite.checks if check.name in trials]
    failing = {check.item for check, trial in graded if trial.all_misses}
    failed = [check for check, trial in graded if _may_explain(check, trial, failing)]
    cut = [c for c in failed if any(miss.hit_limit for miss in trials[c.name][0].all_misses)]
    brief = used.code.limits.call_seconds * AFTER_A_LIMIT
    in_haste = replace(
        used.code, limits=msgspec.structs.replace(used.code.limits, call_seconds=brief)
    )
    has_held_out = any(trials[check.name][0].held_out for check in failed)
    watch = Watch(may_stop=True, keeps_samples=has_held_out)
    reruns = [
        *_watched(suite, used.again(True), [c for c in failed if c not in cut], key, watch),
        *_watched(suite, used.again(False, in_haste), cut, key, watch),
    ]
    suspects = [rerun for rerun in reruns if rerun.mistakes(frozenset())]
    habits = reference_habits(suite, [rerun.check for rerun in suspects], key)
    suite.plugin.receive(submission, used)
    for rerun in suspects:
        for evidence in rerun.mistakes(habits[rerun.check.name]):
            for trial in trials[rerun.check.name]:
                _add(finding_of(evidence, used, rerun.saw_held_out), trial)


def reference_habits(
    suite: Suite, checks: Sequence[Check], key: bytes
) -> dict[str, frozenset[str] | None]:
    """What the reference does itself in each check, or None where that cannot be known."""
    references = suite.plugin.references
    known = references.habits
    if unseen := [check for check in checks if check.name not in known]:
        known |= dict.fromkeys(check.name for check in unseen)
        if (code := references.code()) and (session := Session(code, is_roomy=True)).uses_torch:
            for rerun in _watched(suite, session, unseen, key, Watch(True, keeps_samples=True)):
                if any(len(events) > len(rerun.trial.held_out) for events in rerun.runs):
                    known[rerun.check.name] = frozenset().union(*map(habits_in, rerun.runs))
    return {check.name: known[check.name] for check in checks}


def finding_of(evidence: Evidence, session: Session, saw_held_out: bool) -> Finding:
    """After held-out inputs, even a shape could tell of them."""
    is_discreet = saw_held_out and evidence.message.values
    message = TRAINING_MISTAKES[evidence.mistake].title if is_discreet else evidence.message
    where = session.locate(Place(*evidence.line) if evidence.line else None)
    return Finding(message, where=where, mistake=evidence.mistake)


def _may_explain(check: Check, trial: Trial, failing: set[str]) -> bool:
    """Not where the check has named a mistake of the course's own, or has been watching itself."""
    if not check.runs_code or check.guessable or trial.feedback.traceback or trial.was_diagnosed:
        return False
    return any(
        miss.finding.mistake in (None, *TRAINING_MISTAKES)
        and not (miss.finding.unstarted or miss.blocked_by in failing - {check.item})
        for miss in trial.all_misses
    )


def _watched(
    suite: Suite, session: Session, checks: list[Check], key: bytes, watch: Watch
) -> Iterator[_Rerun]:
    if not checks:
        return
    checks = sorted(checks, key=lambda check: check.keyed)
    session.watch = watch
    suite.plugin.receive(session.code.submission, session)
    with closing(session):
        for check, trial in zip(checks, suite.run(checks, [key] * len(checks)), strict=True):
            trace = take_trace(session)
            held_out = [declared() for declared in trial.held_out]
            runs = [[*events, *held_out] for events in (trace.events, trace.loading)]
            yield _Rerun(check, trial, runs, suite.plugin.held_out.were_seen)


def _add(diagnosis: Finding, trial: Trial) -> None:
    """A check that has told the mistake by itself keeps its words, and gains the line."""
    findings = [miss.finding for miss in trial.all_misses]
    for finding in findings:
        if finding.mistake == diagnosis.mistake:
            finding.where = diagnosis.where or finding.where
    if all(finding.mistake != diagnosis.mistake for finding in findings) and not all(
        finding.mistake for finding in findings
    ):
        trial.diagnoses.append(diagnosis)
