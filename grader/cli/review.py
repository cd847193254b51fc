"""`grade review`: mark write-ups offline, publish marks, and see how far marking has got."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import acting_on, gradebook_folder, reason_option, say, say_table
from grader.cli._options import chosen_course, common_options
from grader.errors import UserError
from grader.text import Text, _, current_language

if TYPE_CHECKING:
    from grader.operations import Context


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
@click.option("--draft", is_flag=True, help="With --from: do not publish these marks yet.")
@click.option("--publish", is_flag=True, help="Show students the marks that are drafts.")
@click.option(
    "--save-deductions",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the markers' deductions to this CSV.",
)
@click.option(
    "--load-deductions",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Add the deductions in this CSV.",
)
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    out: Path | None,
    marked: bool,
    sheet: Path | None,
    replace: bool,
    draft: bool,
    publish: bool,
    save_deductions: Path | None,
    load_deductions: Path | None,
    why: str,
) -> None:
    """Mark write-ups in a spreadsheet.

    Make a sheet with --out, fill it in, and bring it back with --from.
    """
    from grader.files import draft_of
    from grader.gradebook import Gradebook
    from grader.operations import deductions, reviews

    if sum(map(bool, [out, sheet, publish, save_deductions, load_deductions])) > 1:
        raise UserError(
            _("Do one thing at a time: make a sheet, save one, publish, or copy deductions.")
        )
    if (replace or draft) and not sheet:
        raise UserError(_("`--replace` and `--draft` go with `--from`."))
    with Gradebook(folder) as book:
        context = acting_on(book)
        book.rules.outline(assignment)
        if sheet:
            _save(context, assignment, sheet, why, replace=replace, draft=draft)
        elif out:
            _make(context, assignment, out, marked=marked)
        elif publish:
            say(_("Published: {count}.", count=reviews.publish(context, assignment, why=why)))
        elif save_deductions:
            with draft_of(save_deductions) as file:
                count = deductions.write_deductions(book, assignment, file)
            say(_("Deductions saved: {count}.", count=count))
        elif source := load_deductions:
            count = deductions.load_deductions(
                context, assignment, source.read_bytes(), source.name
            )
            say(_("Deductions added: {count}.", count=count))
        else:
            _summarise(context, assignment)


def _guide(context: Context, assignment_id: str) -> dict[str, Text]:
    """Marking needs only the gradebook, so the course at hand may be another one."""
    with suppress(UserError):
        assignment = chosen_course().assignment(assignment_id)
        if assignment.rubric.title == context.book.rules.outline(assignment_id).title:
            return assignment.marking_guide
    return {}


def _make(context: Context, assignment: str, out: Path, *, marked: bool) -> None:
    from grader.exports.review_folder import PAGE_FILE, SHEET_FILE, write_review_folder

    count = write_review_folder(
        context.book,
        assignment,
        out,
        current_language.get(),
        marked=marked,
        guide=_guide(context, assignment),
    )
    summary = _(
        "Write-ups to mark: {count}. Read {page}, fill in {sheet}, then run this "
        "command with `--from {sheet}`.",
        count=count,
        page=out / PAGE_FILE,
        sheet=out / SHEET_FILE,
    )
    say(summary if count else _("No write-up is waiting for review."))


def _save(context: Context, assignment: str, sheet: Path, why: str, **options: bool) -> None:
    from grader.exports.review_sheet import tasks
    from grader.operations.review_sheet import save_sheet

    received = save_sheet(context, assignment, sheet.read_bytes(), sheet.name, why, **options)
    summary = _(
        "Saved: {saved}. Unchanged: {unchanged}. Still to mark: {left}.",
        saved=received.saved,
        unchanged=received.unchanged,
        left=sum(1 for _task in tasks(context.book, assignment)),
    )
    say(*received.remarks, summary)


def _summarise(context: Context, assignment: str) -> None:
    from grader.exports.review_sheet import review_items
    from grader.operations.pile import pile_of

    for item in review_items(context.book, assignment):
        pile = pile_of(context, assignment, item)
        say(f"{item.id} {item.title}")
        say_table(pile.figures(), "  ")
        if markers := [[each.name, each.count, f"{each.mean:g}"] for each in pile.markers()]:
            say_table([[_("Marker"), _("Marked"), _("Mean")], *markers], "  ")
