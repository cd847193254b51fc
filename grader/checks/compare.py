"""Compares a returned value with the right one in stages: type, then shape, then value."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from grader.checks.coerce import (
    as_array,
    as_bool,
    as_dict,
    as_list,
    as_number,
    show,
    unplaced,
    wrong_kind,
)
from grader.checks.likeness import how_arrays_differ
from grader.checks.verdicts import CheckFailure, Located
from grader.result import Example
from grader.sandbox.arrays import dtype_name
from grader.text import Text, _

# Room for float32 arithmetic done in another order.
RTOL = 1e-4
ATOL = 1e-5
_COARSE = {"float16": (1e-2, 5e-3), "bfloat16": (5e-2, 3e-2)}


class Shape(tuple[int, ...]):
    """An expected shape. It is compared whole, and a bare `4` counts as `(4,)`."""

    __slots__ = ()


@dataclass(frozen=True)
class Tolerance:
    """What is left out follows the expected value's dtype, and perhaps the size of its numbers."""

    rtol: float | None = None
    atol: float | None = None
    follows_size: bool = False
    equal_nan: bool = False

    def for_value(self, expected: object) -> tuple[float, float]:
        rtol, atol = RTOL, ATOL
        if isinstance(expected, np.ndarray):
            rtol, atol = _COARSE.get(dtype_name(expected), (rtol, atol))
            if self.follows_size and (sizes := np.abs(expected[np.isfinite(expected)])).size:
                # Where large terms cancel, what is left is no more exact than they were.
                atol *= float(np.clip(np.median(sizes.astype(float)), 1, 1_000))
        return (rtol if self.rtol is None else self.rtol, atol if self.atol is None else self.atol)


