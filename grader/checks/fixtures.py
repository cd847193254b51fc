"""The fixtures that checks ask for, and the record that one run of a check leaves."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import pytest
from msgspec.structs import replace

from grader.checks.draws import Draw, derive_seed
from grader.checks.student import Link, Student
from grader.checks.verdicts import Blocked, CheckFailure
from grader.errors import SubmissionError
from grader.figures import Figure
from grader.intake import Answer, Submission, read_answers, read_table, read_text
from grader.result import Example, Feedback, Finding
from grader.sandbox.faults import LimitError
from grader.sandbox.session import Session
from grader.text import Text, _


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


class Files:
    """The submission's files as they were handed in, whatever its code does to its own copy."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission

    def answers(self, name: str = "answers.yaml") -> Answer:
        return read_answers(self._submission, name)

    def table(self, name: str, columns: Sequence[str]) -> list[Answer]:
        """One answer per row of a CSV file: `row["seed"].integer()`."""
        return read_table(self._submission, name, columns)

    def text(self, name: str) -> str:
        return read_text(self._submission, name)


class Report:
    """Adds evidence to the student's report, whether or not the check passes."""

    def __init__(self, feedback: Feedback) -> None:
        self._feedback = feedback

    def figure(self, figure: Figure) -> None:
        self._feedback.figures.append(figure)

    def note(self, message: Text) -> None:
        self._feedback.notes.append(message)


class Part:
    """Each `with part():` block is an equal share of the check, and fails on its own."""

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    @contextmanager
    def __call__(self) -> Iterator[None]:
        self._bench.trial.parts += 1
        try:
            yield
        except (SubmissionError, Blocked, AssertionError) as error:
            self._bench.trial.misses.append(self._bench.miss(error))


class Bench:
    """A pytest plugin that holds the submission being graded and the trial under way.

    Session scope lasts for one submission, so authors can share slow work between checks.
    """

    trial: Trial
    _submission: Submission
    _link: Link | SubmissionError

    def receive(self, submission: Submission, code: Session | SubmissionError) -> None:
        self._submission = submission
        self._link = Link(code, self._next_seed) if isinstance(code, Session) else code

    def begin(self, trial: Trial) -> None:
        self.trial = trial
        if isinstance(self._link, Link):
            self._link.last_call = None

    @pytest.fixture(scope="session")
    def student(self) -> Student:
        if isinstance(self._link, SubmissionError):
            raise self._link
        return Student(self._link)

    @pytest.fixture(scope="session")
    def files(self) -> Files:
        return Files(self._submission)

    @pytest.fixture(scope="session")
    def answers(self) -> Answer:
        return read_answers(self._submission)

    @pytest.fixture
    def draw(self) -> Draw:
        return Draw(derive_seed(self.trial.key, *self.trial.context))

    @pytest.fixture
    def part(self) -> Part:
        return Part(self)

    @pytest.fixture
    def report(self) -> Report:
        return Report(self.trial.feedback)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Record the outcome ourselves; pytest's own report spends milliseconds on a traceback."""
        error = call.excinfo.value if call.excinfo else None
        if isinstance(error, SubmissionError | Blocked | AssertionError | pytest.fail.Exception):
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
        finding = Finding(error.message, where=error.where)
        if isinstance(error, CheckFailure):
            finding = replace(
                finding, hint=error.hint, example=error.example, mistake=error.mistake
            )
            about_call, credit = error.about_last_call, error.credit
        else:
            about_call, credit = error.during_call, 0
        if about_call and isinstance(self._link, Link) and (call := self._link.last_call):
            finding.where = finding.where or self._link.session.definition_of(call.function)
            if (written := call.describe()) != call.function or finding.example:
                finding.example = replace(finding.example or Example(), call=written)
        return Miss(finding, credit, hit_limit=isinstance(error, LimitError))

    def _next_seed(self) -> int:
        return derive_seed(self.trial.key, *self.trial.context, next(self.trial.calls))


def _assertion_message(error: BaseException) -> Text:
    message = error.args[0] if error.args else None
    if isinstance(message, Text):
        return message
    return Text(message.strip()) if isinstance(message, str) else _("This does not hold yet.")
