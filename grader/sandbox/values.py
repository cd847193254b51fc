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
from numbers import Integral, Rational, Real
from typing import Any

from msgspec.msgpack import Ext

from grader.sandbox.channel import MAX_DEPTH, MAX_VALUES, MalformedError

MAX_KEYS = 5_000
MAX_SAME_HASH = 32  # keys chosen to collide make a dict or a set quadratic
MAX_DIGITS = 1_024
DTYPES = ("bool", "int64", "float32", "float64")


class TooLargeError(Exception):
    """A value is past the limits above."""


@dataclass(frozen=True)
class Tensor:
    """An argument that reaches the student as a `torch.Tensor`."""

    array: Any


@dataclass(frozen=True)
class Reference:
    """An object that stays in the student process."""

    number: int
    type_name: str
    is_model: bool
    is_callable: bool


def encode(value: object, keep: Callable[[Any], Reference], *, arrays: bool) -> Any:
    """`keep` is given whatever is not plain data. Without `arrays`, they cross as lists."""
    remaining = MAX_VALUES

    def each(values: Iterable[object], depth: int) -> list[Any]:
        return [one(value, depth + 1) for value in values]

    def one(value: Any, depth: int) -> Any:
        nonlocal remaining
        remaining -= 1
        if remaining < 0 or depth > MAX_DEPTH:
            raise TooLargeError
        kind = type(value)
        if value is None or kind in (bool, float):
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
        if isinstance(value, Mapping | Set) and len(value) > MAX_KEYS:
            raise TooLargeError
        if isinstance(value, Mapping):
            return ["dict", *each((part for pair in value.items() for part in pair), depth)]
        if isinstance(value, set | frozenset):
            return ["set", *each(value, depth)]
        if isinstance(value, Tensor):
            return ["tensor", *_array_parts(value.array)]
        if (array := _as_array(value)) is not None:
            if arrays and array.ndim and array.dtype.kind in "biuf":
                return ["array", *_array_parts(array)]
            return one(array.tolist(), depth + 1)
        if isinstance(value, Integral):
            return one(int(value), depth + 1)
        if isinstance(value, Rational):
            return ["fraction", _hex(int(value.numerator)), _hex(int(value.denominator))]
        if isinstance(value, Real | Decimal):
            return float(value)
        if (plain := _from_sympy(value)) is not None:
            return plain
        if isinstance(value, Sequence | Iterator | Set | ValuesView):
            return ["list", *each(value, depth)]
        kept = keep(value)
        return ["reference", kept.number, kept.type_name, kept.is_model, kept.is_callable]

    return one(value, 0)


def decode(data: Any, resolve: Callable[[Reference], object], *, tensors: bool) -> Any:
    """The inverse of `encode`. It trusts nothing, and raises only `MalformedError`."""
    remaining = MAX_VALUES

    def one(data: Any, depth: int) -> Any:
        nonlocal remaining
        remaining -= 1
        if remaining < 0 or depth > MAX_DEPTH:
            raise MalformedError("the value is too large")
        if data is None or type(data) in (bool, int, float, str):
            return data
        match data:
            case Ext():
                return bytes(data.data)
            case ["list", *parts]:
                return [one(part, depth + 1) for part in parts]
            case ["tuple", *parts]:
                return tuple([one(part, depth + 1) for part in parts])
            case ["dict", *parts] if len(parts) <= 2 * MAX_KEYS:
                values = [one(part, depth + 1) for part in parts]
                return dict(zip(_as_keys(values[::2]), values[1::2], strict=True))
            case ["set", *parts] if len(parts) <= MAX_KEYS:
                return frozenset(_as_keys([one(part, depth + 1) for part in parts]))
            case ["int", str(digits)]:
                return _from_hex(digits)
            case ["fraction", str(numerator), str(denominator)]:
                return Fraction(_from_hex(numerator), _from_hex(denominator))
            case ["array", str(dtype), list(shape), Ext(data=content)]:
                return _array(dtype, shape, content)
            case ["tensor", str(dtype), list(shape), Ext(data=content)] if tensors:
                import torch

                return torch.from_numpy(_array(dtype, shape, content))
            case ["reference", int(number), str(name), bool(is_model), bool(is_callable)]:
                return resolve(Reference(number, name[:80], is_model, is_callable))
        raise MalformedError("not a known kind of value")

    try:
        return one(data, 0)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise MalformedError(str(error)) from None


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


def _as_array(value: Any) -> Any:
    # A value cannot come from a library that was never imported.
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and isinstance(value, torch.Tensor):
        tensor = value.detach().to_dense()
        return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True)
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        array = numpy.asarray(value)
        return array.astype("float64") if array.dtype == numpy.longdouble else array
    return None


def _array_parts(array: Any) -> list[Any]:
    if array.size > 4 * MAX_VALUES:
        raise TooLargeError
    if array.dtype.name not in DTYPES:
        array = array.astype("float64" if array.dtype.kind == "f" else "int64")
    return [array.dtype.name, list(array.shape), Ext(0, array.tobytes())]


def _array(dtype: str, shape: list[Any], content: Any) -> Any:
    import numpy

    # An empty array of shape (10**9, 0) is tiny, until something loops over it.
    if dtype not in DTYPES or len(shape) > 8 or not all(type(size) is int for size in shape):
        raise MalformedError("not a known kind of array")
    if numpy.prod([max(size, 1) for size in shape], dtype=float) > 4 * MAX_VALUES:
        raise MalformedError("the array is too large")
    if any(size < 0 for size in shape):
        raise MalformedError("not a shape")
    return (
        numpy.frombuffer(content, "uint8" if dtype == "bool" else dtype)
        .astype(dtype)
        .reshape(shape)
    )


def _hex(number: int) -> str:
    if number.bit_length() > 4 * (MAX_DIGITS - 1):
        raise TooLargeError
    return format(number, "x")


def _from_hex(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise MalformedError("the number is too long")
    return int(digits, 16)
