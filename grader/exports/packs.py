"""Students' reports in one zip, under the names by which a platform hands them back."""

from __future__ import annotations

import zipfile
from typing import IO

from grader.disclosure import Audience
from grader.errors import UserError
from grader.exports.outcome import Outcome
from grader.gradebook import Grade, Gradebook, student_view
from grader.gradebook.database import unpack
from grader.intake import Submission
from grader.intake.contents import chunks_of
from grader.lms import FOLDERS, PLATFORMS, Platform
from grader.reports import REPORT_FILE, render_report
from grader.text import _


def pack_reports(book: Gradebook, assignment_id: str, layout: str, out: IO[bytes]) -> Outcome:
    platform, outcome = PLATFORMS[layout], Outcome()
    if platform is not FOLDERS and platform not in takes_reports(book, assignment_id):
        message = _(
            "No work for {assignment} came through {platform}, so it cannot hand reports back.",
            assignment=assignment_id,
            platform=platform.title,
        )
        raise UserError(message)
    names: set[str] = set()
    withheld = False
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in book.grades(assignment_id):
            view = student_view(book, grade) if grade.is_final else None
            name = _entry_name(book, grade, platform)
            if name in names:
                outcome.omit(grade, _("shares the report of their team"))
            elif view and not grade.is_published:
                outcome.omit(grade, _("has marks that are not published"))
            elif view and name:
                names.add(name)
                report = render_report(
                    view.result,
                    Audience.STUDENT,
                    view.language,
                    student=view.student,
                    remarks=view.remarks,
                )
                archive.writestr(name, report)
                outcome.count(grade)
                withheld |= bool(view.result.hidden)
            elif view:
                outcome.omit(grade, _("handed in no file through this platform"))
            elif grade.is_final:
                outcome.omit(grade, _("has a grade, but no report"))
            elif grade.is_expected:
                outcome.omit(grade)
    if withheld:
        note = _("These reports withhold true/false verdicts until you release the assignment.")
        outcome.notes.append(note)
    if platform.reports_note:
        outcome.notes.append(platform.reports_note)
    return outcome


def pack_files(submission: Submission, out: IO[bytes]) -> None:
    """An attempt as it was handed in."""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in submission.contents.items():
            with archive.open(name, "w", force_zip64=len(content) > 2**30) as file:
                file.writelines(chunks_of(content))


def takes_reports(book: Gradebook, assignment_id: str) -> list[Platform]:
    """The platforms that can hand reports back, as they know this assignment's work."""
    rows = book.db.rows("SELECT original_names FROM attempts WHERE assignment = ?", assignment_id)
    names = [name for (packed,) in rows for name in unpack(packed, list[str])]
    return [
        platform
        for platform in PLATFORMS.values()
        if platform.report_prefix(names, [], is_teams=False)
        or (platform.takes_reports and book.roster.alias_values(platform.name, assignment_id))
    ]


def _entry_name(book: Gradebook, grade: Grade, platform: Platform) -> str | None:
    if platform is FOLDERS:
        return f"{grade.student.folder}/{REPORT_FILE}"
    # A platform knows the last submission, whichever one counts here.
    attempts = [standing.attempt for standing in reversed(grade.standings)]
    names = [name for attempt in attempts for name in attempt.original_names]
    aliases = [a for a in book.roster.aliases(grade.student.id) if a.assignment == grade.assignment]
    prefix = platform.report_prefix(names, aliases, is_teams=bool(grade.team))
    return prefix and prefix + REPORT_FILE
