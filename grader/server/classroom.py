"""All that one running server holds."""

from __future__ import annotations

import threading
from typing import Annotated

from fastapi import BackgroundTasks, Depends, Path, Request

from grader.course import Assignment, Course
from grader.gradebook import Gradebook, write_report
from grader.gradebook.access import Access
from grader.gradebook.feedback import withdraw_report
from grader.server.downloads import Downloads
from grader.server.marking import Presence
from grader.server.queue import GradingQueue
from grader.server.rates import Rate
from grader.server.refusal import not_found


class Classroom:
    def __init__(self, course: Course, book: Gradebook, queue: GradingQueue) -> None:
        self.course = course
        self.book = book
        self.queue = queue
        self.access = Access(book)
        self.downloads = Downloads(book.folder / ".downloads")
        self.presence = Presence()
        self.requests = Rate(burst=600, per_minute=600)
        self.uploads = Rate(burst=20, per_minute=10)
        self.wrong_tokens = Rate(burst=30, per_minute=30)
        self._rewriting = threading.Lock()

    def redo_reports(self, later: BackgroundTasks, assignment_id: str, *student_ids: str) -> None:
        """Call it inside a change's transaction, so that a kill cannot leave old files standing."""
        for student_id in student_ids:
            withdraw_report(self.book, assignment_id, student_id)
            later.add_task(self._write_report, assignment_id, student_id)

    def _write_report(self, assignment_id: str, student_id: str) -> None:
        with self._rewriting:  # one at a time, so that the last is the newest
            write_report(self.book, assignment_id, student_id)


async def _classroom(request: Request) -> Classroom:
    room: Classroom = request.app.state.room
    return room


Room = Annotated[Classroom, Depends(_classroom)]


async def _assignment(room: Room, assignment_id: str) -> Assignment:
    if assignment_id not in room.course.ids:
        raise not_found()
    return room.course.assignment(assignment_id)


Chosen = Annotated[Assignment, Depends(_assignment)]
RowId = Annotated[int, Path(ge=0, lt=2**63)]
