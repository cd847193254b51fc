"""`grade audit`: who changed what, and why."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import gradebook_folder, say_table
from grader.cli._options import common_options
from grader.text import _


@click.command()
@gradebook_folder
@click.option("--assignment", default="", metavar="ID", help="Only changes to this assignment.")
@click.option("--student", default="", metavar="STUDENT", help="Only changes to this student.")
@common_options
def command(folder: Path, assignment: str, student: str) -> None:
    """Show who changed the gradebook, and why."""
    from grader.gradebook import Gradebook, show_time
    from grader.gradebook.audit_wording import describe

    with Gradebook(folder) as book:
        if assignment:
            book.rules.outline(assignment)
        if student:
            book.roster.get(student)
        zone = book.rules.zone()
        rows = [
            [
                *(show_time(entry.at, zone), entry.who, entry.assignment, entry.student),
                str(describe(book, entry)) + (f" ({entry.why})" if entry.why else ""),
            ]
            for entry in book.audit.entries(assignment=assignment, student=student)
        ]
    header = [_("When"), _("Who"), _("Assignment"), _("Student"), _("Change (reason)")]
    say_table([header, *rows])
