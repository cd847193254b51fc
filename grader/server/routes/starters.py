"""A student's handout and starter, with their own numbers where the class has them."""

from __future__ import annotations

from base64 import b64encode

from fastapi import APIRouter, Request, Response

from grader.authoring.starter import NOTEBOOK, starter_files
from grader.course import Assignment
from grader.gradebook import Gradebook
from grader.intake import Submission
from grader.operations.own_numbers import variant_for
from grader.remote.protocol import Starter
from grader.server.auth import STUDENTS_ONLY, Student
from grader.server.classroom import Chosen, Room
from grader.server.pages import LESSON, server_url
from grader.server.refusal import not_found
from grader.text import current_language

api = APIRouter(prefix="/api", tags=["students"], dependencies=STUDENTS_ONLY)
pages = APIRouter(dependencies=STUDENTS_ONLY)


def student_files(
    book: Gradebook, assignment: Assignment, student_id: str, notebook: bool, lesson: str = ""
) -> dict[str, bytes]:
    """`handout.md` and the starter, in the language of the request."""
    variant = variant_for(book, assignment, student_id)
    return starter_files(assignment, current_language.get(), notebook, lesson, variant)


@api.get("/assignments/{assignment_id}/starter")
def starter(room: Room, student: Student, assignment: Chosen, notebook: bool = False) -> Starter:
    """Your handout and starter."""
    files = student_files(room.book, assignment, student, notebook)
    return Starter(
        variant_for(room.book, assignment, student).name,
        {name: b64encode(content).decode() for name, content in files.items()},
    )


@pages.get("/assignments/{assignment_id}/starter")
def download(
    request: Request, room: Room, student: Student, assignment: Chosen, notebook: bool = False
) -> Response:
    """A zip of one folder, named so that `grade submit` knows its assignment."""
    files = student_files(room.book, assignment, student, notebook, server_url(request) + LESSON)
    folder = Submission({f"{assignment.id}/{name}": content for name, content in files.items()})
    return room.downloads.zipped(folder, f"{assignment.id}{'-notebook' * notebook}.zip")


@pages.get("/assignments/{assignment_id}/starter.ipynb")
def notebook_alone(request: Request, room: Room, student: Student, assignment: Chosen) -> Response:
    files = student_files(room.book, assignment, student, True, server_url(request) + LESSON)
    if NOTEBOOK not in files:
        raise not_found()
    headers = {"Content-Disposition": f'attachment; filename="{NOTEBOOK}"'}
    return Response(files[NOTEBOOK], headers=headers, media_type="application/x-ipynb+json")
