"""Tests a course as its author would want: its files, its texts and its sample submissions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.authoring import translations
from grader.authoring.public_code import public_code
from grader.authoring.samples import Sample, lost_items, samples_of, surprises
from grader.course import Assignment, Course
from grader.course.layout import in_language
from grader.errors import CourseError, SubmissionError
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import read_submission
from grader.text import Catalogue, Text, _


def course_problems(course: Course) -> Iterator[Text]:
    """Faults in what the assignments share."""
    if not course.ids:
        yield _("The course has no rubrics yet. Add an assignment with `grade new ID`.")
    for starter in course.folder.glob("*/starter"):
        if starter.parent.name not in course.ids:
            yield _missing(course, course.root / "rubrics" / f"{starter.parent.name}.yaml")
    yield from _untranslated(course, translations.texts_of_course(course), course.catalogue)


def assignment_problems(grader: Grader, assignment_id: str, key_count: int) -> Iterator[Text]:
    try:
        assignment = grader.course.assignment(assignment_id)
        checks = grader.suite(assignment_id).checks
        public_code(assignment)
    except CourseError as error:
        yield error.describe()
        return
    course, samples = assignment.course, samples_of(assignment)
    yield from _missing_files(assignment, samples)
    texts = translations.texts_of_assignment(assignment)
    yield from _untranslated(course, texts, assignment.catalogue)
    keys = [PRACTICE_KEY]
    if any(check.keyed for check in checks):
        keys += [f"validate {number}".encode() for number in range(1, key_count)]
    for sample in samples:
        place = sample.folder.relative_to(course.root).as_posix()
        for problem in _sample_problems(grader, assignment, sample, keys):
            yield _("{place}: {message}", place=place, message=problem)


def _sample_problems(
    grader: Grader, assignment: Assignment, sample: Sample, keys: list[bytes]
) -> list[Text]:
    if sample.kind == "wrong" and sample.mistake not in assignment.rubric.mistakes:
        return [_("The rubric has no mistake `{id}`.", id=sample.mistake)]
    try:
        submission = read_submission(sample.folder)
    except SubmissionError as error:
        return [error.describe()]
    verdicts = set()
    for number, key in enumerate(keys):
        result = grader.grade(assignment.id, submission, key, show_draw=True)
        problems = list(surprises(assignment, sample, result))
        verdicts.add(tuple(item.id for item in lost_items(result)))
        if not problems and len(verdicts) > 1:
            problems = [_("It loses other items than it does on the practice draw.")]
        if problems and number:
            return [_("On draw {draw}: {problem}", draw=number + 1, problem=p) for p in problems]
        if problems:
            return problems
    return []


def _missing_files(assignment: Assignment, samples: list[Sample]) -> Iterator[Text]:
    course = assignment.course
    handout = assignment.folder / "handout.md"
    needed = [handout, assignment.folder / "starter", assignment.reference]
    for language in course.outline.languages[1:]:
        if in_language(handout, language) == handout:
            needed.append(handout.with_suffix(f".{language}.md"))
    shown = {sample.mistake for sample in samples if sample.kind == "wrong"}
    unshown = [mistake for mistake in assignment.rubric.mistakes if mistake not in shown]
    needed += [course.reference / "wrong" / assignment.id / mistake for mistake in unshown]
    return (_missing(course, path) for path in needed if not path.exists())


def _missing(course: Course, path: Path) -> Text:
    return _("{file} is missing.", file=path.relative_to(course.root).as_posix())


def _untranslated(course: Course, texts: Iterable[str], catalogue: Catalogue) -> Iterator[Text]:
    # The texts are written in the first language.
    for language in course.outline.languages[1:]:
        for text in translations.untranslated(texts, catalogue.messages(language)):
            yield _(
                "No `{language}` translation with the same placeholders: {text}",
                language=language,
                text=text,
            )
