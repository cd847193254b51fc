"""What can go wrong in student code, in the student's terms."""

from __future__ import annotations

import re

from grader.errors import Location, SubmissionError
from grader.limits import Limits
from grader.sandbox.channel import Raised
from grader.sandbox.process import Ended, Exceeded
from grader.sandbox.watchdog import Resource
from grader.text import Text, _


class LimitError(SubmissionError):
    """Student code used more of something than the rubric allows."""


class TimeLimitError(LimitError):
    """It ran out of time, which a second run may not."""


class StudentError(SubmissionError):
    """Student code raised an exception. `kinds` names its class and that class's bases.

    `name` is the variable or module that was not found, if any.
    """

    def __init__(
        self, message: Text, where: Location | None, kinds: list[str], name: str = ""
    ) -> None:
        super().__init__(message, where)
        self.kinds = kinds
        self.name = name


class ForbiddenError(SubmissionError):
    """Student code called something that the rubric forbids."""


class UndefinedError(SubmissionError):
    """A name is missing because its statement failed. `cause` is the first failure in the chain."""

    def __init__(self, name: str, failure: SubmissionError) -> None:
        cause = failure.cause if isinstance(failure, UndefinedError) else failure
        message = _("`{name}` could not be defined. {cause}", name=name[:80], cause=cause.message)
        super().__init__(message, cause.where)
        self.cause: SubmissionError = cause


# How Python and torch report a limit that the kernel keeps.
_SIGNS: dict[str, Resource] = {
    "can't allocate memory": "memory",
    "can't start new thread": "threads",
    "File too large": "disk",
}
_OWN_GUARD = re.compile(r"\braise (?!NotImplemented)")
_GPU_SIGNS = ("not compiled with CUDA", "No CUDA GPUs", "no NVIDIA driver", "on a CUDA device")


def fault(
    outcome: Raised | Exceeded | Ended,
    subject: Text,
    where: Location | None,
    limits: Limits,
    seconds: float,
) -> SubmissionError:
    """`subject` is what was running, such as "`train`" or "This statement"."""
    if isinstance(outcome, Exceeded):
        kind = TimeLimitError if outcome.resource == "time" else LimitError
        return kind(_exceeded(outcome.resource, subject, limits, seconds), where)
    if isinstance(outcome, Ended):
        return SubmissionError(_ended(outcome.exit_code, subject), where)
    if outcome.kinds[:1] == ["ForbiddenCall"]:
        message = _(
            "This uses `{name}`, which this assignment forbids under any name. Write that part "
            "yourself.",
            name=outcome.message[:120],
        )
        return ForbiddenError(message, where)
    if "MemoryError" in outcome.kinds:
        return LimitError(_exceeded("memory", subject, limits, seconds), where)
    for sign, resource in _SIGNS.items():
        if sign in outcome.message:
            return LimitError(_exceeded(resource, subject, limits, seconds), where)
    return StudentError(_raised(outcome, subject), where, outcome.kinds, outcome.name)


def name_caller(error: SubmissionError, caller: Location | None) -> None:
    """A `raise` of the student's own is often a right guard, and the fault is in the call."""
    if caller and error.where and _OWN_GUARD.search(error.where.source):
        error.message = _(
            "{error} It was reached from `{source}` ({place}).",
            error=error.message,
            source=caller.source.strip(),
            place=caller.describe(),
        )


def _exceeded(resource: Resource, subject: Text, limits: Limits, seconds: float) -> Text:
    if resource == "time":
        return _(
            "{subject} was stopped after {seconds} s. Look for a loop that never ends, or for "
            "more work than the task needs.",
            subject=subject,
            seconds=f"{round(seconds, 2):g}",
        )
    if resource == "memory":
        return _(
            "{subject} needed more than {size} MB of memory.",
            subject=subject,
            size=limits.memory_mb,
        )
    if resource == "threads":
        return _(
            "{subject} started more than {count} threads.", subject=subject, count=limits.threads
        )
    return _(
        "{subject} wrote too many files, or more than {size} MB.",
        subject=subject,
        size=limits.disk_mb,
    )


def _ended(exit_code: int | None, subject: Text) -> Text:
    if exit_code is None:
        return _("{subject} sent the grader something that it cannot read.", subject=subject)
    if exit_code < 0:
        return _("{subject} crashed Python.", subject=subject)
    return _("{subject} made Python exit.", subject=subject)


def _raised(raised: Raised, subject: Text) -> Text:
    kinds, detail = raised.kinds, raised.message[:400]
    if "NotImplementedError" in kinds and not detail.startswith("Module ["):
        return _("{subject} is not written yet: it raises `NotImplementedError`.", subject=subject)
    if "SyntaxError" in kinds:
        return _("Python cannot read this line: {detail}", detail=detail)
    if "ModuleNotFoundError" in kinds and raised.name:
        return _(
            "The package `{name}` is not installed where work is graded.", name=raised.name[:80]
        )
    if "EOFError" in kinds and "reading a line" in detail:
        return _("{subject} calls `input()`, but nobody can type during grading.", subject=subject)
    if "SystemExit" in kinds:
        return _("{subject} calls `exit()`.", subject=subject)
    if "RecursionError" in kinds:
        return _(
            "{subject} recursed too deeply. Does a function always call itself?", subject=subject
        )
    if "TooLargeError" in kinds:
        return _("{subject} gave a value that is too large or too deeply nested.", subject=subject)
    if any(sign in detail for sign in _GPU_SIGNS):
        return _(
            "{subject} asks for a GPU, but work is graded on a CPU. Choose the device with "
            "`torch.cuda.is_available()`, and load weights with `map_location`.",
            subject=subject,
        )
    if "backward through the graph a second time" in detail:  # torch's own advice seldom fits
        return _(
            "{subject} calls `backward()` twice through one forward pass. Each `backward()` needs "
            "a forward pass of its own, so compute the outputs and the loss anew before it.",
            subject=subject,
        )
    if "Can't get attribute" in detail and "<module 'solution'" in detail:
        return _(
            "{subject} loads a whole saved object, whose class was defined in the program that "
            "saved it. Save `model.state_dict()`, and load it with `load_state_dict`.",
            subject=subject,
        )
    error = f"{kinds[0][:80]}: {detail}".removesuffix(": ") if kinds else detail
    if "RuntimeError" in kinds and all(name in detail.lower() for name in ("float", "double")):
        return _(
            "{subject} raised `{error}`. It mixes float32 and float64 (double) tensors. "
            "`.float()` and `torch.zeros` give float32: convert with `a.to(b.dtype)`.",
            subject=subject,
            error=error,
        )
    if "TypeError" in kinds and "operand type(s) for ^:" in detail:
        return _(
            "{subject} raised `{error}`. In Python, `^` is XOR on whole numbers. A power is `**`.",
            subject=subject,
            error=error,
        )
    if {"PermissionError", "URLError", "gaierror"} & set(kinds):
        return _(
            "{subject} raised `{error}`. Graded code has no network, starts no programs and "
            "uses only files in its own folder.",
            subject=subject,
            error=error,
        )
    return _("{subject} raised `{error}`.", subject=subject, error=error)
