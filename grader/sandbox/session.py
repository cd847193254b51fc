"""One submission's code, loaded and callable. A process that dies is replaced, and loaded again."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, TypeVar

import msgspec

from grader.errors import Location, SubmissionError
from grader.intake import Program, Submission
from grader.limits import Limits
from grader.result import Note
from grader.sandbox import channel, values
from grader.sandbox.faults import LimitError, StudentError, fault
from grader.sandbox.host import Sandbox
from grader.sandbox.output import HeadAndTail
from grader.sandbox.process import Ended, Exceeded, StudentProcess
from grader.text import Text, _

Claim = TypeVar("Claim")

SHORT_SECONDS = 0.2  # for a statement, once loading has used its time
RESTART_SECONDS = 0.25  # charged for each new process, so that crashing cannot go on for ever
MAX_NOTES = 30
PNG = b"\x89PNG\r\n\x1a\n"

# Slow imports that the template makes on a student's behalf, when their code has this pattern.
_POPULAR = {
    "numpy.random": re.compile(r"\b(import|from)\s[^\n#]*\b(numpy|torch)\b"),
    "torch": re.compile(r"^[^\n#]*\b(import|from)\s+(\w+( as \w+)?,\s*)*torch\b", re.MULTILINE),
    "torch._dynamo": re.compile(r"\btorch\.optim\b|\bfrom torch import [^\n]*\boptim\b"),
    "matplotlib.pyplot": re.compile(r"\b(import|from)\s[^\n#]*\b(matplotlib|pylab|seaborn)\b"),
}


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
        folder = PurePosixPath(program.file).parent
        self._modules = {str(folder / name): code for name, code in program.modules.items()}
        self._files = {**submission.files, **self._modules}
        self._program = program
        self._limits = limits
        self._imports = [*imports, *popular_imports(program)]
        self._seed = seed
        self._process: StudentProcess | None = None
        self._loaded_before = False
        self._past_seconds = 0.0
        self._statements: list[Statement] = []
        self._failed: dict[int, SubmissionError] = {}
        self._passed_over: set[int] = set()
        self._overruns: Counter[Text] = Counter()

    @property
    def notes(self) -> list[Note]:
        """What failed while the program loaded."""
        errors = list(self._failed.values())[:MAX_NOTES]
        return [Note(error.message, error.where) for error in errors]

    def get(self, name: str, wrap: Callable[[Kept], object]) -> Any:
        try:
            return self.request("get", [name], Text.verbatim(f"`{name}`"), wrap)
        except StudentError as error:
            if error.kinds[:1] != ["NotDefined"]:
                raise
        missing = _("{file} does not define `{name}`.", file=self._program.file, name=name)
        raise self._why_undefined(name) or SubmissionError(missing, Location(self._program.file))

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
        # What has run out of time once gets less of it from then on.
        share = max(0.25 ** self._overruns[subject], 0.1)
        try:
            seconds = self._limits.call_seconds * share
            return self._ask(process, operation, arguments, subject, seconds, seed, wrap)
        except LimitError:
            self._overruns[subject] += 1
            raise

    def definition_of(self, name: str) -> Location | None:
        found = (statement for statement in reversed(self._statements) if name in statement.names)
        return next(map(self._where_is, found), None)

    def restart(self) -> None:
        """Drop the process and all that it has seen. The next request loads a new one."""
        if self._process is not None:
            self._past_seconds += self._process.seconds + RESTART_SECONDS
            self._process.close()
            self._process = None

    def load(self) -> StudentProcess:
        while self._process is None or not self._process.alive:
            self.restart()
            self._seconds_left()
            self._process = self._sandbox.start(self._files, self._limits, self._imports)
            self._run_program(self._process)
        return self._process

    def _run_program(self, process: StudentProcess) -> None:
        cells = [(cell.number, cell.code) for cell in self._program.cells]
        arguments = [self._program.file, cells, not self._loaded_before]
        subject, limits = Text.verbatim(self._program.file), self._limits
        if not self._loaded_before:
            self.output.take()
        listing = self._ask(process, "prepare", arguments, subject, limits.load_seconds, self._seed)
        self._statements = claimed(listing, list[Statement], subject)
        for index, statement in enumerate(self._statements):
            if index not in self._passed_over:
                self._execute(process, index, statement)
            if not process.alive:
                return
        if not self._loaded_before:
            self._loaded_before = True
            try:
                pictures = self._ask(process, "pictures", [], subject, limits.statement_seconds)
                pictures = claimed(pictures, list[bytes], subject)
            except SubmissionError:
                return
            self.pictures = [picture for picture in pictures[:8] if picture.startswith(PNG)]

    def _execute(self, process: StudentProcess, index: int, statement: Statement) -> None:
        limits, where = self._limits, self._where_is(statement)
        seconds = limits.statement_seconds
        if not statement.is_definition:
            left = limits.load_seconds - self._past_loading(process)
            if left < -limits.load_seconds / 2 and not statement.names:
                self._passed_over.add(index)
                return
            seconds = min(seconds, max(left, SHORT_SECONDS))
        try:
            self._ask(process, "execute", [index], _("This statement"), seconds)
        except SubmissionError as error:
            error.where = error.where or where
            if not self._loaded_before:
                self._failed[index] = error
            if isinstance(error, LimitError) or not process.alive:
                self._passed_over.add(index)

    def _past_loading(self, process: StudentProcess) -> float:
        # Until one load has finished, every earlier process was spent on loading too.
        return process.seconds + (0 if self._loaded_before else self._past_seconds)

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

        seconds = min(seconds, self._seconds_left())
        encoded = values.encode(arguments, unwrap, arrays=False)
        outcome = process.request(operation, encoded, seed, seconds)
        if self.keeps_output and isinstance(outcome, channel.Returned | channel.Raised):
            if operation == "call" or not self._loaded_before:
                self.output.add(outcome.output)
        if isinstance(outcome, channel.Returned):
            try:
                return values.decode(outcome.value, lambda r: wrap(Kept(r, process)), tensors=False)
            except channel.MalformedError:
                outcome = Ended(None)
        place = outcome.place if isinstance(outcome, channel.Raised | Exceeded) else None
        if isinstance(outcome, channel.Raised) and "NameError" in outcome.kinds:
            if cause := self._why_undefined(outcome.name):
                raise cause
        raise fault(outcome, subject, place and self._locate(place), self._limits, seconds)

    def _seconds_left(self) -> float:
        used = self._past_seconds + (self._process.seconds if self._process else 0)
        if used >= self._limits.total_seconds:
            message = _(
                "This was not run: your code had already used its {seconds} s in all.",
                seconds=f"{self._limits.total_seconds:g}",
            )
            raise LimitError(message)
        return self._limits.total_seconds - used

    def _why_undefined(self, name: str) -> SubmissionError | None:
        for index, error in reversed(self._failed.items()):
            if index < len(self._statements) and name in self._statements[index].names:
                cause = error if isinstance(error, _UndefinedError) else None
                return _UndefinedError(name, cause.cause if cause else error)
        return None

    def _where_is(self, statement: Statement) -> Location | None:
        return self._locate(channel.Place(self._program.file, statement.cell, statement.line))

    def _locate(self, place: channel.Place) -> Location | None:
        """The source line comes from our own copy, and a place that is not in it is dropped."""
        if place.file == self._program.file:
            found = (cell.original for cell in self._program.cells if cell.number == place.cell)
            code = next(found, "")
        else:
            code = self._modules.get(place.file, b"").decode(errors="replace")
        lines = code.split("\n") if code else []
        if not 1 <= place.line <= len(lines):
            return None
        return Location(place.file, place.line, place.cell, lines[place.line - 1].strip()[:200])


class _UndefinedError(SubmissionError):
    """A name is missing because its statement failed. `cause` is the first failure in the chain."""

    def __init__(self, name: str, cause: SubmissionError) -> None:
        message = _("`{name}` could not be defined. {cause}", name=name[:80], cause=cause.message)
        super().__init__(message, cause.where)
        self.cause = cause


def popular_imports(program: Program) -> list[str]:
    sources = [cell.code for cell in program.cells]
    sources += [module.decode(errors="replace") for module in program.modules.values()]
    lines = (line[:300] for source in sources for line in source.split("\n"))
    code = "\n".join(line for line in lines if "import" in line or "optim" in line)
    return [name for name, pattern in _POPULAR.items() if pattern.search(code)]


def claimed(value: object, kind: type[Claim], subject: Text) -> Claim:
    """`value` as `kind`. Whatever comes from the student process may be anything at all."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise fault(Ended(None), subject, None, Limits(), 0) from None
