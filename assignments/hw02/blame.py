"""`local_affine` may well call `merge_affine`, and one fault should be reported once."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress

from numpy.typing import ArrayLike

from grader.checks import Student, SubmissionError, as_array, as_list, depends_on, matches, tensor


def unless_from_merge(
    student: Student, found: object, layers: Iterable[ArrayLike]
) -> AbstractContextManager[None]:
    """Charge a failure to `merge_affine` if `found` is just what that makes of these layers."""
    with suppress(SubmissionError):
        merged = as_list(student.merge_affine(*map(tensor, layers)), length=2)
        if matches(found, [as_array(entry) for entry in merged]):
            return depends_on("merge-affine")
    return nullcontext()