def expect(
    found: object,
    expected: object,
    name: str = "result",
    *,
    mistakes: Mapping[str, object] | None = None,
    hint: Text | str | None = None,
    at: Located | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Fail unless `found` matches `expected`, showing the student's last call as the example.

    `expected` sets the rules. Any sequence matches a list, extra keys are ignored, an `int` is
    exact, and other numbers are within `atol + rtol * |expected|`. `mistakes` gives what each
    known mistake would have returned; the first that matches is named.
    """
    if not isinstance(name, str):
        raise TypeError("The third argument of `expect` is a name. Give `atol=` or `rtol=`.")
    if not (miss := difference(found, expected, name, Tolerance(rtol, atol))):
        return
    if holds_nan(expected):
        raise ValueError("The expected value holds NaN, which nothing can match.")
    known = (mistakes or {}).items()
    failure = CheckFailure(
        miss.message,
        at,
        mistake=next((id for id, wrong in known if matches(found, wrong, rtol, atol)), None),
        hint=miss.hint or hint,
        example=side_by_side(found, expected, miss.entry),
        about_last_call=True,
    )
    failure.discreet, failure.entry = miss.discreet, miss.entry
    raise failure


def side_by_side(found: object, expected: object, wrong_entry: Any) -> Example:
    """Long lists that would be cut short before they differ start at the entry that is wrong."""
    if (
        isinstance(expected, list)
        and wrong_entry
        and show(expected[: wrong_entry + 1]).endswith("…")
    ):
        ours, right = (show(list(as_list(side))[wrong_entry:]) for side in (found, expected))
        return Example(found=f"[…, {ours[1:]}", expected=f"[…, {right[1:]}")
    return Example(found=show(found), expected=show(expected))


def matches(
    found: object, expected: object, rtol: float | None = None, atol: float | None = None
) -> bool:
    """Whether `expect` would pass."""
    return not difference(found, expected, "result", Tolerance(rtol, atol))


def difference(
    found: object, expected: object, name: str, tolerance: Tolerance
) -> CheckFailure | None:
    """The first entry that differs, and how."""
    try:
        _compare(found, expected, name, tolerance)
    except CheckFailure as miss:
        return miss
    return None


def _compare(found: object, expected: object, name: str, tolerance: Tolerance) -> None:
    if isinstance(expected, np.generic):
        expected = expected.item()
    if type(found) is type(expected) and type(found) in (int, bool, str) and found == expected:
        return
    if isinstance(expected, Mapping):
        entries = as_dict(found, name, keys=expected)
        if entries and not expected:  # or else any dict would do
            _differs(found, expected, name)
        for key, right in expected.items():
            _compare_entry(entries[key], right, name, key, tolerance)
    elif isinstance(expected, np.ndarray | complex):
        _compare_arrays(found, np.asarray(expected), name, tolerance)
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
            _compare_entry(entry, expected[position], name, position, tolerance)
    elif isinstance(expected, set | frozenset):
        members = as_list(found, name)
        grid = [[not difference(a, b, name, tolerance) for b in expected] for a in members]
        if not all(map(any, grid)) or sum(map(any, zip(*grid, strict=True))) < len(expected):
            _differs(found, expected, name)
    elif not _same_scalar(found, expected, name, tolerance):
        # A flag may be written as 1 or 0, so "should be `False`" would ask for too much.
        is_digit = isinstance(expected, bool) and not isinstance(found, bool | np.bool_)
        _differs(found, int(expected is True) if is_digit else expected, name)


def _compare_entry(
    found: object, expected: object, name: str, entry: object, tolerance: Tolerance
) -> None:
    try:
        _compare(found, expected, f"{name}[{entry!r}]", tolerance)
    except CheckFailure as miss:
        miss.entry = entry
        raise


def _compare_arrays(found: Any, expected: Any, name: str, tolerance: Tolerance) -> None:
    if expected.ndim and not isinstance(found, np.ndarray | list | tuple | int | float):
        wrong_kind(found, name, _("an array of numbers"))
    rtol, atol = tolerance.for_value(expected)
    kinds = f"{getattr(getattr(found, 'dtype', None), 'kind', '')}{expected.dtype.kind}"
    if expected.dtype.kind == "c" and isinstance(found, np.ndarray | complex):
        array = np.asarray(found, complex)
    else:
        array = as_array(found, name, finite=False)
    right = expected.astype(complex if expected.dtype.kind == "c" else float)

    def is_close(candidate: Any) -> Any:
        return np.isclose(candidate, right, rtol, atol, tolerance.equal_nan)

    try:
        as_array(array.real, name, shape=expected.shape, finite=False)
        close = found == expected if kinds in ("ii", "iu", "ui", "uu") else is_close(array)
        if not close.all():
            index = np.unravel_index(close.argmin(), close.shape)
            place = f"{name}{list(map(int, index)) if index else ''}"
            shown = found if isinstance(found, np.ndarray) and kinds[0] != "f" else array
            _differs(shown[index], expected[index], place, name)
    except CheckFailure as miss:
        dtypes = dtype_name(found) if isinstance(found, np.ndarray) else None, dtype_name(expected)
        if how := how_arrays_differ(array, right, dtypes, is_close):
            miss.message = _("{miss} {how}", miss=miss.message, how=how)
        raise


def _same_scalar(found: object, expected: object, name: str, tolerance: Tolerance) -> bool:
    if expected is None:
        return found is None
    if isinstance(expected, str | bytes):
        return type(found) is type(expected) and found == expected
    if isinstance(expected, bool):
        return as_bool(found, name) == expected
    if not isinstance(expected, int | float | Fraction):
        raise TypeError(f"`expect` cannot compare with {type(expected).__name__}")
    number = as_number(found, name, finite=False)
    if tolerance.equal_nan and number != number:
        return expected != expected
    if isinstance(expected, int) or math.isinf(expected):
        return number == expected
    rtol, atol = tolerance.for_value(expected)
    return abs(number - expected) <= atol + rtol * abs(float(expected))


def holds_nan(value: object) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(holds_nan, value))
    return isinstance(value, float | np.floating | np.ndarray) and bool(np.any(value != value))


def _differs(found: object, expected: object, name: str, whole: str = "") -> NoReturn:
    message = _(
        "`{name}` is `{found}`, but should be `{expected}`.",
        name=name,
        found=show(found),
        expected=show(expected),
    )
    failure = CheckFailure(message, about_last_call=True)
    entry = unplaced(whole or name)
    failure.discreet = _("`{name}` is wrong on the held-out inputs.", name=entry)
    raise failure
