"""`grade roster`: who is in the class, and who has not handed in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import (
    acting_on,
    gradebook_folder,
    open_for,
    open_to_preview,
    reason_option,
    say,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.gradebook import Alias, Gradebook, Student
    from grader.operations.roster_import import RosterImport


@click.command()
@gradebook_folder
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--preview", is_flag=True, help="List what FILE would change, and save nothing.")
@click.option("--encoding", default="", help="FILE's encoding, if its names come out garbled.")
@click.option("--assignment", default="", metavar="ID", help="The one that a worksheet is for.")
@click.option("--missing", metavar="ID", help="List who has not handed in this assignment.")
@click.option("--add", metavar="STUDENT", help="Put one student on the roster.")
@click.option("--correct", metavar="STUDENT", help="Change a student's details.")
@click.option("--id", help="With --correct: the right id.")
@click.option("--name", help="With --add or --correct.")
@click.option("--email", help="With --add or --correct.")
@click.option("--section", help="With --add or --correct.")
@click.option(
    "--drop",
    "--remove",
    "drop",
    multiple=True,
    metavar="STUDENT",
    help="End a student's access, and leave them out of counts and exports. Work is kept.",
)
@click.option("--restore", multiple=True, metavar="STUDENT", help="Take back a dropped student.")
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
@reason_option
@common_options
def command(
    folder: Path,
    file: Path | None,
    preview: bool,
    encoding: str,
    assignment: str,
    missing: str | None,
    add: str | None,
    correct: str | None,
    drop: tuple[str, ...],
    restore: tuple[str, ...],
    alias: tuple[str, str] | None,
    move: bool,
    join: tuple[tuple[str, str], ...],
    why: str,
    **typed: str | None,
) -> None:
    """Import, list or correct the roster.

    FILE is a CSV with an `id` column, or the one that Canvas, Moodle or a Classroom gives out.
    """
    from grader.gradebook import Student
    from grader.operations import roster
    from grader.operations.roster_file import RosterFile
    from grader.operations.roster_import import import_roster, preview_roster

    details = {field: value.strip() for field, value in typed.items() if value is not None}
    edited = [*(alias or ())[:1], *drop, *restore, *(pair[0] for pair in join)]
    if (add and (correct or "id" in details)) or (not add and bool(correct) != bool(details)):
        raise UserError(_("Give a student's details with one of `--add` and `--correct`."))
    if preview and (not file or add or correct or edited):
        raise UserError(_("`--preview` goes with a file, and with no other change."))
    with (
        open_to_preview(folder, assignment)
        if preview
        else open_for(folder, assignment, create=bool(file or add))
    ) as book:
        imported = None
        with acting_on(book).together() as context:
            if file:
                source = RosterFile(file.name, file.read_bytes(), assignment, encoding)
                imported = (
                    preview_roster(context, source)
                    if preview
                    else import_roster(context, source, why)
                )
            if add:
                name, email, section = (details.get(f, "") for f in ("name", "email", "section"))
                student = Student(add, name, email, section)
                edited.append(roster.add_student(context, student, why).id)
            if correct:
                edited.append(roster.correct_student(context, correct, why, **details).id)
            if alias:
                roster.give_alias(context, alias[0], _alias(alias[1], assignment), why, move=move)
            for student_id in drop:
                roster.drop_student(context, student_id, why)
            for student_id in restore:
                roster.restore_student(context, student_id, why)
            for student_id, other_id in join:
                roster.join_work(context, student_id, other_id, why)
        if imported:
            _report(imported, preview)
        students = book.roster.people()
        _list(book, [student for student in students if student.id in edited])
        if missing:
            grades = book.grades(missing)
            absent = [g.student for g in grades if g.student.on_roster and g.state == "missing"]
            _list(book, absent)
            say(_("Not handed in: {count}.", count=len(absent)))
        elif not file and not edited:
            _list(book, students)
        elif not preview and (strangers := [each.id for each in students if each.is_stranger]):
            say(_("Not on the roster: {ids}.", ids=listed(strangers)))


def _alias(text: str, assignment_id: str) -> Alias:
    from grader.lms import BY_ALIAS

    platform, _colon, value = text.partition(":")
    if platform.lower() not in BY_ALIAS or not value.strip():
        message = _("Write an alias as `platform:name`, with one of: {ids}.", ids=listed(BY_ALIAS))
        raise UserError(message)
    return BY_ALIAS[platform.lower()].read_alias(value, assignment_id)


def _report(imported: RosterImport, is_preview: bool) -> None:
    say_table(["+", each.id, each.name, each.email, each.section] for each in imported.added)
    say_table(
        ["~", change.student, change.what, " -> ".join(filter(None, [change.old, change.new]))]
        for change in imported.changes
    )
    counts = _(
        "Added: {added}. Already on the roster: {known}.",
        added=len(imported.added),
        known=imported.known,
    )
    say(counts, *imported.notes)
    if is_preview:
        say(_("This is a preview. Nothing was saved."))


def _list(book: Gradebook, students: list[Student]) -> None:
    if not students:
        return
    rows = [
        [
            *(student.id, student.name, student.email, student.section),
            " ".join(map(str, book.roster.aliases(student.id))),
            _enrolment(student),
        ]
        for student in students
    ]
    say_table([[_("Student"), _("Name"), _("Email"), _("Section"), _("Aliases"), ""], *rows])


def _enrolment(student: Student) -> object:
    if student.dropped:
        return _("dropped from the class")
    return "" if student.on_roster else _("not on the roster")
