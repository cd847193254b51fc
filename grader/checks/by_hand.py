"""Judges values that were worked out by hand. Feedback never gives the right one away."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NoReturn, TypeVar

from grader.checks.coerce import show
from grader.checks.compare import matches
from grader.checks.verdicts import fail
from grader.errors import SubmissionError
from grader.intake import Answer
from grader.text import Text, _, as_text

Value = TypeVar("Value")
Number = Fraction | float


def is_close(typed: Number, true: Number) -> bool:
    """Within 0.005 or 0.5%, whichever is larger. An infinite value only equals itself."""
    if not (-math.inf < typed < math.inf and -math.inf < true < math.inf):
        return typed == true
    exact = Fraction(true)  # which may be too large for a float
    return abs(Fraction(typed) - exact) <= max(Fraction(1), abs(exact)) * Fraction("0.005000001")


def expect_typed(
    answer: Answer,
    typed: Value,
    right: Iterable[Value],
    why: Text | str,
    mistakes: Mapping[str, Iterable[Value]] | None = None,
) -> None:
    """Fail unless `typed` is one of the `right` values, naming a mistake that would explain it.

    More than one is right when a value follows from the student's own earlier answers.
    """
    if typed not in right:
        named = (mistake for mistake, values in (mistakes or {}).items() if typed in values)
        wrong_answer(answer, why, next(named, None))


def expect_close(
    answer: Answer,
    right: Iterable[Number],
    why: Text | str,
    mistakes: Mapping[str, Iterable[Number]] | None = None,
) -> None:
    """Like `expect_typed`, for a number that may have been rounded."""

    right = list(right)
    try:
        typed = answer.bound()
    except SubmissionError:
        if all(-math.inf < value < math.inf for value in right):
            answer.number()  # its message does not offer `inf`
        raise

    def is_among(values: Iterable[Number]) -> bool:
        return any(is_close(typed, value) for value in values)

    if not is_among(right):
        named = (mistake for mistake, values in (mistakes or {}).items() if is_among(values))
        wrong_answer(answer, why, next(named, None))


def is_faithful(
    function: Callable[..., object],
    arguments: Sequence[object],
    is_typed: Callable[[object], bool],
    example: Sequence[object],
    right: object,
) -> bool:
    """Whether the student typed what their faulty function gives, so that the fault costs once.

    It is faulty if it does not give `right` for the arguments of the handout's `example`.
    """
    with suppress(SubmissionError):
        on_example, found = function(*example), function(*arguments)
        # A constant reports nothing, and a function that keeps its points excuses nothing.
        if show(found) != show(on_example) and not matches(on_example, right):
            return is_typed(found)
    return False


def wrong_answer(answer: Answer, why: Text | str, mistake: str | None = None) -> NoReturn:
    message = _("`{key}` is not right. {why}", key=answer.path, why=as_text(why))
    fail(message, at=answer, mistake=mistake)
