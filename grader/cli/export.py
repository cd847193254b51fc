"""`grade export`: final grades and reports, for a spreadsheet or a learning platform."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import acting_on, gradebook_folder, say
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.exports import Outcome

_SHEET = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@gradebook_folder
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.",
)
@click.option("--canvas", type=_SHEET, help="Fill in a copy of this Canvas gradebook export.")
@click.option("--moodle", type=_SHEET, help="Fill in a copy of this Moodle grading worksheet.")
@click.option("--blackboard", type=_SHEET, help="Fill in a copy of this Grade Center download.")
@click.option(
    "--reports",
    type=click.Choice(["canvas", "moodle", "folders"]),
    help="Zip the reports, named as this platform takes them back.",
)
@click.option("--column", default="", help="The sheet's column to fill, if it cannot be told.")
@click.option("--missing-zero", is_flag=True, help="Give 0 for required work that is overdue.")
@common_options
def command(
    folder: Path,
    ids: tuple[str, ...],
    out: Path,
    reports: str | None,
    column: str,
    missing_zero: bool,
    **sheets: Path | None,
) -> None:
    """Export final grades or reports.

    By default, writes a plain CSV of assignment ID, or of the whole course. Grades that are not
    final are left out, and listed.
    """
    from grader.files import draft_of
    from grader.gradebook import Gradebook
    from grader.operations.exports import export_grades, export_reports
    from grader.operations.platform_sheets import fill_sheet

    given = {platform: path for platform, path in sheets.items() if path}
    sheet = next(iter(given.values()), None)
    if len(given) + bool(reports) > 1:
        raise UserError(_("Choose one platform's sheet, or `--reports`."))
    if (sheet or reports) and len(ids) != 1:
        raise UserError(_("Name one assignment for this export."))
    if column and not sheet:
        raise UserError(_("`--column` goes with a platform's sheet."))
    with Gradebook(folder) as book, draft_of(out, keep=[book.path, sheet]) as file:
        if sheet:
            outcome = fill_sheet(
                *(acting_on(book), next(iter(given)), ids[0], sheet.read_bytes(), sheet.name, file),
                column=column,
                missing_zero=missing_zero,
            )
        elif reports:
            outcome = export_reports(acting_on(book), ids[0], reports, file)
        else:
            outcome = export_grades(acting_on(book), ids, file, missing_zero=missing_zero)
    _report(outcome, out)


def _report(outcome: Outcome, out: Path) -> None:
    say(*outcome.notes)
    summary = _(
        "Wrote {file}. Exported: {exported}. Left out: {left_out}.",
        file=out,
        exported=outcome.exported,
        left_out=len(outcome.left_out),
    )
    say(summary)
    for assignment, reason, students in outcome.by_reason():
        line = _(
            "{assignment}, {reason}: {students}",
            assignment=assignment,
            reason=reason,
            students=listed(students),
        )
        say(f"  {line}")
