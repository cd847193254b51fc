"""`grade review`: mark write-ups offline."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import acting_on, gradebook_folder, reason_option, say
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, current_language


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write review.csv, and the write-ups to read beside it.",
)
@click.option("--all", "marked", is_flag=True, help="Include write-ups that are already marked.")
@click.option(
    "--from",
    "sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Save the marks in this filled sheet.",
)
@click.option("--replace", is_flag=True, help="Overrule marks saved since the sheet was made.")
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    out: Path | None,
    marked: bool,
    sheet: Path | None,
    replace: bool,
    why: str,
) -> None:
    """Mark write-ups in a spreadsheet.

    Make a sheet with --out, fill it in, and bring it back with --from.
    """
    from grader.exports.review_folder import PAGE_FILE, SHEET_FILE, write_review_folder
    from grader.exports.review_sheet import tasks
    from grader.gradebook import Gradebook
    from grader.operations.review_sheet import save_sheet

    if bool(out) == bool(sheet):
        raise UserError(_("Give `--out` to make a sheet, or `--from` to save a filled one."))
    with Gradebook(folder) as book:
        if sheet:
            received = save_sheet(
                acting_on(book), assignment, sheet.read_bytes(), sheet.name, why, replace=replace
            )
            summary = _(
                "Saved: {saved}. Unchanged: {unchanged}. Still to mark: {left}.",
                saved=received.saved,
                unchanged=received.unchanged,
                left=sum(1 for _task in tasks(book, assignment)),
            )
            say(summary)
        elif out:
            count = write_review_folder(
                book, assignment, out, current_language.get(), marked=marked
            )
            summary = _(
                "Write-ups to mark: {count}. Read {page}, fill in {sheet}, then run this "
                "command with `--from {sheet}`.",
                count=count,
                page=out / PAGE_FILE,
                sheet=out / SHEET_FILE,
            )
            say(summary if count else _("No write-up is waiting for review."))
