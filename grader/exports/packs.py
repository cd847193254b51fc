"""Students' reports in one zip, under the names by which a platform hands them back."""

from __future__ import annotations

import re
import zipfile
from typing import IO, Literal

from grader.disclosure import Audience
from grader.exports.outcome import Outcome
from grader.gradebook import Grade, Gradebook, student_view
from grader.intake import Submission
from grader.reports import REPORT_FILE, render_report
from grader.text import _

Layout = Literal["canvas", "moodle", "folders"]

# Canvas reads the first two numbers of a name as the user and one of their submitted files.
_CANVAS = re.compile(r"[^/\\]*?_[0-9]+_[0-9]+_")
_MOODLE = re.compile(r"[^/\\_]*_[0-9]+_assignsubmission_[a-z]+")


def pack_reports(book: Gradebook, assignment_id: str, layout: Layout, out: IO[bytes]) -> Outcome:
    outcome = Outcome()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in book.grades(assignment_id):
            view = student_view(book, grade) if grade.is_final else None
            name = _entry_name(book, grade, layout)
            if view and name:
                report = render_report(
                    view.result,
                    Audience.STUDENT,
                    view.language,
                    student=view.student,
                    remarks=view.remarks,
                )
                archive.writestr(name, report)
                outcome.count(grade)
            elif view:
                outcome.omit(grade, _("handed in no file through this platform"))
            elif grade.is_final:
                outcome.omit(grade, _("has a grade, but no report"))
            elif grade.is_expected:
                outcome.omit(grade)
    if layout == "canvas":
        note = _("Canvas may name each report after the student's own file. It opens as `.html`.")
        outcome.notes.append(note)
    return outcome


def pack_files(submission: Submission, out: IO[bytes]) -> None:
    """An attempt as it was handed in."""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in submission.files.items():
            archive.writestr(name, content)


def _entry_name(book: Gradebook, grade: Grade, layout: Layout) -> str | None:
    if layout == "folders":
        return f"{grade.student.folder}/{REPORT_FILE}"
    # A platform knows the last submission, whichever one counts here.
    for standing in reversed(grade.standings):
        for name in standing.attempt.original_names:
            if layout == "canvas" and (match := _CANVAS.match(name.rpartition("/")[2])):
                return f"{match[0]}{REPORT_FILE}"
            if layout == "moodle" and (match := _MOODLE.search(name)):
                return f"{match[0]}/{REPORT_FILE}"
    for alias in book.roster.aliases(grade.student.id) if layout == "moodle" else []:
        if (alias.platform, alias.assignment) == ("moodle", grade.assignment):
            return f"Participant_{alias.value}_assignsubmission_file/{REPORT_FILE}"
    return None
