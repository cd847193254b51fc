"""Follows a plan one step at a time, and remembers what failed and what took too long."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from grader.errors import Location, SubmissionError
from grader.result import Note
from grader.sandbox.budget import Budget
from grader.sandbox.channel import Place
from grader.sandbox.exchange import Exchange
from grader.sandbox.faults import LimitError, TimeLimitError, UndefinedError
from grader.sandbox.plan import LoadStep, Plan
from grader.sandbox.source import Source
from grader.text import _

SLOW_SECONDS = 0.5


class Loading:
    """`endless` has the statements that have had the submission's whole time in an earlier run."""

    def __init__(self, plan: Plan, source: Source, budget: Budget, endless: frozenset[int]) -> None:
        self.plan = plan
        self.is_done = False  # once, at least
        self.overran: set[int] = set()  # statements that graded code needs, stopped for time
        self._source = source
        self._budget = budget
        self._endless = endless
        self._definitions = {name: step for step in plan.steps for name in step.names}
        self._failed: dict[int, SubmissionError] = {}
        self._causes: dict[str, SubmissionError] = {}  # why each name's statement failed
        self._passed_over: set[int] = set()
        self._slow: dict[int, float] = {}
        self.needed_step_failed = False

    def run(self, exchange: Exchange, on_output: Callable[[str], object]) -> None:
        """Returns early if the process dies. Another run passes over the step that killed it."""
        self._budget.begin_loading()
        if self.is_done and not self._budget.can_spare(sum(self._slow.values())):
            # Training again after every crash would leave no time for the remaining checks.
            self._passed_over.update(self._slow)
        for index, step in enumerate(self.plan.steps):
            if index not in self._passed_over:
                self._execute(exchange, index, step)
                if not self.is_done:
                    on_output(exchange.printed)
            if not exchange.process.alive:
                return
        self.is_done = True

    def notes(self) -> Iterator[Note]:
        """A failure that only follows from another is not told again."""
        for _index, error in sorted(self._failed.items()):
            if not isinstance(error, UndefinedError):
                yield Note(error.message, error.where)
        if step := self.plan.too_early:
            message = _(
                "This uses `{name}`, which is defined only further down, so it was run after "
                "that. Put your code in an order that runs from top to bottom.",
                name=", ".join(step.names)[:80],
            )
            yield Note(message, self._where_is(step))
        for step in self.plan.later_changes:
            message = _(
                "This changes `{name}` after your graded code was complete. Your code was graded "
                "as it stood before the change, so figures that you made after it may differ.",
                name="`, `".join(step.names[:5])[:200],
            )
            yield Note(message, self._where_is(step))

    def definition_of(self, name: str) -> Location | None:
        return self._where_is(self._definitions[name]) if name in self._definitions else None

    def why_undefined(self, name: str) -> SubmissionError | None:
        return UndefinedError(name, self._causes[name]) if name in self._causes else None

    def _execute(self, exchange: Exchange, index: int, step: LoadStep) -> None:
        budget, process = self._budget, exchange.process
        has_whole_time, began = self._has_whole_time(step), process.seconds
        seconds = budget.left() if has_whole_time else budget.for_experiment()
        if step.kind == "definition" and not has_whole_time:
            seconds = budget.limits.statement_seconds
        try:
            exchange.ask("execute", [step.statements], _("This statement"), seconds)
        except SubmissionError as error:
            self._record(index, step, self.why_undefined(exchange.missing) or error)
            if isinstance(error, TimeLimitError) and step.kind != "experiment":
                self.overran.update(step.statements)
                if has_whole_time:
                    budget.charge(
                        began - process.seconds
                    )  # the checks that do without it still run
            # An import that was cut short may still have defined what the checks need.
            if not process.alive or (isinstance(error, LimitError) and step.kind != "definition"):
                self._passed_over.add(index)
        took = process.seconds - began
        if step.kind != "definition" and not has_whole_time:
            budget.note_experiment(took)
        if step.kind == "experiment" and took > SLOW_SECONDS and index not in self._passed_over:
            self._slow[index] = took

    def _has_whole_time(self, step: LoadStep) -> bool:
        """Only until one has used it all, so that endless loops do not add up."""
        if self.overran or not self._endless.isdisjoint(step.statements):
            return False
        # An import may run a module's experiments, so at first it is not waited for.
        return step.kind == "needed" or (step.kind == "definition" and self._budget.is_roomy)

    def _record(self, index: int, step: LoadStep, error: SubmissionError) -> None:
        # A statement that runs too long is at fault itself, wherever it happened to be stopped.
        overran = isinstance(error, LimitError) and step.kind != "definition"
        error.where = (None if overran else error.where) or self._where_is(step)
        if not self.is_done:
            self._failed[index] = error
            self._causes.update(dict.fromkeys(step.names, error))
            self.needed_step_failed |= step.kind == "needed" and not overran

    def _where_is(self, step: LoadStep) -> Location | None:
        return self._source.locate(Place(self._source.file, step.cell, step.line))
