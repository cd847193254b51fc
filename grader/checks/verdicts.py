"""How a check says which item it is for, and why it did not pass."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn, Protocol

import pytest

from grader.errors import Location, SubmissionError
from grader.result import Example
from grader.text import Text, as_text


class Located(Protocol):
    """An answer, a row of a table, a student's function or what one returned."""

    @property
    def where(self) -> Location | None: ...


class CheckFailure(SubmissionError):
    def __init__(
        self,
        message: Text | str,
        at: Located | None = None,
        *,
        mistake: str | None = None,
        hint: Text | str | None = None,
        example: Example | None = None,
        credit: float = 0,
        about_last_call: bool = False,
    ) -> None:
        if not 0 <= credit < 1:
            raise ValueError("`credit` must be at least 0 and below 1")
        super().__init__(as_text(message), at.where if at is not None else None)
        self.mistake = mistake
        self.hint = None if hint is None else as_text(hint)
        self.example = example
        self.credit = credit
        self.about_last_call = about_last_call
        self.shows_result = False  # whether to show what the last call returned
        self.entry: object = None  # the key or position in the result that it is about
        self.discreet: Text | None = None  # the message, less all that came from student code


class Blocked(Exception):
    def __init__(self, item: str, cause: SubmissionError) -> None:
        super().__init__(item, cause)
        self.item = item
        self.cause = cause


class NotRunHere(Exception):
    """A released course lacks what this check needs. Its points are neither won nor lost."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message


def check(item: str, *, guessable: bool = False) -> pytest.MarkDecorator:
    """Tie a check to a rubric item. Its docstring is the goal that the student reads.

    A `guessable` check, such as true or false, shows no verdict until staff release it.
    """
    if not isinstance(item, str):
        raise TypeError('`@check` needs the id of its item: `@check("item-id")`')
    return pytest.mark.check(item, guessable=guessable)


def fail(
    message: Text | str,
    *,
    at: Located | None = None,
    mistake: str | None = None,
    hint: Text | str | None = None,
    example: Example | None = None,
    credit: float = 0,
) -> NoReturn:
    """End the check, or its current part. `credit` is the share of it that is earned anyway."""
    raise CheckFailure(message, at, mistake=mistake, hint=hint, example=example, credit=credit)


@contextmanager
def hinting(hint: Text | str) -> Iterator[None]:
    """A failure in this block gets this hint, unless it has one or names a mistake."""
    try:
        yield
    except CheckFailure as failure:
        failure.hint = failure.hint or (None if failure.mistake else as_text(hint))
        raise
