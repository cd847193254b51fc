"""Runs an assignment's checks on as few versions of a program as it takes to find the best.

Guessable checks have sessions of their own, of which nothing is shown. So neither the notes, the
output nor the choice of version can tell a withheld verdict.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from grader.checks.plugin import Trial
from grader.checks.scoring import score_checks
from grader.checks.suite import Check, Suite
from grader.checks.training.reruns import name_mistakes
from grader.course import Rubric
from grader.errors import SubmissionError
from grader.intake import Submission
from grader.result import CheckResult, Note
from grader.sandbox.plan import WHOLE
from grader.sandbox.session import Code, Session

MAX_REPLANS = 3  # for names that the checks turn out to ask for


@dataclass
class Trials:
    """`practice` has an entry for each trial on a secret draw: its practice rerun, if any."""

    graded: dict[str, Trial] = field(default_factory=dict)
    practice: dict[str, Trial | None] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    output: str = ""

    def scored(self, rubric: Rubric, suite: Suite) -> list[tuple[str, CheckResult]]:
        results = score_checks(rubric, suite.checks, self.graded, self.practice)
        return [(check.item, result) for check, result in zip(suite.checks, results, strict=True)]


@dataclass
class _VersionRun:
    session: Session
    trials: Trials
    timed_out: set[str]  # the checks during which time ran out
    is_sound: bool  # nothing was missing, as far as can be told without a secret draw


def run_checks(
    suite: Suite,
    submission: Submission,
    code: Code | SubmissionError,
    key: bytes,
    practice_key: bytes,
    is_secret: bool,
    on_check: Callable[[Check], object],
) -> Trials:
    # Keyed checks run last, so that all that the code says before them is safe to show.
    order = sorted(suite.checks, key=lambda check: check.keyed)
    shown, withheld = (
        _CheckGroup(
            suite,
            submission,
            [c for c in order if bool(c.guessable) is kind],
            key,
            practice_key,
            is_secret,
            on_check,
        ).grade(code)
        for kind in (False, True)
    )
    shown.graded |= withheld.graded
    shown.practice |= withheld.practice
    return shown


@dataclass
class _CheckGroup:
    """Checks that are graded together, on one version of the program."""

    suite: Suite
    submission: Submission
    checks: list[Check]
    key: bytes
    practice_key: bytes
    is_secret: bool
    on_check: Callable[[Check], object]
    endless: frozenset[int] = frozenset()  # statements that a second run could not finish either
    hopeless: set[tuple[object, ...]] = field(default_factory=set)  # the same of checks, by `_case`

    def grade(self, code: Code | SubmissionError) -> Trials:
        session: Session | SubmissionError
        if isinstance(code, SubmissionError):
            session = code
            trials = Trials(dict(self._each(code, self.checks, self.key)))
        else:
            best = self._best(code)
            trials, used = best.trials, best.session
            session = Session(used.code, used.version, used.budget.is_roomy, self.endless)
        secret = [check for check in self.checks if self.is_secret and check.keyed]
        trials.practice = dict.fromkeys(check.name for check in secret)
        reruns = [check for check in secret if trials.graded[check.name].has_something_to_show]
        try:
            trials.practice.update(self._each(session, reruns, self.practice_key))
        finally:
            if isinstance(session, Session):
                session.close()
        if isinstance(session, Session):
            shown = {
                name: [trial, *filter(None, [trials.practice.get(name)])]
                for name, trial in trials.graded.items()
            }
            name_mistakes(self.suite, session, shown, self.practice_key)
        return trials

    def _best(self, code: Code) -> _VersionRun:
        best = latest = self._confirmed(code, 0)
        for _replan in range(MAX_REPLANS):
            if not (self._lost(best) and latest.session.unforeseen):
                break
            code = replace(code, graded_names=code.graded_names | latest.session.unforeseen)
            latest = self._confirmed(code, 0)
            best = max(latest, best, key=self._points)
        plan = latest.session.plan
        versions = list(range(1, plan.versions))
        if plan.whole_may_differ or latest.session.may_lack_something or latest.session.unforeseen:
            versions.append(WHOLE)
        for version in versions:
            if self._lost(best):
                other = self._confirmed(code, version)
                best = max(best, other, key=self._rank)
        return best

    def _confirmed(self, code: Code, version: int) -> _VersionRun:
        """What was lost to a time limit is run once more, with more time."""
        run = self._run(Session(code, version, endless=self.endless), self.checks)
        stalled = run.session.overran - self.endless
        trials = run.trials.graded
        doubted = [
            check
            for check in self._lost(run)
            if stalled
            or check.name in run.timed_out
            or (run.timed_out and _was_cut(trials[check.name]))
        ]
        doubted = [check for check in doubted if _case(check, run.session) not in self.hopeless]
        if not doubted:
            self.endless |= stalled  # nothing hangs on them, so they are not waited for again
            return run
        again = self._run(Session(code, version, True, self.endless), doubted)
        self.endless |= again.session.overran
        self.hopeless |= {_case(c, again.session) for c in doubted if c.name in again.timed_out}
        for name, trial in again.trials.graded.items():
            if _credit(trial) > _credit(trials[name]) or not _was_cut(trial):
                trials[name] = trial
                again.session.unforeseen |= run.session.unforeseen
                run.session = again.session
            for miss in trials[name].all_misses:
                miss.hit_limit |= bool(again.session.overran) and not miss.finding.unstarted
        if stalled and not again.session.overran:
            run.trials.notes = again.trials.notes
        return run

    def _run(self, session: Session, checks: list[Check]) -> _VersionRun:
        run = _VersionRun(session, Trials(), set(), is_sound=True)
        with closing(session):
            if any(check.runs_code for check in checks):
                with suppress(SubmissionError):  # each check that needs the code will say why
                    session.load()
                run.trials.notes = session.notes
            running = self._each(session, checks, self.key)
            for check in checks:
                session.keeps_output = not (self.is_secret and check.keyed)
                overruns = session.budget.overruns
                run.trials.graded.update([next(running)])
                if session.budget.overruns > overruns:
                    run.timed_out.add(check.name)
                if session.keeps_output:
                    run.is_sound = not session.may_lack_something
        run.trials.output = session.output.take()
        return run

    def _each(
        self, session: Session | SubmissionError, checks: list[Check], key: bytes
    ) -> Iterator[tuple[str, Trial]]:
        self.suite.plugin.receive(self.submission, session)
        running = self.suite.run(checks, [key if c.keyed else self.practice_key for c in checks])
        for check in checks:
            self.on_check(check)
            yield check.name, next(running)

    def _lost(self, run: _VersionRun) -> list[Check]:
        return [c for c in self.checks if c.runs_code and _credit(run.trials.graded[c.name]) < 1]

    def _rank(self, run: _VersionRun) -> tuple[float, bool, bool]:
        """Of two that score the same, show the one that is more like what the student ran."""
        return self._points(run), run.is_sound, not run.session.plan.may_be_unfinished

    def _points(self, run: _VersionRun) -> float:
        return round(sum(c.points * _credit(run.trials.graded[c.name]) for c in self.checks), 6)


def _case(check: Check, session: Session) -> tuple[object, ...]:
    """Versions with the same definitions have the same endless loop."""
    return check.name, *map(session.definition_of, sorted(session.code.graded_names))


def _credit(trial: Trial) -> float:
    return trial.credit if trial.finished and not trial.feedback.traceback else 0


def _was_cut(trial: Trial) -> bool:
    """A shared fixture that hit a limit fails, or blocks, every check that uses it."""
    return any(miss.hit_limit or miss.blocked_by for miss in trial.all_misses)
