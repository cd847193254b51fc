"""Errors that a person can act on, and the place in a file that they point to."""

from __future__ import annotations

import errno

from msgspec import Struct

from grader.text import Text, _


class Location(Struct, frozen=True, omit_defaults=True):
    """A place in a student's file. Cells and lines count from 1, lines within their cell."""

    file: str
    line: int | None = None
    cell: int | None = None
    source: str = ""

    def describe(self) -> Text:
        if self.cell is not None and self.line is not None:
            return _(
                "{file}, cell {cell}, line {line}", file=self.file, cell=self.cell, line=self.line
            )
        if self.cell is not None:
            return _("{file}, cell {cell}", file=self.file, cell=self.cell)
        if self.line is not None:
            return _("{file}, line {line}", file=self.file, line=self.line)
        return Text.verbatim(self.file)


class UserError(Exception):
    """Bad input. The command line prints the message, with no traceback, and exits 2."""

    def __init__(self, message: Text, where: Location | None = None) -> None:
        super().__init__(message, where)
        self.message = message
        self.where = where

    def describe(self) -> Text:
        if self.where is None:
            return self.message
        return _("{place}: {message}", place=self.where.describe(), message=self.message)

    def __str__(self) -> str:
        return str(self.describe())


class CourseError(UserError):
    """A fault in a course's own files."""


class SubmissionError(UserError):
    """A fault in what a student handed in. Raised inside a check, it fails that check."""

    during_call = False  # whether it came from running their code, rather than reading a file


class NotStartedError(SubmissionError):
    """The work is absent rather than wrong, so the report lists it as still to do."""


class IsolationError(UserError):
    """This machine cannot confine other people's code."""


class MachineError(UserError):
    """The machine's trouble, such as a full disk. It is never a grade, and the exit code is 3."""


class DiskFullError(MachineError):
    """There is no room to store something."""


_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SHORT = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.EIO)


def machine_error(error: BaseException, message: Text | None = None) -> MachineError | None:
    """`error` as the machine's trouble, if that is what it is."""
    if isinstance(error, MachineError):
        return error
    if isinstance(error, MemoryError):
        error = OSError(errno.ENOMEM, "Cannot allocate memory")
    if not isinstance(error, OSError) or error.errno not in (*_NO_ROOM, *_SHORT):
        return None
    reason = f"{error.strerror} ({error.filename})" if error.filename else error.strerror
    message = message or _("This machine is short of something: {reason}", reason=reason)
    return (DiskFullError if error.errno in _NO_ROOM else MachineError)(message)


def is_machines(error: BaseException) -> bool:
    return machine_error(error) is not None
