"""Each student's report on disk. `stale.changing` decides when one is withdrawn and rewritten."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from grader.disclosure import Audience
from grader.gradebook.book import Gradebook
from grader.gradebook.database import now
from grader.gradebook.feedback import handout_audience, student_view
from grader.gradebook.policy import Grade
from grader.gradebook.records import Student
from grader.reports import REPORT_FILE, RESULT_FILE, write_outputs
from grader.result import Result


def report_folder(book: Gradebook, assignment_id: str, student: Student) -> Path:
    return book.folder / assignment_id / student.folder


def write_report(
    book: Gradebook, assignment_id: str, student_id: str, fresh: tuple[int, Result] | None = None
) -> Path | None:
    """Rewrite a student's report.html and result.json, and return their folder.

    `fresh` is an attempt's id and its result, if the caller has just saved it.
    """
    # Another thread or process may change the grade, and write its report, while this one is
    # rendered. So look again afterwards, behind any change that is under way.
    sources = _sources(book, assignment_id, student_id)
    while True:
        folder = _write(book, sources[0], fresh)
        if folder is None and sources[0].counted:  # it is not graded yet, so no file was touched
            return None
        with book.transaction():
            written, sources = sources, _sources(book, assignment_id, student_id)
        if written == sources:
            return folder
        fresh = None


def _sources(book: Gradebook, assignment_id: str, student_id: str) -> tuple[Grade, object]:
    """All that a report is made from."""
    with book.db.snapshot():
        grade = book.grade(assignment_id, student_id)
        author = grade.counted.attempt.student if grade.counted else student_id
        graded = book.db.rows(
            """SELECT max(graded_at) FROM attempts JOIN results ON attempt = attempts.id
               WHERE assignment = ? AND student = ?""",
            *(assignment_id, author),
        )
        return grade, (graded, book.marks.between(assignment_id, author, author))


def withdraw_report(book: Gradebook, assignment_id: str, student_id: str) -> None:
    """Call it before a change is committed. A kill then leaves a report missing, never stale."""
    _unlink(report_folder(book, assignment_id, book.roster.get(student_id)))


def remove_report(book: Gradebook, assignment_id: str, student: Student) -> None:
    _remove(report_folder(book, assignment_id, student))


def write_missing_reports(book: Gradebook, assignment_id: str) -> None:
    for student_id in reports_to_write(book, assignment_id):
        write_report(book, assignment_id, student_id)


def reports_to_write(book: Gradebook, assignment_id: str) -> Iterator[str]:
    """The students whose report is missing, is behind a release, or has no work any more."""
    for grade in book.grades(assignment_id):
        folder = report_folder(book, assignment_id, grade.student)
        files = [folder / REPORT_FILE, folder / RESULT_FILE]
        try:
            if grade.counted is None:
                is_due = any(map(Path.is_file, files))
            else:
                is_due = _predates_release(grade, files[0]) or not files[1].is_file()
        except (FileNotFoundError, NotADirectoryError):
            is_due = True
        if is_due:
            yield grade.student.id


def _predates_release(grade: Grade, report: Path) -> bool:
    """A release that waited for the deadline has come into force with no change to announce it."""
    written = datetime.fromtimestamp(report.stat().st_mtime, UTC)
    return handout_audience(grade, written) is not handout_audience(grade, now())


def _write(book: Gradebook, grade: Grade, fresh: tuple[int, Result] | None = None) -> Path | None:
    if grade.counted is None:
        _remove(report_folder(book, grade.assignment, grade.student))
        return None
    view = student_view(book, grade, fresh=fresh)
    if view is None:
        return None
    folder = report_folder(book, grade.assignment, grade.student)
    folder.parent.mkdir(mode=0o700, exist_ok=True)  # the gradebook's own folder may be open to all
    write_outputs(
        view.result,
        folder,
        Audience.STUDENT,
        view.language,
        student=view.student,
        remarks=view.remarks,
    )
    return folder


def _unlink(folder: Path) -> None:
    if not folder.is_symlink():
        for name in (REPORT_FILE, RESULT_FILE):
            (folder / name).unlink(missing_ok=True)


def _remove(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink():
        _unlink(folder)
        if not any(folder.iterdir()):
            folder.rmdir()
