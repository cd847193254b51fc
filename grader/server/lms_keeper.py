"""Keeps the connected courses of an LMS in step with the class, in the background."""

from __future__ import annotations

from grader.gradebook import Gradebook
from grader.gradebook.lti import LmsCourses
from grader.lms.lti import is_installed
from grader.operations import Context
from grader.operations.lti import LMS
from grader.server.background import Stopping


def keep_in_step(book: Gradebook, stopping: Stopping) -> None:
    if LmsCourses(book.db).connected() and is_installed():
        from grader.operations.lti_sync import exchange  # it needs the extra

        exchange(Context(book, LMS), stopping=stopping)
