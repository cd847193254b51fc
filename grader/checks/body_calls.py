"""One call of a body: sending it to a sandbox, and tracing what came of it to a student's line."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import Any

import msgspec

from grader.checks.bodies import Body
from grader.checks.draws import Draw, derive_seed
from grader.course import Assignment
from grader.errors import CourseError, Location, NotStartedError, SubmissionError
from grader.sandbox import values
from grader.sandbox.channel import Place
from grader.sandbox.exchange import Kept, claimed, unfit_argument
from grader.sandbox.faults import StudentError, TimeLimitError
from grader.sandbox.inside.origins import BODY_FILE
from grader.sandbox.session import Session
from grader.text import Text, _


@dataclass(frozen=True)
class BodyCall:
    body: Body
    arguments: Sequence[object]
    options: Mapping[str, object]
    seed: int = 0  # of the sandbox's own generators

    @classmethod
    def of(cls, body: Body, arguments: Sequence[object], options: Mapping[str, object]) -> BodyCall:
        named = {name: _sendable(value) for name, value in options.items()}
        return cls(body, list(map(_sendable, arguments)), named)

    @property
    def subject(self) -> Text:
        return _("Your code, called by `{name}`,", name=self.body.name)

    @property
    def draws(self) -> dict[str, int]:
        return {name: v.seed for name, v in self.options.items() if isinstance(v, values.Seeded)}

    def with_seeds(self, seed: int, draws: Mapping[str, int]) -> BodyCall:
        seeded = {name: values.Seeded(number) for name, number in draws.items()}
        return replace(self, seed=seed, options={**self.options, **seeded})

    def digest(self) -> str:
        """Of the arguments, apart from their seeds."""
        options = {name: value for name, value in self.options.items() if name not in self.draws}
        arrays: list[memoryview] = []
        data = values.encode([self.arguments, options], unfit_argument, True, arrays, values.SENT)
        digest = hashlib.sha256(msgspec.msgpack.encode(data))
        for content in arrays:
            digest.update(content)
        return digest.hexdigest()

    def load(self, session: Session, assignment: Assignment) -> None:
        """Make the body's imports. They see none of its arguments, so all they say may be shown."""
        imports = self.body.shipment.imports
        ask = partial(session.request, "import", [imports], _("Importing your code"), repr)
        try:
            try:
                ask()
            except TimeLimitError:  # an experiment in a module was cut short, and the rest is there
                ask()
        except StudentError as error:
            raise _why_not_imported(error, session, assignment, imports) from None

    def run(self, session: Session, wrap: Callable[[Kept], object]) -> Any:
        arguments = [self.body.shipment.units, self.arguments, self.options]
        return session.request("run", arguments, self.subject, wrap, self.seed)


class Whereabouts(msgspec.Struct, array_like=True):
    """What the student's process says of the last run of a body. See `inside.origins`."""

    likeliest: Place | None = None
    entries: list[Place | None] = []
    step: tuple[str, int] | None = None

    def failed_line(self, body: Body) -> str | None:
        """From our own copy of the body."""
        for index, (_name, source, _calls) in enumerate(body.shipment.units):
            for number, line in enumerate(source.split("\n"), start=1):
                if self.step == (BODY_FILE.format(index), number):
                    return line.strip()
        return None


def whereabouts(session: Session) -> Whereabouts:
    subject = Text.verbatim(session.code.source.file)
    with suppress(SubmissionError):
        if session.is_running:
            return claimed(session.request("whereabouts", [], subject, repr), Whereabouts, subject)
    return Whereabouts()


def origin(session: Session, result: object = None, entry: object = None) -> Location | None:
    """The student's function that made the last body's result, or this entry of it."""
    found = whereabouts(session)
    keys = result if isinstance(result, dict) else range(len(found.entries))
    own = dict(zip(keys, found.entries, strict=False)).get(entry)
    return session.locate(own or found.likeliest)


def _sendable(value: object) -> object:
    """A body gets a draw of its own, from which the check's own draw cannot be worked out."""
    if isinstance(value, Draw):
        return values.Seeded(derive_seed(value.randbytes(32), "body"))
    return value


def _why_not_imported(
    error: StudentError,
    session: Session,
    assignment: Assignment,
    imports: list[tuple[str, list[str]]],
) -> Exception:
    if error.where is not None:
        return error
    for module, members in imports:
        if "ModuleNotFoundError" in error.kinds and f"{module}.".startswith(f"{error.name}."):
            if not may_be_handed_in(module, assignment):
                if find_spec(module.partition(".")[0]):
                    return error  # whatever the student's process says, it is installed
                return CourseError(
                    _(
                        "A body imports `{name}`, which is neither installed nor among the "
                        "rubric's `files`.",
                        name=module,
                    )
                )
            file = f"{module.replace('.', '/')}.py"
            return NotStartedError(_("`{name}` is missing. Add it to your submission.", name=file))
        for member in members:
            if error.name == f"{module}:{member}":
                if module == "solution":
                    return session.undefined(member)
                place = whereabouts(session).likeliest
                where = session.locate(place)
                file = where.file if where else module
                message = _("{file} does not define `{name}`.", file=file, name=member)
                return SubmissionError(message, where and Location(file))
    return error


def may_be_handed_in(module: str, assignment: Assignment) -> bool:
    paths = [
        PurePosixPath(name)
        for name in (
            "solution.py",
            *assignment.rubric.files,
            *assignment.starter("en"),
            *assignment.given.paths,
        )
    ]
    package = PurePosixPath(module.partition(".")[0])
    stems = (part.removesuffix(".py") for path in paths for part in path.parts[:2])
    return any(package.match(stem) for stem in stems if stem not in ("", "**"))
