"""Arrays and tensors as they cross the channel: a dtype, a shape and their bytes."""

from __future__ import annotations

import math
import sys
from functools import lru_cache
from typing import Any

from grader.sandbox.channel import MalformedError

MAX_AXES = 8
DTYPES = (
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
BFLOAT16 = "bfloat16"  # NumPy has none, so it is held as a float32 that says what it was


def dtype_named(name: Any) -> Any:
    import numpy

    if isinstance(name, str) and name == BFLOAT16:
        return numpy.dtype("float32", metadata={BFLOAT16: True})
    return numpy.dtype(name)


def dtype_name(array: Any) -> str:
    name = numpy_name(array.dtype)
    return BFLOAT16 if name == "float32" and BFLOAT16 in (array.dtype.metadata or ()) else name


@lru_cache
def numpy_name(dtype: Any) -> str:
    """NumPy works it out anew each time, which takes longer than sending a small array."""
    return str(dtype.name)


def as_numpy(value: Any) -> Any:
    """An array, a tensor or a NumPy scalar as an array, or else None."""
    # A value cannot come from a library that was never imported.
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and isinstance(value, torch.Tensor):
        tensor = value.detach().to_dense()
        if tensor.dtype == torch.bfloat16:
            return tensor.float().numpy(force=True).view(dtype_named(BFLOAT16))
        return tensor.numpy(force=True)
    if numpy and isinstance(value, numpy.ndarray | numpy.generic):
        array = numpy.asarray(value)
        return array.astype("float64") if array.dtype == numpy.longdouble else array
    return None


def content_of(array: Any) -> memoryview:
    """With no copy, unless the array is out of order in memory."""
    import numpy

    flat = numpy.ascontiguousarray(array, numpy_name(array.dtype)).reshape(-1)
    return flat.view("uint8").data


def size_of(shape: list[Any]) -> int:
    """An empty array of shape (10**9, 0) counts as large: it is, once something loops over it."""
    if len(shape) > MAX_AXES or not all(type(size) is int and size >= 0 for size in shape):
        raise MalformedError("not a shape")
    return math.prod(max(size, 1) for size in shape)


def read_array(dtype: str, shape: list[int], content: Any) -> Any:
    import numpy

    if dtype not in (*DTYPES, BFLOAT16):
        raise MalformedError("not a known kind of array")
    kind = dtype_named(dtype)
    flat = numpy.frombuffer(content, "uint8" if dtype == "bool" else kind)
    return flat.astype(kind).reshape(shape)


def as_torch(array: Any) -> Any:
    import torch

    tensor = torch.from_numpy(array)
    return tensor.bfloat16() if dtype_name(array) == BFLOAT16 else tensor
