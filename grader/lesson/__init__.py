"""A course's lesson as one page that needs no network, and the links that lead into it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from grader.course import Assignment, Course
from grader.errors import UserError
from grader.files import replace_file
from grader.reports.links import NO_LESSON, LessonLinks, SectionLink
from grader.result import Result
from grader.text import _

PAGE_FILE = "lesson.html"
FROM_HANDOUT = f"feedback/{PAGE_FILE}"  # a folder that is never read as part of the work


def lesson_page(course: Course, language: str) -> str:
    """The whole page, which needs no server."""
    from grader.lesson.page import render_lesson

    if not course.lesson:
        raise UserError(_("This course has no lesson."))
    return render_lesson(course, language)


def write_lesson(course: Course, language: str, folder: Path) -> Path:
    replace_file(folder / PAGE_FILE, lesson_page(course, language).encode("utf-8"))
    return folder / PAGE_FILE


def write_for_handout(course: Course, language: str, work_folder: Path) -> None:
    """Put the lesson at `FROM_HANDOUT`, if the handout in this folder links to it."""
    handout = work_folder / "handout.md"
    if course.lesson and handout.is_file() and FROM_HANDOUT.encode() in handout.read_bytes():
        write_lesson(course, language, (work_folder / FROM_HANDOUT).parent)


def warm_up(course: Course, language: str) -> None:
    """Render the page now, while waiting for something else."""
    with suppress(UserError):
        lesson_page(course, language)


def lesson_beside(
    result: Result, assignment: Assignment | None, language: str, folder: Path
) -> LessonLinks:
    """For a report in `folder`. If it has something to explain, the lesson is written there too."""
    if assignment and any(item.status in ("failed", "limit") for item in result.items):
        with suppress(UserError):  # no lesson, or no room for it: the report still matters
            write_lesson(assignment.course, language, folder)
            return lesson_links(assignment, PAGE_FILE)
    return NO_LESSON


def lesson_links(assignment: Assignment, page: str) -> LessonLinks:
    """For a report whose reader finds the lesson at the address `page`."""
    course, rubric = assignment.course, assignment.rubric
    links: dict[str | None, SectionLink] = {
        id: SectionLink(id, title, f"{page}#{id}") for id, title in course.lesson_sections.items()
    }
    mistakes, points = rubric.mistakes.items(), course.outline.knowledge.items()
    return LessonLinks(
        mistakes={id: links[each.lesson] for id, each in mistakes if each.lesson in links},
        items={each.id: links[each.lesson] for each in rubric.items if each.lesson in links},
        knowledge={id: links[each.lesson] for id, each in points if each.lesson in links},
    )
