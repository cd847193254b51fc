"""What `grade validate` asks of an assignment's variants before it grades anything."""

from __future__ import annotations

import re

from grader.authoring.starter import starter_files
from grader.course import Assignment
from grader.course.layout import in_language, source_files
from grader.course.placeholders import expressions_in
from grader.errors import CourseError, Location
from grader.text import LANGUAGES, _

_TRIED = 20


def require_sound_variants(assignment: Assignment) -> None:
    """Each variant is repeatable, and a learner can tell it from the others in every language."""
    variants = assignment.variants
    if not variants.exist:
        return
    place = Location(variants.path.relative_to(assignment.course.root).as_posix())
    tried = [variants.default, *map(variants.numbered, range(1, _TRIED + 1))]
    if tried[1:] != list(map(variants.numbered, range(1, _TRIED + 1))):
        raise CourseError(_("`numbers` must take all of its randomness from `rng`."), place)
    for language in LANGUAGES:
        for variant in tried:
            starter_files(assignment, language, variant=variant)
        for name, number in variants.default.numbers.items():
            varies = any(variant.numbers[name] != number for variant in tried)
            if varies and not _is_shown(assignment, language, name):
                message = _(
                    "`{name}` varies, but no `vary:` comment in `{file}` or the starter names it.",
                    name=name,
                    file=assignment.handout(language).name,
                )
                raise CourseError(message, place)
        _require_same_writeups(assignment, language)


def _is_shown(assignment: Assignment, language: str, name: str) -> bool:
    starter = source_files(assignment.folder / "starter")
    paths = [assignment.handout(language), *(in_language(path, language) for path in starter)]
    texts = (path.read_text("utf-8-sig", errors="replace") for path in paths if path.is_file())
    return any(re.search(rf"\b{re.escape(name)}\b", " ".join(expressions_in(t))) for t in texts)


def _require_same_writeups(assignment: Assignment, language: str) -> None:
    """An unwritten write-up is told by comparing it with the one starter."""
    default = assignment.starter(language)
    varied = assignment.starter(language, assignment.variants.numbered(1))
    for review in filter(None, (item.review for item in assignment.rubric.items)):
        if default.get(review.file) != varied.get(review.file):
            message = _("A write-up's starter cannot vary. Keep the numbers in the handout.")
            raise CourseError(
                message, Location(f"assignments/{assignment.id}/starter/{review.file}")
            )
