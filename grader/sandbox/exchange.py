"""Requests to a student process: plain values in, and a plain value or the student's fault out."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import msgspec

from grader.errors import CourseError, SubmissionError
from grader.limits import Limits
from grader.sandbox import channel, values
from grader.sandbox.budget import Budget
from grader.sandbox.faults import fault, name_caller
from grader.sandbox.handed_in import FileWatch
from grader.sandbox.process import Ended, Exceeded, StudentProcess
from grader.sandbox.source import Source
from grader.text import Text, _

Claim = TypeVar("Claim")

# The operations whose replies may be large, and how many numbers their arrays may hold.
_ROOM = {"run": 2**25, "parameters": 2**24, "outputs": 2**24}


@dataclass(frozen=True)
class Kept:
    """An object in the process that made it."""

    reference: values.Reference
    process: StudentProcess


class Exchange:
    """`printed` is what the last request printed, and `missing` the name that it did not find."""

    def __init__(
        self, process: StudentProcess, files: Mapping[str, bytes], source: Source, budget: Budget
    ) -> None:
        self.process = process
        self.printed = self.missing = ""
        self._functions: dict[str, Kept] = {}  # not fetched again while they keep these names
        self._handed_in = FileWatch(process.scratch, files)
        self._source = source
        self._budget = budget
        budget.follow(process)

    def ask(
        self,
        operation: str,
        arguments: list[Any],
        subject: Text,
        seconds: float,
        seed: int = 0,
        wrap: Callable[[Kept], object] = lambda kept: kept,
    ) -> Any:
        self.printed = self.missing = ""
        seconds = min(seconds, self._budget.left())
        if operation == "get" and arguments[0] in self._functions:
            return wrap(self._functions[arguments[0]])
        encoded, arrays = self._encoded(arguments, keeps_arrays=operation == "run")
        room = _ROOM.get(operation, 0)
        began = time.thread_time()
        outcome = self.process.request(operation, encoded, seed, seconds, arrays, room)
        may_remember = isinstance(outcome, channel.Returned) and outcome.keeps_functions
        if not may_remember:
            self._functions.clear()
        if isinstance(outcome, channel.Returned | channel.Raised):
            self.printed = outcome.output
        try:
            if isinstance(outcome, channel.Returned):
                value = values.decode(
                    outcome.value,
                    lambda found: wrap(Kept(found, self.process)),
                    tensors=False,
                    attached=outcome.arrays,
                    room=values.Room(room) if room else values.ORDINARY,
                )
                kept = _kept_of(value) if operation == "get" and may_remember else None
                if kept and kept.reference.type_name == "function":
                    self._functions[arguments[0]] = kept
                return value
        except channel.MalformedError:
            self.process.close()
            outcome = Ended(None)
        finally:
            self._restore_files()
            # A reply can be cheap to send and dear to read.
            self._budget.charge(time.thread_time() - began)
        assert not isinstance(outcome, channel.Returned)
        if isinstance(outcome, channel.Raised) and "NameError" in outcome.kinds:
            self.missing = outcome.name
        place = outcome.place if isinstance(outcome, channel.Raised | Exceeded) else None
        where = self._source.locate(place) if place else None
        error = fault(outcome, subject, where, self._budget.limits, seconds)
        if isinstance(outcome, channel.Raised) and outcome.caller:
            name_caller(error, self._source.locate(outcome.caller))
        raise error

    def _encoded(self, arguments: list[Any], keeps_arrays: bool) -> tuple[Any, list[memoryview]]:
        arrays: list[memoryview] = []
        try:
            encoded = values.encode(arguments, self._unwrap, keeps_arrays, arrays, values.SENT)
        except values.TooLargeError:
            message = _(
                "These arguments are too large to send. Send many numbers as an array to an "
                "`@inside` function, or as `tensor(array)`, and very many in batches."
            )
            raise CourseError(message) from None
        size_mb = sum(map(len, arrays)) // 2**20
        if 3 * size_mb > self._budget.limits.memory_mb:  # while they arrive, they are there twice
            message = _(
                "These arguments take {size} MB. Send them in batches, or raise "
                "`limits.memory_mb` to three times that.",
                size=size_mb,
            )
            raise CourseError(message)
        return encoded, arrays

    def _restore_files(self) -> None:
        for repair in self._handed_in.repairs() if self.process.alive else ():
            if self.process.alive:
                arguments = values.encode(list(repair), self._unwrap, arrays=False)
                self.process.request("restore", arguments, 0, self._budget.limits.call_seconds)

    def _unwrap(self, value: Any) -> values.Reference:
        if (kept := _kept_of(value)) is None:
            unfit_argument(value)
        if kept.process is not self.process:
            raise SubmissionError(_("This could not be checked after Python had to restart."))
        return kept.reference


def _kept_of(value: object) -> Kept | None:
    kept = value if isinstance(value, Kept) else getattr(value, "_kept", None)
    return kept if isinstance(kept, Kept) else None


def unfit_argument(value: object) -> NoReturn:
    kind = type(value).__name__
    if callable(value) or isinstance(value, Iterator):
        advice = _("Write an `@inside` function, and make it in the body of that.")
    else:
        advice = _("Send numbers, text and arrays, and build the rest in an `@inside` function.")
    raise CourseError(
        _("A `{kind}` cannot be passed to student code. {advice}", kind=kind, advice=advice)
    )


def claimed(value: object, kind: type[Claim], subject: Text) -> Claim:
    """`value` as `kind`. Whatever comes from the student process may be anything at all."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise fault(Ended(None), subject, None, Limits(), 0) from None
