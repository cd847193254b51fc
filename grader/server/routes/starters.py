"""A student's handout and starter, with their own numbers where the class has them."""

from __future__ import annotations

from base64 import b64encode

from fastapi import APIRouter

from grader.authoring.starter import starter_files
from grader.course import Assignment
from grader.gradebook import Gradebook
from grader.operations.own_numbers import variant_for
from grader.remote.protocol import Starter
from grader.server.auth import STUDENTS_ONLY, Student
from grader.server.classroom import Chosen, Room
from grader.text import current_language

api = APIRouter(prefix="/api", tags=["students"], dependencies=STUDENTS_ONLY)


def student_files(
    book: Gradebook, assignment: Assignment, student_id: str, notebook: bool = False
) -> dict[str, bytes]:
    """`handout.md` and the starter, in the language of the request."""
    variant = variant_for(book, assignment, student_id)
    return starter_files(assignment, current_language.get(), notebook, variant=variant)


@api.get("/assignments/{assignment_id}/starter")
def starter(room: Room, student: Student, assignment: Chosen, notebook: bool = False) -> Starter:
    """Your handout and starter."""
    files = student_files(room.book, assignment, student, notebook)
    return Starter(
        variant_for(room.book, assignment, student).name,
        {name: b64encode(content).decode() for name, content in files.items()},
    )
