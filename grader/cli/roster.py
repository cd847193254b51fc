"""`grade roster`: who is in the class, and who has not handed in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import (
    current_user,
    gradebook_folder,
    open_for,
    reason_option,
    say,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.gradebook import Alias, Gradebook, Student


@click.command()
@gradebook_folder
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--missing", metavar="ID", help="List who has not handed in this assignment.")
@click.option(
    "--alias",
    nargs=2,
    metavar="STUDENT PLATFORM:NAME",
    help="Say what a platform calls a student, such as `s001 github:name`.",
)
@click.option("--move", is_flag=True, help="Take that alias, and its work, from another student.")
@click.option(
    "--join",
    nargs=2,
    multiple=True,
    metavar="STUDENT OTHER",
    help="Give a student the work filed under an id that is not on the roster.",
)
@click.option(
    "--remove",
    multiple=True,
    metavar="STUDENT",
    help="Take a student off the roster. Work is kept.",
)
@click.option("--assignment", default="", metavar="ID", help="The one that Moodle's ids are for.")
@reason_option
@common_options
def command(
    folder: Path,
    file: Path | None,
    missing: str | None,
    alias: tuple[str, str] | None,
    move: bool,
    join: tuple[tuple[str, str], ...],
    remove: tuple[str, ...],
    assignment: str,
    why: str,
) -> None:
    """Import, list or correct the roster.

    FILE is a CSV with an `id` column, or the one that Canvas, Moodle or a Classroom gives out.
    """
    from grader.gradebook import Gradebook, Student
    from grader.gradebook.feedback import changing_roster
    from grader.gradebook.roster_file import import_roster

    who = current_user()
    with (
        open_for(folder, assignment) if assignment else Gradebook(folder, create=bool(file)) as book
    ):
        if file:
            imported = import_roster(
                book, file.read_bytes(), file.name, who=who, why=why, assignment_id=assignment
            )
            counts = _(
                "Added: {added}. Already on the roster: {known}.",
                added=imported.added,
                known=imported.known,
            )
            say(counts, *imported.notes)
        if edits := [*(alias or ())[:1], *(pair[0] for pair in join), *remove]:
            with changing_roster(book):
                if alias:
                    named = _alias(alias[1], assignment)
                    book.roster.add_alias(alias[0], named, who=who, why=why, move=move)
                for student_id in remove:
                    leaver = Student(book.roster.get(student_id).id, on_roster=False)
                    book.roster.enrol(leaver, who=who, why=why)
                for student_id, other_id in join:
                    book.roster.join(other_id, student_id, who=who, why=why)
            _list(book, [student for student in book.roster.students() if student.id in edits])
        if missing:
            grades = book.grades(missing)
            absent = [g.student for g in grades if g.student.on_roster and g.state == "missing"]
            _list(book, absent)
            say(_("Not handed in: {count}.", count=len(absent)))
        elif not file and not edits:
            _list(book, book.roster.students())
        elif strangers := [s.id for s in book.roster.students() if not s.on_roster]:
            say(_("Not on the roster: {ids}.", ids=listed(strangers)))


def _alias(text: str, assignment_id: str) -> Alias:
    from grader.gradebook.roster_file import PLATFORMS, alias_on

    platform, _colon, value = text.partition(":")
    if platform.lower() not in PLATFORMS or not value.strip():
        message = _("Write an alias as `platform:name`, with one of: {ids}.", ids=listed(PLATFORMS))
        raise UserError(message)
    return alias_on(platform.lower(), value, assignment_id)


def _list(book: Gradebook, students: list[Student]) -> None:
    if not students:
        return
    rows = [
        [
            *(student.id, student.name, student.email, student.section),
            " ".join(map(str, book.roster.aliases(student.id))),
            "" if student.on_roster else _("not on the roster"),
        ]
        for student in students
    ]
    say_table([[_("Student"), _("Name"), _("Email"), _("Section"), _("Aliases"), ""], *rows])
