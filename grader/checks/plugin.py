"""Records what happens when pytest runs a check on a submission."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

import pytest
from msgspec.structs import replace

from grader.checks.draws import derive_seed
from grader.checks.student import Link
from grader.checks.verdicts import Blocked, CheckFailure
from grader.errors import NotStartedError, SubmissionError
from grader.intake import Submission
from grader.result import Example, Feedback, Finding
from grader.sandbox.faults import LimitError, StudentError
from grader.sandbox.session import Session
from grader.text import Text, _

FAILURES = (SubmissionError, Blocked, AssertionError, pytest.fail.Exception)


@dataclass
class Miss:
    """A check, or a part of one, that did not pass."""

    finding: Finding
    credit: float = 0
    hit_limit: bool = False
    blocked_by: str | None = None


@dataclass
class Trial:
    """One run of one check."""

    key: bytes
    context: tuple[str, str]  # the assignment and the check
    finished: bool = False
    parts: int = 0
    misses: list[Miss] = field(default_factory=list)
    feedback: Feedback = field(default_factory=Feedback)
    calls: Iterator[int] = field(default_factory=count)
    final: Miss | None = None  # what ended the check early

    @property
    def all_misses(self) -> list[Miss]:
        return [*self.misses, *filter(None, [self.final])]

    @property
    def has_something_to_show(self) -> bool:
        return bool(self.all_misses or self.feedback.figures)

    @property
    def credit(self) -> float:
        """Parts share the check equally. A failure outside them decides all of it."""
        if self.final:
            return self.final.credit
        return 1 - sum(1 - miss.credit for miss in self.misses) / max(self.parts, 1)


class Plugin:
    """A pytest plugin that holds the submission being graded and the trial under way."""

    trial: Trial
    submission: Submission
    link: Link | SubmissionError

    def receive(self, submission: Submission, code: Session | SubmissionError) -> None:
        self.submission = submission
        self.link = Link(code, self._next_seed) if isinstance(code, Session) else code

    def begin(self, trial: Trial) -> None:
        self.trial = trial
        if isinstance(self.link, Link):
            self.link.last_call = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[PLUGIN] = self
        config.addinivalue_line("markers", "check(item, guessable): the rubric item of a check")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Record the outcome ourselves; pytest's own report spends milliseconds on a traceback."""
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, FAILURES) and not isinstance(error, pytest.xfail.Exception):
            self.trial.final = self.miss(error)
            self.trial.finished = True
        elif error is not None:
            self.trial.feedback.traceback = "".join(traceback.format_exception(error))
        elif call.when == "call":
            self.trial.finished = True
        outcome = "failed" if error else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    def miss(self, error: BaseException) -> Miss:
        if isinstance(error, Blocked):
            return Miss(self.miss(error.cause).finding, blocked_by=error.item)
        if not isinstance(error, SubmissionError):
            return Miss(Finding(_assertion_message(error)))
        unwritten = isinstance(error, StudentError) and "NotImplementedError" in error.kinds
        unstarted = unwritten or isinstance(error, NotStartedError)
        finding = Finding(error.message, where=error.where, unstarted=unstarted)
        if isinstance(error, CheckFailure):
            finding = replace(
                finding, hint=error.hint, example=error.example, mistake=error.mistake
            )
            about_call, credit = error.about_last_call, error.credit
        else:
            about_call, credit = error.during_call and not unstarted, 0
        if about_call and isinstance(self.link, Link) and (call := self.link.last_call):
            finding.where = finding.where or self.link.session.definition_of(call.function)
            if (written := call.describe()) != call.function or finding.example:
                finding.example = replace(finding.example or Example(), call=written)
        return Miss(finding, credit, hit_limit=isinstance(error, LimitError))

    def _next_seed(self) -> int:
        return derive_seed(self.trial.key, *self.trial.context, next(self.trial.calls))


PLUGIN = pytest.StashKey[Plugin]()


def _assertion_message(error: BaseException) -> Text:
    message = error.args[0] if error.args else None
    if isinstance(message, Text):
        return message
    return Text(message.strip()) if isinstance(message, str) else _("This does not hold yet.")
