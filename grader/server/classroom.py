"""All that one running server holds."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Path, Request

from grader.course import Assignment, Course
from grader.gradebook import Gradebook
from grader.gradebook.access import Access
from grader.gradebook.database import now
from grader.server.documents import Documents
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
        self.documents = Documents(course, book)
        self.downloads = Downloads(book.folder / ".downloads")
        self.presence = Presence()
        self.requests = Rate(burst=600, per_minute=600)
        self.uploads = Rate(burst=20, per_minute=10)
        self.wrong_tokens = Rate(burst=30, per_minute=30)

    def opened(self) -> list[Assignment]:
        """The assignments that students see."""
        opened = self.book.rules.opened(now())
        return [each for each in self.course.assignments() if each.id in opened]


async def classroom_of(request: Request) -> Classroom:
    room: Classroom = request.app.state.room
    return room


Room = Annotated[Classroom, Depends(classroom_of)]


async def _assignment(request: Request, assignment_id: str) -> Assignment:
    room = await classroom_of(request)
    if assignment_id not in room.course.ids:
        raise not_found()
    return room.course.assignment(assignment_id)


Chosen = Annotated[Assignment, Depends(_assignment)]
RowId = Annotated[int, Path(ge=0, lt=2**63)]
