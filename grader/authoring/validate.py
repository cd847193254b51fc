"""Tests a course as its author would want: its files, its texts and its sample submissions."""

from __future__ import annotations

import ast
import atexit
import json
import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

from grader.authoring import translations
from grader.authoring.lesson_checks import lesson_problems, prose_problems
from grader.authoring.public_code import public_code
from grader.authoring.release import write_new_folder
from grader.authoring.surprises import lost_items, surprises, wrong_score
from grader.authoring.variants import require_sound_variants
from grader.checks.lint import unknown_names
from grader.checks.suite import Suite
from grader.course import Assignment, Course
from grader.course.layout import in_language
from grader.course.requirements import require_installed
from grader.errors import CourseError, Location, SubmissionError
from grader.grading import PRACTICE_KEY, Grader
from grader.samples import Sample, samples_of
from grader.text import Catalogue, Text, _


def course_problems(course: Course) -> Iterator[Text]:
    """Faults in what the assignments share."""
    if not course.ids:
        yield _("The course has no rubrics yet. Add an assignment with `grade new ID`.")
    for starter in course.folder.glob("*/starter"):
        if starter.parent.name not in course.ids:
            yield _missing(course, course.root / "rubrics" / f"{starter.parent.name}.yaml")
    yield from lesson_problems(course)
    yield from _untranslated(course, translations.texts_of_course(course), course.catalogue)


def problems_by_assignment(
    course: Course, ids: Sequence[str], key_count: int, jobs: int, variant_count: int = 1
) -> Iterator[tuple[str, list[Text]]]:
    """Each assignment's problems, in order. `jobs` processes share out all the samples."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        started = []
        for assignment_id in ids:
            problems, samples = _before_grading(course, assignment_id)
            grade = partial(_in_worker, key_count=key_count, variant_count=variant_count)
            graded = pool.map(grade, samples)
            started.append((assignment_id, problems, graded))
        for assignment_id, problems, graded in started:
            yield assignment_id, [*problems, *(problem for found in graded for problem in found)]
    finally:
        pool.shutdown(cancel_futures=True)


def write_samples(assignments: Iterable[Assignment], folder: Path) -> None:
    """Each as `KIND/ID/NAME/`, a path from which `grade submit` can tell the assignment."""
    files = {
        f"{sample.kind}/{assignment.id}/{sample.name}/{name}": content
        for assignment in assignments
        for sample in samples_of(assignment, "right", "wrong")
        for name, content in sample.submission().files.items()
    }
    write_new_folder(files, folder)


def _before_grading(course: Course, assignment_id: str) -> tuple[list[Text], list[Sample]]:
    """What is wrong with the assignment's files, and the samples that can be graded."""
    try:
        assignment = course.assignment(assignment_id)
        require_installed(assignment.id, assignment.rubric.requires)
        Suite(assignment)
        public_code(assignment)
        require_sound_variants(assignment)
    except CourseError as error:
        return [error.describe()], []
    samples = samples_of(assignment)
    texts = translations.texts_of_assignment(assignment)
    problems = [
        *_unknown_names(assignment),
        *_missing_files(assignment, samples),
        *prose_problems(assignment),
        *_untranslated(course, texts, assignment.catalogue),
    ]
    return problems, samples


@cache
def _workers_grader(root: Path) -> Grader:
    grader = Grader(Course(root), own_work=True)
    atexit.register(grader.close)
    return grader


def _in_worker(sample: Sample, key_count: int, variant_count: int) -> list[Text]:
    try:
        problems = _sample_problems(
            _workers_grader(sample.assignment.course.root), sample, key_count, variant_count
        )
    except CourseError as error:
        return [error.describe()]
    return [_("{place}: {message}", place=sample.place, message=problem) for problem in problems]


def _sample_problems(
    grader: Grader, sample: Sample, key_count: int, variant_count: int
) -> list[Text]:
    assignment = sample.assignment
    if sample.mistake not in (None, *assignment.rubric.known_mistakes):
        return [_("The rubric has no mistake `{id}`.", id=sample.mistake)]
    try:
        submission = sample.submission()
    except SubmissionError as error:
        return [error.describe()]
    practice = grader.grade(assignment.id, submission, PRACTICE_KEY)
    if problems := [*surprises(sample, practice)] or [*wrong_score(sample, practice)]:
        return problems
    is_keyed = any(check.keyed for check in grader.suite(assignment.id).checks)
    variant_count *= sample.follows_variants
    # The first draws are on variants too, so that trying them takes no longer.
    for number in range(1, max(key_count if is_keyed else 1, variant_count + 1)):
        variant = assignment.variants.numbered(number) if number <= variant_count else None
        # The last draw is kept secret, as a class's is, so that the reruns are tried too.
        key, is_shown = f"validate {number}".encode(), number < key_count - 1
        work = sample.submission(variant) if variant else submission
        result = grader.grade(assignment.id, work, key, show_draw=is_shown)
        problems = list(surprises(sample, result))
        if not problems and lost_items(result).keys() != lost_items(practice).keys():
            problems = [_("It loses other items than it does on the practice draw.")]
        if variant:
            numbers = json.dumps(variant.numbers, ensure_ascii=False)
            problems = [
                _("With {numbers}: {problem}", numbers=numbers, problem=p) for p in problems
            ]
        if problems:
            return [_("On draw {draw}: {problem}", draw=number + 1, problem=p) for p in problems]
    return []


def _unknown_names(assignment: Assignment) -> Iterator[Text]:
    for path in assignment.check_files:
        file = path.relative_to(assignment.course.root).as_posix()
        for line, reason in unknown_names(ast.parse(path.read_bytes()), assignment.rubric):
            yield CourseError(reason, Location(file, line)).describe()


def _missing_files(assignment: Assignment, samples: list[Sample]) -> Iterator[Text]:
    course = assignment.course
    handout = assignment.folder / "handout.md"
    needed = [handout, assignment.folder / "starter", assignment.reference]
    for language in course.outline.languages[1:]:
        if in_language(handout, language) == handout:
            needed.append(handout.with_suffix(f".{language}.md"))
    shown = {sample.mistake for sample in samples}
    unshown = [mistake for mistake in assignment.rubric.mistakes if mistake not in shown]
    needed += [course.reference / "wrong" / assignment.id / f"{id}.diff" for id in unshown]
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
