"""Compares a returned value with the right one in stages: type, then shape, then value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NoReturn

import numpy as np

from grader.checks.coerce import as_array, as_bool, as_dict, as_list, as_number, show, wrong_kind
from grader.checks.verdicts import CheckFailure, Located
from grader.result import Example
from grader.text import Text, _

# Room for float32 arithmetic done in another order.
RTOL = 1e-4
ATOL = 1e-5


class Shape(tuple[int, ...]):
    """An expected shape. It is compared whole, and a bare `4` counts as `(4,)`."""

    __slots__ = ()


def expect(
    found: object,
    expected: object,
    name: str = "result",
    *,
    mistakes: Mapping[str, object] | None = None,
    hint: Text | str | None = None,
    at: Located | None = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Fail unless `found` matches `expected`, showing the student's last call as the example.

    `expected` sets the rules. Any sequence matches a list, extra keys are ignored, an `int` is
    exact, and other numbers are within `atol + rtol * |expected|`. `mistakes` gives what each
    known mistake would have returned; the first that matches is named.
    """
    if not isinstance(name, str):
        raise TypeError("The third argument of `expect` is a name. Give `atol=` or `rtol=`.")
    try:
        _compare(found, expected, name, rtol, atol)
    except CheckFailure as miss:
        if _holds_nan(expected):
            raise ValueError("The expected value holds NaN, which nothing can match.") from None
        known = (mistakes or {}).items()
        raise CheckFailure(
            miss.message,
            at,
            mistake=next((id for id, wrong in known if matches(found, wrong, rtol, atol)), None),
            hint=miss.hint or hint,
            example=Example(found=show(found), expected=show(expected)),
            about_last_call=True,
        ) from None


def matches(found: object, expected: object, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether `expect` would pass."""
    try:
        _compare(found, expected, "result", rtol, atol)
    except CheckFailure:
        return False
    return True


def _compare(found: object, expected: object, name: str, rtol: float, atol: float) -> None:
    if isinstance(expected, np.generic):
        expected = expected.item()
    if type(found) is type(expected) and type(found) in (int, bool, str) and found == expected:
        return
    if isinstance(expected, Mapping):
        entries = as_dict(found, name, keys=expected)
        if entries and not expected:  # or else any dict would do
            _differs(found, expected, name)
        for key, right in expected.items():
            _compare(entries[key], right, f"{name}[{key!r}]", rtol, atol)
    elif isinstance(expected, np.ndarray):
        array = as_array(found, name, shape=expected.shape, finite=False)
        close = np.isclose(array, expected, rtol, atol)
        if not close.all():
            index = np.unravel_index(close.argmin(), close.shape)
            place = f"{name}{list(map(int, index)) if index else ''}"
            _differs(array[index], expected[index], place)
    elif isinstance(expected, Shape):
        sizes = [found] if isinstance(found, int) else found
        if not (isinstance(sizes, list | tuple) and list(map(type, sizes)) == [int] * len(sizes)):
            sizes = as_array(sizes, name).tolist()
        if list(expected) != (list(sizes) if isinstance(sizes, list | tuple) else [sizes]):
            _differs(found, expected, name)
    elif isinstance(expected, list | tuple):
        if isinstance(found, frozenset) and len(found) > 1:
            wrong_kind(found, name, _("a list, in order"))
        for position, entry in enumerate(as_list(found, name, length=len(expected))):
            _compare(entry, expected[position], f"{name}[{position}]", rtol, atol)
    elif isinstance(expected, set | frozenset):
        grid = [[matches(a, b, rtol, atol) for b in expected] for a in as_list(found, name)]
        if not all(map(any, grid)) or sum(map(any, zip(*grid, strict=True))) < len(expected):
            _differs(found, expected, name)
    elif not _same_scalar(found, expected, name, rtol, atol):
        _differs(found, expected, name)


def _same_scalar(found: object, expected: object, name: str, rtol: float, atol: float) -> bool:
    if expected is None:
        return found is None
    if isinstance(expected, str):
        return isinstance(found, str) and found == expected
    if isinstance(expected, bool):
        return as_bool(found, name) == expected
    if not isinstance(expected, int | float | Fraction):
        raise TypeError(f"`expect` cannot compare with {type(expected).__name__}")
    number = as_number(found, name, finite=False)
    if isinstance(expected, int) or math.isinf(expected):
        return number == expected
    return abs(number - expected) <= atol + rtol * abs(float(expected))


def _holds_nan(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(_holds_nan, value))
    return isinstance(value, float | np.floating | np.ndarray) and bool(np.any(value != value))


def _differs(found: object, expected: object, name: str) -> NoReturn:
    raise CheckFailure(
        _(
            "`{name}` is `{found}`, but should be `{expected}`.",
            name=name,
            found=show(found),
            expected=show(expected),
        )
    )
