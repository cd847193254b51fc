"""`grade regrade`: grade stored work again, and apply the results once staff have seen them."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._batch import progress_bar, say_changes, say_decision
from grader.cli._gradebook import acting_on, gradebook_folder, reason_option, say
from grader.cli._options import chosen_course, common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.option("--apply", is_flag=True, help="Make the grades that were shown count.")
@click.option("--discard", is_flag=True, help="Keep the grades as they are.")
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="How many submissions to grade at once.  [default: one for each core]",
)
@reason_option
@common_options
def command(
    folder: Path, assignment: str, apply: bool, discard: bool, jobs: int | None, why: str
) -> None:
    """Grade stored work again, and show who would go up or down.

    No grade moves until you run it with --apply.
    """
    from grader.gradebook import Gradebook
    from grader.operations import regrades
    from grader.operations.batch import run_regrade

    if apply and discard:
        raise UserError(_("Give `--apply` or `--discard`, not both."))
    with Gradebook(folder) as book:
        context = acting_on(book)
        book.rules.outline(assignment)
        if apply:
            say_changes(
                _("Grades that moved:"), regrades.apply_regrade(context, assignment, why=why)
            )
        elif discard:
            regrades.discard_regrade(context, assignment, why)
            say(_("The grades stay as they are."))
        else:
            course = chosen_course(folder)
            with progress_bar() as on_progress:
                run_regrade(context, course.assignment(assignment), jobs, on_progress, why)
            if not book.regrades.progress(assignment).asked:
                raise UserError(_("No regrade of {assignment} is waiting.", assignment=assignment))
            say_decision(folder, assignment, regrades.preview_regrade(book, assignment))
