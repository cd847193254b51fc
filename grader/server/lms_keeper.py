"""Keeps the connected courses of an LMS in step with the class, in the background."""

from __future__ import annotations

import logging
import threading

from grader.gradebook import Gradebook
from grader.gradebook.lti import LmsCourses
from grader.lms.lti import is_installed
from grader.operations import Context
from grader.operations.lti import LMS

_LOOK_SECONDS = 1
_RETRY_SECONDS = 30

_log = logging.getLogger(__name__)


class LmsKeeper:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _keep(self) -> None:
        pause = _LOOK_SECONDS
        while is_installed() and not self._closed.wait(pause):
            try:
                if LmsCourses(self._book.db).connected():
                    from grader.operations.lti_sync import exchange  # it needs the extra

                    exchange(Context(self._book, LMS), stopping=self._closed.is_set)
                pause = _LOOK_SECONDS
            except Exception:
                _log.exception("The LMS could not be kept in step. This will be tried again.")
                pause = _RETRY_SECONDS
