"""Judges values that were worked out by hand. Feedback never gives the right one away."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from grader.checks import SubmissionError, matches, show
from grader.checks import expect_typed as expect_typed
from grader.checks import is_close as is_close
from grader.checks import wrong_answer as wrong_answer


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
