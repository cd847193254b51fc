"""Keeps the machine's trouble out of grades. All of it is seen from outside the student process."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from grader.errors import MachineError, machine_error

if TYPE_CHECKING:
    from grader.result import Result

PAUSES = (0, 0.5, 2)  # seconds before each try


class Machine:
    """Remembers what went wrong while one submission was graded, whoever caught the exception."""

    def __init__(self) -> None:
        self.shortage: MachineError | None = None
        """The code got less than its limits promise, which may be why it lost points."""
        self._failure: MachineError | None = None
        self._is_grading = False

    def retrying(self, grade: Callable[[], Result]) -> Result:
        """The first result that owes no loss to the machine. After the last try, its error."""
        for pause in PAUSES:
            time.sleep(pause)
            self.shortage, self._failure, self._is_grading = None, None, True
            try:
                with self.watching():
                    result = grade()
                if not (self._failure or (self.shortage and result.lost_automatic_points)):
                    return result
            except Exception:
                if not self._failure:
                    raise
            finally:
                self._is_grading = False
        trouble = self._failure or self.shortage
        assert trouble
        raise trouble

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note the machine's failure in the block. A try that has met one goes no further."""
        if self._is_grading and self._failure:
            raise self._failure
        try:
            yield
        except Exception as error:
            if (failure := machine_error(error)) is None:
                raise
            self._failure = failure
            raise failure from None
