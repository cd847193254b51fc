"""One version of a submission's code, loaded and callable. A process that dies is replaced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

import msgspec

from grader.course.given import Given
from grader.errors import CourseError, Location, SubmissionError
from grader.intake import Program, Submission
from grader.intake.contents import LazyFiles
from grader.intake.given_copies import uncovered
from grader.limits import Limits
from grader.result import Note
from grader.sandbox.budget import RESTART_SECONDS, Budget
from grader.sandbox.channel import Place
from grader.sandbox.exchange import Exchange, Kept, claimed
from grader.sandbox.faults import ForbiddenError, LimitError, StudentError, TimeLimitError
from grader.sandbox.host import Sandbox
from grader.sandbox.loading import Loading
from grader.sandbox.output import HeadAndTail
from grader.sandbox.plan import ON_DEMAND, WHOLE, Plan
from grader.sandbox.source import Source
from grader.sandbox.tracing import Watch
from grader.text import Text, _

MAX_NOTES = 30

# What code raises when something that it counts on was never set up.
_SIGNS_OF_A_GAP = {"NameError", "AttributeError", "LookupError", "OSError", "ImportError"}


@dataclass(frozen=True)
class Code:
    """What all sessions of one submission share. With no `program`, no main file is loaded."""

    sandbox: Sandbox
    submission: Submission
    program: Program | None
    graded_names: frozenset[str]
    limits: Limits
    imports: list[str]
    seed: int
    given: Given = field(default_factory=Given)
    forbid: Sequence[str] = ()

    @cached_property
    def files(self) -> LazyFiles:
        """What each process finds in its folder, beside the given data."""
        own = {**self.submission.contents, **self.source.modules}
        kept = {name: own[name] for name in uncovered(own, self.given.paths)}
        return LazyFiles({**kept, **self.given.modules})

    @cached_property
    def plans(self) -> dict[int, Plan]:
        """Those made so far, by version."""
        return {} if self.source.cells else {0: Plan(), WHOLE: Plan()}

    @cached_property
    def popular_imports(self) -> list[str]:
        return self.source.popular_imports(self.given.modules.values())

    @cached_property
    def source(self) -> Source:
        return Source(self.program or Program("solution.py"))


class Session:
    """`version` is one of a plan's `versions`, or `WHOLE`. Each session has the limits afresh."""

    def __init__(
        self,
        code: Code,
        version: int = 0,
        is_roomy: bool = False,
        endless: frozenset[int] = frozenset(),
    ) -> None:
        self.code, self.version = code, version
        self.budget = Budget(code.limits, is_roomy)
        self.output = HeadAndTail()
        self.keeps_output = True  # switched off before the code sees a secret draw
        self.has_held_out = False  # whether this process has seen held-out inputs
        self.unforeseen: set[str] = set()  # asked for, though not among the graded names
        self.forbidden: list[ForbiddenError] = []  # all that were raised, whoever caught them
        self.watch: Watch | None = None  # set before it loads, to record what torch does
        self._source = code.source
        self._files = code.files
        self._popular = code.popular_imports
        # With no main file, there is no plan to tell which of the slow ones are needed.
        unsure = ON_DEMAND if self._source.cells else ()
        self._imports = [*code.imports, *(name for name in self._popular if name not in unsure)]
        self._imports += [name.rpartition(".")[0] for name in code.forbid if "." in name]
        self._load_seconds = 0.0
        self._endless = endless
        self._exchange: Exchange | None = None
        self._follow(code.plans.get(version, Plan()))
        self._unloadable: SubmissionError | None = None
        self._met_a_gap = False

    @property
    def plan(self) -> Plan:
        return self._loading.plan

    @property
    def uses_torch(self) -> bool:
        return any(name.partition(".")[0] == "torch" for name in self._imports)

    def again(self, is_roomy: bool, code: Code | None = None) -> Session:
        """The same version in a new process, which does not wait for what was too slow here."""
        return Session(code or self.code, self.version, is_roomy, self._endless | self.overran)

    @property
    def overran(self) -> frozenset[int]:
        """The statements that graded code needs, and that were stopped for time."""
        return frozenset(self._loading.overran)

    @property
    def may_lack_something(self) -> bool:
        """Whether the code failed as it would if the plan had left out too much."""
        return not self.plan.is_whole and (self._met_a_gap or self._loading.needed_step_failed)

    @property
    def notes(self) -> list[Note]:
        """Slips in the program's text, and what came up while it loaded."""
        return list(islice(chain(self._source.slips(), self._loading.notes()), MAX_NOTES))

    def get(self, name: str, wrap: Callable[[Kept], object]) -> Any:
        if name not in self.code.graded_names:
            self.unforeseen.add(name)
        try:
            return self.request("get", [name], Text.verbatim(f"`{name}`"), wrap)
        except StudentError as error:
            if error.kinds[:1] != ["NotDefined"]:
                raise
        raise self.undefined(name)

    def undefined(self, name: str) -> SubmissionError:
        file = self._source.file
        missing = _("{file} does not define `{name}`.", file=file, name=name)
        return self._why_undefined(name) or SubmissionError(missing, Location(file))

    def request(
        self,
        operation: str,
        arguments: list[Any],
        subject: Text,
        wrap: Callable[[Kept], object],
        seed: int = 0,
    ) -> Any:
        """Run an operation of `inside.server`. `wrap` is given each object that stays behind."""
        exchange = self.load()
        seconds = self.budget.for_call(subject)
        try:
            return exchange.ask(operation, arguments, subject, seconds, seed, wrap)
        except ForbiddenError as error:
            self.forbidden.append(error)
            raise
        except LimitError as error:
            self.budget.note_stopped(subject)
            self.budget.overruns += isinstance(error, TimeLimitError)
            raise
        except StudentError as error:
            self._met_a_gap |= not _SIGNS_OF_A_GAP.isdisjoint(error.kinds)
            if exchange.missing and (cause := self._why_undefined(exchange.missing)):
                raise cause from None
            raise
        finally:
            if self.keeps_output and not self.has_held_out and operation in ("call", "run"):
                self.output.add(exchange.printed)

    def definition_of(self, name: str) -> Location | None:
        return self._loading.definition_of(name)

    def locate(self, place: Place | None) -> Location | None:
        return self._source.locate(place) if place else None

    @property
    def is_running(self) -> bool:
        return self._exchange is not None and self._exchange.process.alive

    def forget_held_out(self) -> None:
        """Drop a process that could tell of them later. Loading again is not the code's doing."""
        if self.has_held_out and self.is_running:
            self.close()
            self.budget.charge(-self._load_seconds - RESTART_SECONDS)
        self.has_held_out = False

    def close(self) -> None:
        """Drop the process and all that it has seen. Another request would load a new one."""
        if self._exchange is not None:
            self._exchange.process.close()

    def load(self) -> Exchange:
        while self._exchange is None or not self._exchange.process.alive:
            if self._unloadable:
                raise self._unloadable
            self.budget.left()
            process = self.code.sandbox.start(
                self._files, self.code.limits, self._imports, self.code.given.data
            )
            self._exchange = Exchange(process, self._files, self._source, self.budget)
            self._prepare(self._exchange)
            if not self._loading.is_done:
                self.output.take()
            if process.alive:
                self._loading.run(self._exchange, self.output.add)
                self._load_seconds = process.seconds
        return self._exchange

    def _prepare(self, exchange: Exchange) -> None:
        subject, seconds = Text.verbatim(self._source.file), self.budget.limits.total_seconds
        try:
            if self.code.forbid:
                self._forbid(exchange, subject, seconds)
            program = [self._source.file, self._source.cells, list(self.code.given.modules)]
            exchange.ask("prepare", program, subject, seconds, self.code.seed)
            if self.watch:
                exchange.ask("watch", [*self.watch], subject, seconds)
            if self.version in self.code.plans:
                return
            wanted = [sorted(self.code.graded_names), self.version]
            plan = claimed(exchange.ask("plan", wanted, subject, seconds), bytes, subject)
        except SubmissionError as error:
            self.close()
            self._unloadable = error
            raise
        self.code.plans[self.version] = msgspec.json.decode(plan, type=Plan)
        if self._follow(self.code.plans[self.version]):
            self.close()  # the template imports them once, for every later student too

    def _forbid(self, exchange: Exchange, subject: Text, seconds: float) -> None:
        """None of the student's code has run yet, so the answer can be believed."""
        if refused := exchange.ask("forbid", [list(self.code.forbid)], subject, seconds):
            self.close()
            message = _(
                "The rubric forbids `{name}`, which is no installed module, function or class "
                "that can be watched. Write its full name, such as `torch.nn.Linear`.",
                name=refused[0],
            )
            raise CourseError(message)

    def _follow(self, plan: Plan) -> list[str]:
        """Returns the slow imports that this adds."""
        self._loading = Loading(plan, self._source, self.budget, self._endless)
        slow = [name for name in self._popular if name in plan.to_preload]
        self._imports += slow
        return slow

    def _why_undefined(self, name: str) -> SubmissionError | None:
        if cause := self._loading.why_undefined(name):
            return cause
        if where := self._source.text_cell_defining(name):
            message = _(
                "`{name}` is in a text cell, which is not run. Make it a code cell.", name=name[:80]
            )
            return SubmissionError(message, where)
        self._met_a_gap = True
        return None
