"""Finds links to the lesson that lead nowhere, and marking guides that do not fit their rubric."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.course import Assignment, Course
from grader.course.lesson import HANDOUT_LINK, SECTION, guide_entries, read_prose
from grader.text import LANGUAGES, Text, _, listed

_INNER_LINK = re.compile(r"\]\(#([^)]*)\)")


def lesson_problems(course: Course) -> Iterator[Text]:
    named = (point.lesson for point in course.outline.knowledge.values())
    yield from _broken_links(course, course.folder / "course.yaml", named)
    for path in dict.fromkeys(course.lesson.values()):
        text = read_prose(path)
        ids = [section["id"] for section in SECTION.finditer(text)]
        if sorted(ids) != sorted(course.lesson_sections):
            reason = _("It needs each section once: {ids}.", ids=listed(course.lesson_sections))
            yield _at(course, path, reason)
        own = {"playground"} if re.search(r"^::: *playground", text, re.MULTILINE) else set()
        yield from _broken_links(course, path, sorted(set(_INNER_LINK.findall(text)) - own))


def prose_problems(assignment: Assignment) -> Iterator[Text]:
    course, rubric = assignment.course, assignment.rubric
    named = [mistake.lesson for mistake in rubric.mistakes.values()]
    named += [item.lesson for item in rubric.items]
    yield from _broken_links(course, assignment.rubric_path, named)
    for handout in filter(Path.is_file, dict.fromkeys(map(assignment.handout, LANGUAGES))):
        links = HANDOUT_LINK.finditer(handout.read_bytes())
        ids = (link["id"].decode(errors="replace") for link in links if link["id"])
        yield from _broken_links(course, handout, ids)
    criteria = [each.id for item in rubric.items if item.review for each in item.review.criteria]
    for guide in dict.fromkeys(assignment.guide_files.values()):
        if sorted(guide_entries(dict.fromkeys(LANGUAGES, guide))) != sorted(criteria):
            reason = _(
                "It needs one `## ` heading for each criterion: {ids}.", ids=listed(criteria)
            )
            yield _at(course, guide, reason)


def _broken_links(course: Course, path: Path, ids: Iterable[str | None]) -> Iterator[Text]:
    for id in dict.fromkeys(ids):
        if id is not None and id not in course.lesson_sections:
            yield _at(course, path, _("The lesson has no section `{id}`.", id=id))


def _at(course: Course, path: Path, reason: Text) -> Text:
    return _("{place}: {message}", place=path.relative_to(course.root).as_posix(), message=reason)
