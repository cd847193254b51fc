"""`grade adjust`: an extension, excusal or override for one student."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import acting_on, given, gradebook_folder, reason_option, reopen_option
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _

if TYPE_CHECKING:
    from grader.operations import Context


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.argument("student")
@click.option("--due", metavar="TIME", help="Extend the deadline to this time, or `none`.")
@click.option("--submitted", metavar="TIME", help="Say when the attempt that counts came in.")
@click.option("--zone", metavar="ZONE", help="Of these times.  [default: the deadline's]")
@click.option("--extra-attempts", type=click.IntRange(0), metavar="N", help="On the server.")
@click.option("--excuse/--no-excuse", default=None, help="Excused work is not in the total.")
@click.option(
    "--any-numbers/--own-numbers",
    default=None,
    help="Accept work that is not on their own numbers.",
)
@click.option("--score", metavar="POINTS", help="Override the grade, or `none` to take that back.")
@click.option("--item", default="", metavar="ITEM", help="Override only this item's score.")
@click.option("--comment", default="", help="Shown to the student with the override.")
@click.option("--keep", is_flag=True, help="Confirm overrides for the work that came since.")
@reopen_option
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    student: str,
    due: str | None,
    submitted: str | None,
    zone: str | None,
    extra_attempts: int | None,
    excuse: bool | None,
    any_numbers: bool | None,
    score: str | None,
    item: str,
    comment: str,
    keep: bool,
    reopen: bool,
    why: str,
) -> None:
    """Extend, excuse or override for one student."""
    from grader.cli.gradebook import explain
    from grader.gradebook import Gradebook, parse_deadline, parse_time
    from grader.operations import rules

    with Gradebook(folder) as book:
        settings = book.rules.settings(assignment)
        changes = given(extra_attempts=extra_attempts, excused=excuse, any_numbers=any_numbers)
        if due is not None:
            changes["due"] = None if due == "none" else parse_deadline(due, zone or settings.zone)
        with acting_on(book).together() as context:
            rules.allow(context, assignment, student, reopen=reopen, why=why, **changes)
            if submitted is not None:
                if not zone and not settings.due:
                    raise UserError(_("There is no deadline to take a zone from. Give `--zone`."))
                moment = parse_time(submitted, zone or settings.zone)
                rules.date_attempt(context, assignment, student, moment, why)
            _override(context, assignment, student, item, score, comment, keep, why)
        explain(book, book.grade(assignment, student))


def _override(
    context: Context,
    assignment: str,
    student: str,
    item: str,
    score: str | None,
    comment: str,
    keep: bool,
    why: str,
) -> None:
    from grader.intake.values import read_number
    from grader.operations import marks

    if keep:
        if score is not None:
            raise UserError(_("Give `--keep` or `--score`, not both."))
        marks.keep_override(context, assignment, student, item or None, why=why)
    if score == "none":
        marks.remove_override(context, assignment, student, item, why=why)
    elif score is not None or comment or (item and not keep):
        points = read_number(score or "")
        if points is None and score is not None:
            raise UserError(_("`{text}` is not a number of points.", text=score))
        marks.set_override(context, assignment, student, item, points, comment, why=why)
