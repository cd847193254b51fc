"""One submission's code, loaded and callable. A process that dies is replaced, and loaded again."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

import msgspec

from grader.errors import Location, SubmissionError
from grader.intake import Program, Submission
from grader.limits import Limits
from grader.result import Note
from grader.sandbox import channel, values
from grader.sandbox.budget import Budget
from grader.sandbox.faults import LimitError, StudentError, UndefinedError, fault
from grader.sandbox.host import Sandbox
from grader.sandbox.output import HeadAndTail
from grader.sandbox.pictures import MAX_PICTURES, is_small_png
from grader.sandbox.process import Ended, Exceeded, StudentProcess
from grader.sandbox.source import Source
from grader.text import Text, _

Claim = TypeVar("Claim")

MAX_NOTES = 30
SLOW_SECONDS = 0.5


class Statement(msgspec.Struct, array_like=True):
    cell: int | None
    line: int
    names: list[str]
    is_definition: bool


@dataclass(frozen=True)
class Kept:
    """An object in the process that made it."""

    reference: values.Reference
    process: StudentProcess


class Session:
    def __init__(
        self,
        sandbox: Sandbox,
        submission: Submission,
        program: Program,
        limits: Limits,
        imports: list[str],
        seed: int,
    ) -> None:
        self.pictures: list[bytes] = []
        self.output = HeadAndTail()
        self.keeps_output = True  # switched off before the code sees a secret draw
        self._sandbox = sandbox
        self._source = Source(program)
        self._files = {**submission.files, **self._source.modules}
        self._limits = limits
        self._budget = Budget(limits)
        self._imports = [*imports, *self._source.popular_imports()]
        self._seed = seed
        self._process: StudentProcess | None = None
        self._loaded_before = False
        self._statements: list[Statement] = []
        self._failed: dict[int, SubmissionError] = {}
        self._passed_over: set[int] = set()
        self._slow: dict[int, float] = {}
        self._unloadable: SubmissionError | None = None

    @property
    def notes(self) -> list[Note]:
        """Slips in the program's text, and what failed while it loaded."""
        failures = (Note(error.message, error.where) for _i, error in sorted(self._failed.items()))
        return list(islice(chain(self._source.slips(), failures), MAX_NOTES))

    def get(self, name: str, wrap: Callable[[Kept], object]) -> Any:
        try:
            return self.request("get", [name], Text.verbatim(f"`{name}`"), wrap)
        except StudentError as error:
            if error.kinds[:1] != ["NotDefined"]:
                raise
        missing = _("{file} does not define `{name}`.", file=self._source.file, name=name)
        raise self._why_undefined(name) or SubmissionError(missing, Location(self._source.file))

    def request(
        self,
        operation: str,
        arguments: list[Any],
        subject: Text,
        wrap: Callable[[Kept], object],
        seed: int = 0,
    ) -> Any:
        """Run an operation of `inside.server`. `wrap` is given each object that stays behind."""
        process = self.load()
        seconds = self._budget.for_call(subject)
        try:
            return self._ask(process, operation, arguments, subject, seconds, seed, wrap)
        except LimitError:
            self._budget.note_overrun(subject)
            raise

    def definition_of(self, name: str) -> Location | None:
        found = (statement for statement in reversed(self._statements) if name in statement.names)
        return next(map(self._where_is, found), None)

    def restart(self) -> None:
        """Drop the process and all that it has seen. The next request loads a new one."""
        if self._process is not None:
            self._process.close()

    def load(self) -> StudentProcess:
        if self._process is not None and self._process.alive:
            return self._process
        if self._unloadable:
            raise self._unloadable
        self._budget.begin_loading()
        while self._process is None or not self._process.alive:
            self._budget.left()
            self._process = self._sandbox.start(self._files, self._limits, self._imports)
            self._budget.follow(self._process)
            self._prepare(self._process)
            self._run_statements(self._process)
        return self._process

    def _prepare(self, process: StudentProcess) -> None:
        arguments = [self._source.file, self._source.cells, not self._loaded_before]
        subject, seconds = Text.verbatim(self._source.file), self._limits.load_seconds
        if not self._loaded_before:
            self.output.take()
        try:
            listing = self._ask(process, "prepare", arguments, subject, seconds, self._seed)
            self._statements = claimed(listing, list[Statement], subject)
        except SubmissionError as error:
            process.close()
            self._unloadable = error
            raise

    def _run_statements(self, process: StudentProcess) -> None:
        if self._loaded_before and not self._budget.can_spare(sum(self._slow.values())):
            # Training again after every crash would leave no time for the remaining checks.
            self._passed_over.update(self._slow)
        for index, statement in enumerate(self._statements):
            if index not in self._passed_over:
                self._execute(process, index, statement)
            if not process.alive:
                return
        if not self._loaded_before:
            self._loaded_before = True
            subject, seconds = Text.verbatim(self._source.file), self._limits.statement_seconds
            with suppress(SubmissionError):
                drawn = self._ask(process, "pictures", [], subject, seconds)
                pictures = claimed(drawn, list[bytes], subject)[:MAX_PICTURES]
                self.pictures = list(filter(is_small_png, pictures))

    def _execute(self, process: StudentProcess, index: int, statement: Statement) -> None:
        seconds, began = self._limits.statement_seconds, process.seconds
        if not statement.is_definition:
            if self._budget.loading_is_long_over() and not statement.names:
                self._passed_over.add(index)
                return
            seconds = self._budget.for_statement()
        try:
            self._ask(process, "execute", [index], _("This statement"), seconds)
        except SubmissionError as error:
            # A statement that runs too long is at fault itself, wherever it happened to be stopped.
            overran = isinstance(error, LimitError) and not statement.is_definition
            error.where = (None if overran else error.where) or self._where_is(statement)
            if not self._loaded_before:
                self._failed[index] = error
            # An import that was cut short may still have defined what the checks need.
            if not process.alive or overran:
                self._passed_over.add(index)
        took = process.seconds - began
        if took > SLOW_SECONDS and not statement.is_definition and index not in self._passed_over:
            self._slow[index] = took

    def _ask(
        self,
        process: StudentProcess,
        operation: str,
        arguments: list[Any],
        subject: Text,
        seconds: float,
        seed: int = 0,
        wrap: Callable[[Kept], object] = lambda kept: kept,
    ) -> Any:
        def unwrap(value: Any) -> values.Reference:
            kept = value if isinstance(value, Kept) else getattr(value, "_kept", None)
            if not isinstance(kept, Kept):
                raise TypeError(f"{type(value).__name__} cannot be passed to student code")
            if kept.process is not process:
                raise SubmissionError(_("This could not be checked after Python had to restart."))
            return kept.reference

        seconds = min(seconds, self._budget.left())
        encoded = values.encode(arguments, unwrap, arrays=False)
        began = time.thread_time()
        outcome = process.request(operation, encoded, seed, seconds)
        shown = self.keeps_output and (operation == "call" or not self._loaded_before)
        if shown and isinstance(outcome, channel.Returned | channel.Raised):
            self.output.add(outcome.output)
        try:
            if isinstance(outcome, channel.Returned):
                return values.decode(outcome.value, lambda r: wrap(Kept(r, process)), tensors=False)
        except channel.MalformedError:
            process.close()
            outcome = Ended(None)
        finally:
            # A reply can be cheap to send and dear to read.
            self._budget.charge(time.thread_time() - began)
        assert not isinstance(outcome, channel.Returned)
        is_name_error = isinstance(outcome, channel.Raised) and "NameError" in outcome.kinds
        if is_name_error and (cause := self._why_undefined(getattr(outcome, "name", ""))):
            raise cause
        place = outcome.place if isinstance(outcome, channel.Raised | Exceeded) else None
        where = self._source.locate(place) if place else None
        raise fault(outcome, subject, where, self._limits, seconds)

    def _why_undefined(self, name: str) -> SubmissionError | None:
        for index, error in reversed(self._failed.items()):
            if index < len(self._statements) and name in self._statements[index].names:
                return UndefinedError(name, error)
        if (where := self.definition_of(name)) and re.match(r"if\b.*__main__", where.source):
            message = _(
                'It is set only under `if __name__ == "__main__":`, which is not run in grading.'
            )
            return UndefinedError(name, SubmissionError(message, where))
        return None

    def _where_is(self, statement: Statement) -> Location | None:
        return self._source.locate(channel.Place(self._source.file, statement.cell, statement.line))


def claimed(value: object, kind: type[Claim], subject: Text) -> Claim:
    """`value` as `kind`. Whatever comes from the student process may be anything at all."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise fault(Ended(None), subject, None, Limits(), 0) from None
