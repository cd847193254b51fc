"""Values as they cross the channel: plain data and arrays, bounded in size and depth.

A scalar crosses as itself, bytes as an extension, and anything else as a list led by its kind.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from numbers import Integral, Rational, Real
from typing import Any

from msgspec.msgpack import Ext

from grader.sandbox.arrays import (
    BFLOAT16,
    DTYPES,
    MAX_AXES,
    as_numpy,
    as_torch,
    content_of,
    dtype_name,
    numpy_name,
    read_array,
    size_of,
)
from grader.sandbox.channel import MAX_DEPTH, MAX_VALUES, MalformedError
from grader.sandbox.draws import Draw

MAX_SAME_HASH = 32  # keys chosen to collide make a dict or a set quadratic
MAX_DIGITS = 1_024
_SCALARS = frozenset([bool, int, float, str])


@dataclass(frozen=True)
class Room:
    """How large one value may be."""

    numbers: int = 2**21  # in all of its arrays
    parts: int = MAX_VALUES
    keys: int = 5_000  # of one dict or set


ORDINARY = Room()
SENT = Room(2**28, 10 * MAX_VALUES, 10 * MAX_VALUES)  # by the check process, which is trusted


class TooLargeError(Exception):
    """A value is past its `Room`."""


@dataclass(frozen=True)
class Tensor:
    """An argument that reaches the student as a `torch.Tensor`."""

    array: Any


@dataclass(frozen=True)
class Seeded:
    """An argument that reaches a body as a `Draw`."""

    seed: int


@dataclass(frozen=True)
class Reference:
    """An object that stays in the student process."""

    number: int
    type_name: str
    is_model: bool
    is_callable: bool


def encode(
    value: object,
    keep: Callable[[Any], Reference],
    arrays: bool,
    attached: list[memoryview] | None = None,
    room: Room = ORDINARY,
) -> Any:
    """`keep` is given whatever is not plain data. Without `arrays`, they cross as lists.

    The bytes of arrays are added to `attached`, if there is one, which saves copying them.
    """
    parts, numbers = room.parts, room.numbers

    def each(values: Iterable[object], depth: int) -> list[Any]:
        return [one(value, depth + 1) for value in values]

    def packed(kind: str, array: Any) -> list[Any]:
        nonlocal numbers
        numbers -= array.size
        if numbers < 0 or array.ndim > MAX_AXES:
            raise TooLargeError
        head = [kind, dtype_name(array), list(array.shape)]
        if attached is None:
            return [*head, Ext(0, content_of(array))]
        attached.append(content_of(array))
        return [*head, len(attached) - 1]

    def keyed(value: Mapping[Any, Any] | Set[Any], depth: int) -> list[Any]:
        if len(value) > room.keys:
            raise TooLargeError
        if isinstance(value, dict | Mapping):
            return ["dict", *each(chain.from_iterable(value.items()), depth)]
        return ["set" if isinstance(value, set | frozenset) else "list", *each(value, depth)]

    def reference(value: object) -> list[Any]:
        kept = keep(value)
        return ["reference", kept.number, kept.type_name, kept.is_model, kept.is_callable]

    def one(value: Any, depth: int) -> Any:
        nonlocal parts
        parts -= 1
        if parts < 0 or depth > MAX_DEPTH:
            raise TooLargeError
        kind = type(value)
        if value is None or kind is float or kind is bool:
            return value
        if kind is bytes:
            return Ext(0, value)
        if kind is int:
            return value if -(2**63) <= value < 2**63 else ["int", _hex(value)]
        if isinstance(value, str):
            return str.encode(value, errors="replace").decode()
        if isinstance(value, list):
            return ["list", *each(value, depth)]
        if isinstance(value, tuple):
            return ["tuple", *each(value, depth)]
        if isinstance(value, dict):
            return keyed(value, depth)
        if isinstance(value, Tensor):
            return packed("tensor", value.array)
        if isinstance(value, Seeded):
            return ["draw", value.seed]
        if (array := as_numpy(value)) is not None:
            # A lone number is plain, unless that would hide how imprecise it is.
            is_lone = not array.ndim and dtype_name(array) not in ("float16", BFLOAT16)
            if arrays and not is_lone and numpy_name(array.dtype) in DTYPES:
                return packed("array", array)
            if array.size > parts:
                raise TooLargeError
            return one(array.tolist(), depth + 1)
        # The tests below are slow for each new class, such as that of a student's model.
        if callable(value):
            return reference(value)
        if isinstance(value, Mapping | Set):
            return keyed(value, depth)
        if isinstance(value, Integral):
            return one(int(value), depth + 1)
        if isinstance(value, Rational):
            return ["fraction", _hex(int(value.numerator)), _hex(int(value.denominator))]
        if isinstance(value, Real | Decimal):
            return float(value)
        if isinstance(value, complex):
            return ["complex", value.real, value.imag]
        if (plain := _from_sympy(value)) is not None:
            return plain
        if name := _as_dtype_name(value):
            return name
        # As a list, an iterator would fail in a student's `next`, through no fault of theirs.
        is_listed = isinstance(value, Iterator) and room is not SENT
        if is_listed or isinstance(value, Sequence | ValuesView):
            return ["list", *each(value, depth)]
        return reference(value)

    return one(value, 0)


def decode(
    data: Any,
    resolve: Callable[[Reference], object],
    tensors: bool,
    attached: Sequence[memoryview] = (),
    room: Room = ORDINARY,
) -> Any:
    """The inverse of `encode`. It trusts nothing, and raises only `MalformedError`."""
    parts_left, numbers = room.parts, room.numbers
    unread = dict(enumerate(attached))

    def array(dtype: str, shape: list[Any], content: Ext | int) -> Any:
        nonlocal numbers
        numbers -= size_of(shape)
        if numbers < 0:
            raise MalformedError("the array is too large")
        data = content.data if isinstance(content, Ext) else unread.pop(content)
        return read_array(dtype, shape, data)

    def one(data: Any, depth: int) -> Any:
        nonlocal parts_left
        parts_left -= 1
        if parts_left < 0 or depth > MAX_DEPTH:
            raise MalformedError("the value is too large")
        if data is None or type(data) in _SCALARS:
            return data
        match data:
            case Ext():
                return bytes(data.data)
            case ["list", *parts]:
                return [one(part, depth + 1) for part in parts]
            case ["tuple", *parts]:
                return tuple([one(part, depth + 1) for part in parts])
            case ["dict", *parts] if len(parts) <= 2 * room.keys:
                values = [one(part, depth + 1) for part in parts]
                return dict(zip(_as_keys(values[::2]), values[1::2], strict=True))
            case ["set", *parts] if len(parts) <= room.keys:
                return frozenset(_as_keys([one(part, depth + 1) for part in parts]))
            case ["int", str(digits)]:
                return _from_hex(digits)
            case ["fraction", str(numerator), str(denominator)]:
                return Fraction(_from_hex(numerator), _from_hex(denominator))
            case ["complex", float(real), float(imaginary)]:
                return complex(real, imaginary)
            case ["array", str(dtype), list(shape), Ext() | int() as content]:
                found = array(dtype, shape, content)
                return as_torch(found) if tensors and dtype == BFLOAT16 else found
            case ["tensor", str(dtype), list(shape), Ext() | int() as content] if tensors:
                return as_torch(array(dtype, shape, content))
            case ["draw", int(seed)] if tensors:
                return Draw(seed)
            case ["reference", int(number), str(name), bool(is_model), bool(is_callable)]:
                return resolve(Reference(number, name[:80], is_model, is_callable))
        raise MalformedError("not a known kind of value")

    try:
        return one(data, 0)
    except (TypeError, ValueError, ArithmeticError, KeyError) as error:
        raise MalformedError(str(error)) from None
    finally:
        unread.clear()  # the closures above are a cycle, which would keep the message in memory


def _as_dtype_name(value: Any) -> str | None:
    kinds = tuple(sys.modules[name].dtype for name in ("numpy", "torch") if name in sys.modules)
    return str(value).removeprefix("torch.") if isinstance(value, kinds) else None


def _from_sympy(value: Any) -> bool | float | None:
    """Truth values, and real numbers that are not rational, such as `oo` and `sqrt(2)`."""
    sympy = sys.modules.get("sympy")
    if not sympy or not isinstance(value, sympy.Basic):
        return None
    if value is sympy.true or value is sympy.false:
        return bool(value)
    return float(value) if value.is_number and value.is_extended_real else None


def _as_keys(keys: list[Any]) -> list[Any]:
    if len(keys) > MAX_SAME_HASH and max(Counter(map(hash, keys)).values()) > MAX_SAME_HASH:
        raise MalformedError("the keys collide")
    return keys


def _hex(number: int) -> str:
    if number.bit_length() > 4 * (MAX_DIGITS - 1):
        raise TooLargeError
    return format(number, "x")


def _from_hex(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise MalformedError("the number is too long")
    return int(digits, 16)
