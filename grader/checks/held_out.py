"""Keeps held-out inputs out of reports, whatever the code that has seen them says."""

from __future__ import annotations

import builtins
from collections.abc import Iterable

from msgspec.structs import replace

from grader.checks.verdicts import CheckFailure
from grader.result import Finding
from grader.sandbox.faults import StudentError
from grader.sandbox.values import Seeded
from grader.text import _


def are_held_out(arguments: Iterable[object], known: Iterable[object]) -> bool:
    """Of a hidden check's call to a body. `known` are the check's cases and the variant."""
    open_values = list(known)
    for value in open_values:  # grows as containers are opened
        if isinstance(value, dict | list | tuple):
            open_values += value.values() if isinstance(value, dict) else value
    scalars = {v for v in open_values if isinstance(v, int | float | str)}

    def is_open(value: object) -> bool:
        if isinstance(value, dict):
            return all(map(is_open, value.values()))
        if isinstance(value, list | tuple):
            return all(map(is_open, value))
        if isinstance(value, int | float | str) and not isinstance(value, bool):
            return value in scalars
        return value is None or isinstance(value, bool | Seeded) or hasattr(value, "_kept")

    return not all(map(is_open, arguments))


def discreet(finding: Finding, error: BaseException) -> Finding:
    """Only the course's own words, a line of the student's, and the name of a built-in error."""
    message = finding.message
    if isinstance(error, StudentError):
        kind = next((name for name in error.kinds if _is_built_in(name)), "Exception")
        message = _("Your code raised `{kind}` on the held-out inputs.", kind=kind)
    elif isinstance(error, CheckFailure) and error.about_last_call:
        message = error.discreet or _("The result is wrong on the held-out inputs.")
    return replace(finding, message=message, example=None)


def _is_built_in(name: str) -> bool:
    kind = getattr(builtins, name, None)
    return isinstance(kind, type) and issubclass(kind, BaseException)
