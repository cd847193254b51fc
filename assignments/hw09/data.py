"""Reads what `make_data` returns."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from grader.checks import Array, Student, _, as_array, as_dict, as_list, fail

SPLITS = ("train", "val", "test")


class Split(NamedTuple):
    points: Array
    labels: Array


Data = dict[str, Split]


# Checks in several files need the data. `student` is new for each submission.
@lru_cache(maxsize=1)
def read_data(student: Student) -> Data:
    return _make_data(student)


def expect_same_data_again(student: Student) -> None:
    first, second = read_data(student), _make_data(student)
    if not all(all(map(np.array_equal, first[name], second[name])) for name in SPLITS):
        message = _("Two calls of `make_data()` give different data.")
        hint = _("Inside `make_data`, seed every random generator that it uses.")
        fail(message, at=student.make_data, hint=hint)


def _make_data(student: Student) -> Data:
    found, data = as_dict(student.make_data(), keys=SPLITS), {}
    for split in SPLITS:
        name = f"result[{split!r}]"
        x, y = as_list(found[split], name, length=2)
        count = len(as_list(x, f"{name}[0]"))
        points = as_array(x, f"{name}[0]", shape=(count, 2))
        is_column = as_array(y, f"{name}[1]").ndim == 2
        labels = as_array(y, f"{name}[1]", shape=(count, 1) if is_column else (count,)).ravel()
        if not count or not np.isin(labels, (0, 1)).all():
            message = _("`{split}` needs points whose labels are all 0 or 1.", split=split)
            fail(message, at=student.make_data)
        data[split] = Split(points, labels)
    return data
