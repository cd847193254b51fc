"""The class report as one HTML page."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from grader.course import Assignment
from grader.errors import UserError
from grader.files import replace_file
from grader.gradebook import STATES, Grade, Gradebook
from grader.insights.lessons import attention, lessons, scores
from grader.insights.tally import MOST_NAMED, Author, Tally
from grader.reports import REPORT_FILE
from grader.text import _

TEMPLATES = Path(__file__).parent / "templates"
_FAILURES_SHOWN = 3


def report_beside(grade: Grade) -> str:
    """Where `grade batch` puts a student's report, seen from the class report."""
    return quote(f"{grade.assignment}/{grade.student.folder}/{REPORT_FILE}")


def render_class_report(book: Gradebook, assignment: Assignment, language: str) -> str:
    """A page with no script, which links to the reports beside it."""
    from grader.reports.templates import environment

    template = environment(language, TEMPLATES).get_template("class.html")
    return template.render(class_report_values(book, assignment))


def class_report_values(
    book: Gradebook,
    assignment: Assignment,
    link: Callable[[Grade], str] = report_beside,
    on_server: Callable[[Grade], tuple[str | None, str | None]] = lambda _grade: (None, None),
) -> dict[str, Any]:
    """What `class.html` is filled with.

    `link` gives a student's report, and `on_server` the addresses of their page and their code.
    """
    from grader.insights.pairs import similar_pairs

    known = book.rules.outline(assignment.id).version, book.versions.newest(assignment.id)
    if assignment.version not in known:
        message = _(
            "The gradebook's {assignment} was graded with another version of the course. "
            "Name that course with `--course`, or run `grade batch` to grade it with this one.",
            assignment=assignment.id,
        )
        raise UserError(message)

    def person(grade: Grade) -> Author:
        has_report = grade.counted and grade.counted.items
        return Author(
            grade.student.id,
            grade.student.name,
            link(grade) if has_report else None,
            *on_server(grade),
        )

    pairs, pair_count = similar_pairs(book, assignment, person)
    tally = Tally(book, assignment.rubric)
    for grade in book.grades(assignment.id):
        if grade.is_expected:
            tally.add(grade, person(grade))
    return {
        "assignment": assignment,
        "most_named": MOST_NAMED,
        "tally": tally,
        "states": STATES,
        "dropped": book.rules.settings(assignment.id).dropped,
        "lessons": lessons(assignment, tally),
        "scores": scores(tally),
        "knowledge": sorted(tally.knowledge.items(), key=lambda point: point[1].share),
        "attention": attention(tally),
        "failures": _failures(book, tally.failed_attempts[:_FAILURES_SHOWN]),
        "moved": book.moved(assignment.id),
        "pairs": pairs,
        "pair_count": pair_count,
    }


def write_class_report(book: Gradebook, assignment: Assignment, language: str) -> Path:
    """Outside the folder of students' reports, which may be handed out whole."""
    path = book.folder / f"{assignment.id}-class-report.html"
    page = render_class_report(book, assignment, language)
    replace_file(path.parent.resolve() / path.name, page.encode("utf-8"))
    return path


def fingerprint_ahead(
    book: Gradebook, assignment: Assignment, attempt_ids: Sequence[int]
) -> Generator[object, None, None]:
    """Do the slow part of the next class report early, one attempt at each step."""
    from grader.insights.store import stored_fingerprints

    attempts = filter(None, map(book.attempts.find, attempt_ids))
    yield from stored_fingerprints(book, attempts, assignment)


def warm_up(language: str) -> None:
    """Compile the page and the lexer now, while waiting for something else."""
    from grader.insights.fingerprints import fingerprints
    from grader.reports.templates import environment

    environment(language, TEMPLATES).get_template("class.html")
    fingerprints("")


def _failures(book: Gradebook, attempt_ids: list[int]) -> list[str]:
    """The grader's own tracebacks, which no student's report shows."""
    results = filter(None, map(book.results.load, attempt_ids))
    tracebacks = (
        check.staff_feedback.traceback
        for result in results
        for item in result.items
        for check in item.checks
        if check.status == "error" and check.staff_feedback
    )
    return list(dict.fromkeys(filter(None, tracebacks)))[:_FAILURES_SHOWN]
