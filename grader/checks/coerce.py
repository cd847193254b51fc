"""Reads what student code returned. A value of the wrong kind fails the check with a message.

`name` is how the message refers to the value, such as `result[0]["bias"]`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from grader.checks.verdicts import CheckFailure
from grader.sandbox.values import Tensor
from grader.text import Text, _

Array = NDArray[np.float64]

SHOWN_CHARACTERS = 400
LARGEST = 1e100  # far beyond any answer, yet safe to square


def as_number(value: object, name: str = "result", *, finite: bool = True) -> float:
    """A number, or an array that holds just one. With `finite=False`, also NaN and infinities."""
    number = _scalar(value)
    if number is None:
        wrong_kind(value, name, _("a number"))
    if -LARGEST <= number <= LARGEST:
        return float(number)
    if finite:
        wrong_kind(value, name, _("a number between -1e100 and 1e100"))
    return math.nan if number != number else math.inf if number > 0 else -math.inf


def as_fraction(value: object, name: str = "result") -> Fraction:
    """A finite number, exactly."""
    as_number(value, name)
    return Fraction(_scalar(value) or 0)


def as_integer(value: object, name: str = "result") -> int:
    number = as_fraction(value, name)
    if number.denominator != 1:
        wrong_kind(value, name, _("a whole number"))
    return number.numerator


def as_bool(value: object, name: str = "result") -> bool:
    number = _scalar(value)
    if number not in (0, 1):
        wrong_kind(value, name, _("`True` or `False`"))
    return bool(number)


def as_list(value: object, name: str = "result", *, length: int | None = None) -> list[Any]:
    """A list, a tuple, a set, or an array along its first axis."""
    if isinstance(value, np.ndarray) and value.ndim:
        entries = list(value) if value.ndim > 1 else value.tolist()
    elif isinstance(value, list | tuple):
        entries = list(value)
    elif isinstance(value, set | frozenset):
        entries = sorted(value, key=show)  # a set's own order differs from run to run
    else:
        wrong_kind(value, name, _("a list"))
    if length is not None and len(entries) != length:
        message = _(
            "`{name}` should have length {expected}, but has length {found}.",
            name=name,
            expected=length,
            found=len(entries),
        )
        raise _refusal(message, _("`{name}` has the wrong length.", name=name))
    return entries


def as_dict(value: object, name: str = "result", *, keys: Iterable[object] = ()) -> dict[Any, Any]:
    """A dict with at least these keys."""
    if not isinstance(value, dict):
        wrong_kind(value, name, _("a dict"))
    for key in keys:
        if key not in value:
            message = _("`{name}` has no key `{key}`.", name=name, key=show(key))
            raise _refusal(message, message)
    return value


def as_array(
    value: object,
    name: str = "result",
    *,
    shape: tuple[int, ...] | None = None,
    finite: bool = True,
) -> Array:
    """Numbers in a tensor, an array or nested lists, as float64."""
    try:
        array = np.array(_numbers(value, name), dtype=np.float64)
    except ValueError:
        wrong_kind(value, name, _("a rectangular array of numbers"))
    if shape is not None and array.shape != shape:
        message = _(
            "`{name}` should have shape `{expected}`, but has shape `{found}`.",
            name=name,
            expected=list(shape),
            found=list(array.shape),
        )
        discreet = _("`{name}` should have shape `{expected}`.", name=name, expected=list(shape))
        raise _refusal(message, discreet)
    if finite and not (np.abs(array) <= LARGEST).all():
        message = _("`{name}` holds NaN, or a value beyond ±1e100.", name=name)
        raise _refusal(message, message)
    return array


def wrong_kind(value: object, name: str, kind: Text) -> NoReturn:
    message = _(
        "`{name}` should be {kind}, but is `{found}`.", name=name, kind=kind, found=show(value)
    )
    forgot_return = value is None and name == "result"
    hint = _("A function that has no `return` gives `None`.") if forgot_return else None
    raise _refusal(message, _("`{name}` should be {kind}.", name=unplaced(name), kind=kind), hint)


def unplaced(name: str) -> str:
    """With no position, which student code could choose, or learn from."""
    return re.sub(r"\[\d+\]", "[…]", name)


def _refusal(message: Text, discreet: Text, hint: Text | None = None) -> CheckFailure:
    failure = CheckFailure(message, hint=hint, about_last_call=True)
    failure.discreet = discreet
    return failure


def show(value: object) -> str:
    """A value as a student would write it, cut short if it is long."""
    text = ""
    for piece in _pieces(value):
        text += piece
        if len(text) > SHOWN_CHARACTERS:
            return text[:SHOWN_CHARACTERS] + "…"
    return text


def _pieces(value: object) -> Iterable[str]:
    if isinstance(value, Tensor):
        yield from ("tensor(", *islice(_pieces(value.array), SHOWN_CHARACTERS), ")")
        yield ".double()" if value.array.dtype == np.float64 else ""  # as the call can depend on it
    elif isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        yield from _pieces(value.item())
    elif isinstance(value, dict):
        yield "{"
        for index, (key, entry) in enumerate(value.items()):
            yield f"{', ' if index else ''}{show(key)}: "
            yield from _pieces(entry)
        yield "}"
    elif isinstance(value, list | tuple | set | frozenset | np.ndarray):
        is_set = isinstance(value, set | frozenset)
        brackets = "{}" if is_set else "()" if isinstance(value, tuple) else "[]"
        yield brackets[0] if len(value) or not is_set else "set("
        for index, entry in enumerate(sorted(value, key=repr) if is_set else value):
            yield ", " if index else ""
            yield from _pieces(entry)
        yield "," if isinstance(value, tuple) and len(value) == 1 else ""
        yield brackets[1] if len(value) or not is_set else ")"
    elif isinstance(value, float):
        # A short exact form, such as a binary fraction's, may be the very point of an example.
        exact = Fraction(repr(float(value))) == value if math.isfinite(value) else True
        yield repr(float(value)) if exact else f"{value:.6g}"
    else:
        yield str(value) if isinstance(value, Fraction) else repr(value)


def _scalar(value: object) -> int | float | Fraction | None:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return value if isinstance(value, int | float | Fraction) else None


def _numbers(value: object, name: str) -> object:
    if isinstance(value, np.ndarray) and value.dtype.kind == "c":
        wrong_kind(value, name, _("an array of real numbers"))
    if isinstance(value, np.ndarray) or type(value) is float:
        return value
    if isinstance(value, list | tuple):
        return [_numbers(entry, f"{name}[{index}]") for index, entry in enumerate(value)]
    return as_number(value, name, finite=False)
