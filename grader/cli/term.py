"""`grade term`: how assignments add up to a total, and the bank of late days."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import (
    acting_on,
    given,
    gradebook_folder,
    percent,
    reason_option,
    say,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@gradebook_folder
@click.option("--category", metavar="NAME", help="Add or change this category.")
@click.option("--weight", type=percent, help="The category's share of the total; 0 for none.")
@click.option(
    "--drop-lowest",
    type=click.IntRange(0),
    metavar="N",
    help="In the category, or else among the work in none.",
)
@click.option("--rename", metavar="NAME", help="Give the category another name.")
@click.option("--remove", is_flag=True, help="Remove the category.")
@click.option("--late-days", type=click.IntRange(0), metavar="N", help="For each student.")
@click.option("--student", metavar="ID", help="Show how this student's total is reached.")
@reason_option
@common_options
def command(
    folder: Path,
    category: str | None,
    weight: float | None,
    drop_lowest: int | None,
    rename: str | None,
    remove: bool,
    late_days: int | None,
    student: str | None,
    why: str,
) -> None:
    """Show or set how the term's grades add up.

    `grade policy DIR ID --category NAME` puts an assignment in a category.
    """
    from grader.gradebook import Gradebook
    from grader.gradebook.database import now
    from grader.gradebook.term_so_far import term_so_far
    from grader.gradebook.wording import describe_term, term_warnings
    from grader.operations import term

    if category is None and (weight is not None or rename or remove):
        raise UserError(_("Name the category with `--category`."))
    with Gradebook(folder) as book:
        if student:
            book.roster.get(student)
        with acting_on(book).together() as context:
            changes = given(weight=weight, drop_lowest=drop_lowest)
            if category is None:
                term.change_term(context, why=why, **changes)
            elif remove:
                term.remove_category(context, category, why=why)
            elif rename:
                term.rename_category(context, category, rename, why=why)
                term.set_category(context, rename, why=why, **changes)
            else:
                term.set_category(context, category, why=why, **changes)
            term.change_term(context, why=why, **given(late_days=late_days))
        if student:
            steps = term_so_far(book, student, now(), for_staff=True).steps
            say_table([each.assignment, each.name, each.figure, each.note] for each in steps)
        else:
            say_table(describe_term(book.rules))
        say(*term_warnings(book.rules))
