"""`grade report`: bring the class report up to date."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import gradebook_folder, say
from grader.cli._options import chosen_course, common_options
from grader.text import _, current_language


@click.command()
@gradebook_folder
@click.argument("assignment_id", metavar="ID")
@common_options
def command(folder: Path, assignment_id: str) -> None:
    """Write the class report again, after reviews or other changes."""
    from grader.gradebook import Gradebook
    from grader.gradebook.report_files import write_missing_reports
    from grader.insights import write_class_report

    with Gradebook(folder) as book:
        assignment = chosen_course(folder).assignment(assignment_id)
        write_missing_reports(book, assignment.id)
        path = write_class_report(book, assignment, current_language.get())
    say(_("Class report: {path}", path=path))
