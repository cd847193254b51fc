"""Finds other points than the corners in training that cannot be watched, as in NumPy."""

from contextlib import suppress
from typing import Any

from common.logits import CORNERS, same_logits
from grader.checks import Array, Student, SubmissionError, as_model, inside
from grader.checks.networks import logits_of


def depends_on_other_points(student: Student, probes: Array, at_probes: Array) -> bool:
    """Whether `fit` repeats, but gives another model once those points are moved."""
    with suppress(SubmissionError):
        moved = logits_of(as_model(fit_with_points_moved(student.fit, CORNERS)), probes)
        if not same_logits(moved, at_probes):
            return same_logits(logits_of(as_model(student.fit()), probes), at_probes)
    return False


@inside
def fit_with_points_moved(fit: Any, corners: Any) -> Any:
    """In each array that lists the four corners, the other rows are moved while `fit` runs."""
    import sys

    import numpy as np

    moved: dict[int, tuple[Any, Any]] = {}
    lines_left = 5000  # data is made before the loop, and tracing is slow

    def move(points: Any) -> None:
        is_corner = (points[:, None] == corners).all(axis=2)
        if is_corner.any(axis=0).all() and points.flags.writeable:
            moved[id(points)] = points, points.copy()
            points[~is_corner.any(axis=1)] += 13  # far enough that none lands on a corner

    def look(frame: Any, _event: str, _value: object) -> Any:
        nonlocal lines_left
        if not lines_left or frame.f_globals is not fit.__globals__:
            return None
        lines_left -= 1
        named = map(frame.f_globals.get, frame.f_code.co_names)
        for value in (*frame.f_locals.values(), *named):
            if isinstance(value, np.ndarray) and value.shape[1:] == (2,) and id(value) not in moved:
                move(value)
        return look

    sys.settrace(look)
    try:
        return fit()
    finally:
        sys.settrace(None)
        for points, original in reversed(moved.values()):
            points[:] = original
