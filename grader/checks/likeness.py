"""Says how a wrong array relates to the right one, where one plain relation explains all of it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from grader.text import Text, _

MAX_NUMBERS = 2**21  # beyond that, looking would take longer than the check
_PRECISION = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 1e-5, "float64": 0}


def how_arrays_differ(
    found: Any, right: Any, dtypes: tuple[str | None, str], is_close: Callable[[Any], Any]
) -> Text | None:
    """`is_close` says which entries of an array would pass for those of `right`."""
    if not 0 < found.size == right.size <= MAX_NUMBERS:
        return None
    if found.shape == right.shape and (how := _of_values(found, right, dtypes, is_close)):
        return how
    for first, second in combinations(range(found.ndim), 2):
        turned = found.swapaxes(first, second)
        if turned.shape == right.shape and min(found.shape) > 1 and is_close(turned).all():
            if found.ndim == 2:
                return _("It is the transpose of the right one.")
            return _(
                "It is right with axes {first} and {second} swapped.", first=first, second=second
            )
    if found.shape != right.shape and is_close(found.reshape(right.shape)).all():
        return _("Its numbers are right, and only its shape is wrong.")
    return None


def _of_values(
    found: Any, right: Any, dtypes: tuple[str | None, str], is_close: Callable[[Any], Any]
) -> Text | None:
    if count := int(np.isnan(found).sum()):
        return _("NaN is in {count} of its {size} entries.", count=count, size=found.size)
    if _is_rounded(found, right, *dtypes):
        return _("Its dtype is `{found}`, not `{expected}`.", found=dtypes[0], expected=dtypes[1])
    finite = np.isfinite(right) & np.isfinite(found)
    if np.iscomplexobj(right) or len(np.unique(right[finite])) < 3:
        return None  # too few values to show a pattern
    if not found.any():
        return _("Every entry is 0.")
    ours, theirs = right[finite], found[finite]
    factor = float(theirs @ ours / (ours @ ours))
    if abs(factor - 1) > 1e-3 and factor and is_close(found / factor).all():
        return _("Every entry is {factor} times the right one.", factor=f"{factor:.4g}")
    if is_close(found - (offset := float(np.mean(theirs - ours)))).all():
        return _("Every entry is off by {offset}.", offset=f"{offset:.4g}")
    return None


def _is_rounded(found: Any, right: Any, dtype: str | None, right_dtype: str) -> bool:
    """Whether a coarser dtype is all that is wrong."""
    if dtype is None or right_dtype not in _PRECISION:
        return False
    if dtype not in _PRECISION:
        return "int" in dtype and bool((np.abs(found - right) < 1).all())
    error = _PRECISION[dtype]
    return error > _PRECISION[right_dtype] and np.allclose(found, right, error, error)
