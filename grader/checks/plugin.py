"""Records what happens when pytest runs a check on a submission."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import astuple, replace

from grader.checks.body_calls import may_be_handed_in, origin
from grader.checks.coerce import show
from grader.checks.course_code import CourseCode
from grader.checks.draws import derive_seed
from grader.checks.forbidden import ForbiddenCalls
from grader.checks.held_out import HeldOut, discreet
from grader.checks.lint import returns_a_value
from grader.checks.references import References
from grader.checks.student import Link, stays_behind
from grader.checks.verdicts import Blocked, CheckFailure, NotRunHere
from grader.course import Assignment, Numbers
from grader.course.rubric import FORBIDDEN_CALL
from grader.errors import CourseError, NotStartedError, SubmissionError
from grader.intake import Submission
from grader.result import Example, Feedback, Finding, require_storable
from grader.sandbox.events import Event
from grader.sandbox.faults import ForbiddenError, LimitError, StudentError
from grader.sandbox.session import Session
from grader.text import Text, _, as_text

_ON_BEHALF_OF_CHECKS = ("_pytest.outcomes", "_pytest.raises")
# How Python says that a handle, or a copy of a tensor, cannot do what the real object could.
_OUT_OF_REACH = re.compile(
    r"'(Handle|Model)'|'(numpy\.\w+|float)' object has no attribute "
    r"'(backward|grad|grad_fn|requires_grad_?|detach|numpy|cpu|to|float|double|item|dim)'"
)
_running: list[Plugin] = []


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
    keyed: bool = False  # it has `draw` as a parameter
    finished: bool = False
    parts: int = 0
    misses: list[Miss] = field(default_factory=list)
    feedback: Feedback = field(default_factory=Feedback)
    calls: Iterator[int] = field(default_factory=count)
    final: Miss | None = None  # what ended the check early
    not_run: Text | None = None  # why not, in a released course
    # What training may learn from, and what not. These are worked out only under watch.
    held_out: list[Callable[[], Event]] = field(default_factory=list)
    allowed: set[str] = field(default_factory=set)  # training mistakes that are none here
    diagnoses: list[Finding] = field(default_factory=list)  # the causes of its misses
    was_diagnosed: bool = False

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

    code: CourseCode
    trial: Trial
    submission: Submission
    numbers: Numbers  # those of the submission's variant
    link: Link | SubmissionError
    references: References

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.held_out = HeldOut()
        self._forbidden = ForbiddenCalls()

    @contextmanager
    def running(self) -> Iterator[None]:
        _running.append(self)
        try:
            yield
        finally:
            _running.pop()

    def receive(self, submission: Submission, code: Session | SubmissionError) -> None:
        self.submission = submission
        self.link = code if isinstance(code, SubmissionError) else Link(code, self.next_seed)
        self.held_out.receive(self.link if isinstance(self.link, Link) else None)
        self._forbidden.receive(code.forbidden if isinstance(code, Session) else [])

    def begin(self, trial: Trial) -> None:
        self.trial = trial
        self.held_out.begin(trial.feedback.figures)
        if isinstance(self.link, Link):
            self.link.last_call = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.register(self.held_out)
        config.pluginmanager.register(self._forbidden)
        config.addinivalue_line("markers", "check(item, guessable): the rubric item of a check")

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        """pytest's own only warns of `return found == wanted`, and passes it."""
        names = pyfuncitem._fixtureinfo.argnames
        if pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}) is not None:
            raise CourseError(returns_a_value())
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        try:
            yield
        except pytest.exit.Exception as error:  # which would end all grading
            raise RuntimeError("A check may not call `pytest.exit`.") from error

    pytest_runtest_setup = pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Record the outcome ourselves; pytest's own report spends milliseconds on a traceback."""
        error = call.excinfo.value if call.excinfo else None
        # A shared fixture is torn down under whichever check is last, so that is no verdict.
        if isinstance(error, NotRunHere):
            self.trial.not_run, self.trial.finished = error.message, True
        elif error and call.when != "teardown" and self.is_verdict(error):
            self.trial.final = self.miss(error)
            self.trial.finished = True
        elif error:
            self._record_crash(item, error)
        elif call.when == "call":
            self.trial.finished = True
        elif call.when == "teardown":
            self.held_out.drop_figures()
            self._require_storable(item)
        if call.when == "call" or (error and call.when == "setup"):
            self._charge_forbidden(item)
        outcome = "failed" if error else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, call.when)  # type: ignore[arg-type]

    def is_verdict(self, error: BaseException) -> bool:
        """Whether this is about the student's work, and not a breakdown of the course's code."""
        if isinstance(error, SubmissionError | Blocked):
            return True
        if type(error) is not pytest.fail.Exception and not isinstance(error, AssertionError):
            return False
        if error.args and isinstance(error.args[0], Text):  # written for the student
            return True
        frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__)]
        modules = [frame.f_globals.get("__name__", "") for frame in frames]
        ours = [at for at, frame in enumerate(frames) if self.code.owns(frame.f_code.co_filename)]
        if not ours or "_pytest.fixtures" in modules:
            return False
        beneath = (name for name in modules[ours[-1] :] if name not in _ON_BEHALF_OF_CHECKS)
        if any(name.partition(".")[0] in ("grader", "_pytest") for name in beneath):
            return False
        in_check_file = Path(frames[ours[-1]].f_code.co_filename).name.startswith("test_")
        return in_check_file or not isinstance(error, AssertionError)

    def _charge_forbidden(self, item: pytest.Item) -> None:
        """The check may have caught the error, and passed or failed for another reason."""
        is_charged = any(miss.finding.mistake == FORBIDDEN_CALL for miss in self.trial.all_misses)
        if not is_charged and (error := self._forbidden.reached_by(item)):
            error.during_call = False  # other calls may have followed it
            self.trial.final = self.miss(error)

    def _record_crash(self, item: pytest.Item, error: BaseException) -> None:
        file, line, _name = item.reportinfo()
        place = self.code.place_of(error) or self.code.place(file, (line or 0) + 1)
        lines = [f"{place.describe()}:\n", *self._explained(error)]
        if isinstance(error, AssertionError):
            lines.append("Outside a check's own file, or in a fixture, judge work with `fail`.\n")
        if isinstance(error, ModuleNotFoundError) and may_be_handed_in(
            error.name or "", self.assignment
        ):
            lines.append("Import student code in the body of an `@inside` function.\n")
        if isinstance(error, TypeError | AttributeError) and _OUT_OF_REACH.search(str(error)):
            lines.append(f"{stays_behind()}\n")
        self.trial.feedback.traceback = "".join(lines)

    def _explained(self, error: BaseException) -> list[str]:
        """The engine's own refusals need no frames, and no error needs those of pytest's run."""
        if isinstance(error, CourseError):
            step = getattr(error.__cause__, "__notes__", [])  # the line of a body that failed
            return [f"{line}\n" for line in (str(error), *step) if line]
        frames = error.__traceback__
        while frames and not self.code.owns(frames.tb_frame.f_code.co_filename):
            frames = frames.tb_next
        return traceback.format_exception(type(error), error, frames or error.__traceback__)

    def _require_storable(self, item: pytest.Item) -> None:
        """A malformed figure or example costs this check, and not the whole result."""
        findings = [miss.finding for miss in self.trial.all_misses]
        try:
            if (feedback := replace(self.trial.feedback, findings=findings)) != Feedback():
                require_storable(feedback)
        except (TypeError, ValueError, LookupError, msgspec.MsgspecError) as error:
            self.trial.feedback = Feedback()
            self._record_crash(item, error)

    def miss(self, error: BaseException) -> Miss:
        if isinstance(error, Blocked):
            return Miss(self.miss(error.cause).finding, blocked_by=error.item)
        if not isinstance(error, SubmissionError):
            return Miss(Finding(_assertion_message(error)))
        unwritten = isinstance(error, StudentError) and "NotImplementedError" in error.kinds
        unstarted = unwritten or isinstance(error, NotStartedError)
        finding = Finding(as_text(error.message), where=error.where, unstarted=unstarted)
        if isinstance(error, ForbiddenError):
            finding.mistake = FORBIDDEN_CALL
        if isinstance(error, CheckFailure):
            example = _in_words(error.example) if error.example else None
            finding = replace(finding, hint=error.hint, example=example, mistake=error.mistake)
            about_call, credit = error.about_last_call, error.credit
        else:
            about_call, credit = error.during_call and not unstarted, 0
            finding.unjudged = not unstarted and not isinstance(error, LimitError | ForbiddenError)
        if about_call and isinstance(self.link, Link) and (call := self.link.last_call):
            if finding.where is None:
                session = self.link.session
                is_own = not call.is_body
                finding.where = session.definition_of(call.function) if is_own else origin(session)
            if isinstance(error, CheckFailure) and error.shows_result and call.describe_result:
                finding.example = Example(found=call.describe_result())
            if (written := call.describe()) != call.function or finding.example:
                finding.example = replace(finding.example or Example(), call=written)
        if self.held_out.were_seen:
            finding = discreet(finding, error)
        return Miss(finding, credit, hit_limit=isinstance(error, LimitError))

    def next_seed(self) -> int:
        return derive_seed(self.trial.key, *self.trial.context, next(self.trial.calls))


def running_plugin() -> Plugin:
    if not _running:
        raise CourseError(_("Call an `@inside` function from a check or from a fixture."))
    return _running[-1]


def _in_words(example: Example) -> Example:
    return Example(*(part if isinstance(part, str) else show(part) for part in astuple(example)))


def _assertion_message(error: BaseException) -> Text:
    message = error.args[0] if error.args else None
    if isinstance(message, Text):
        return message
    return Text(message.strip()) if isinstance(message, str) else _("This does not hold yet.")
