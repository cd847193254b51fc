from __future__ import annotations

from typing import TYPE_CHECKING

import click

from grader.cli._options import chosen_course, common_options
from grader.text import _

if TYPE_CHECKING:
    from grader.progress.history import Mark


@click.command()
@click.argument("assignment_id", metavar="ID")
@click.argument("mark", type=click.Choice(["unaided", "with-help", "not-finished"]))
@click.option("--note", default="", help="Where you got stuck.")
@common_options
def command(assignment_id: str, mark: Mark, note: str) -> None:
    """Note, for yourself, how an assignment went."""
    from grader.progress.history import record_mark
    from grader.progress.tables import MARKS

    record_mark(chosen_course(), assignment_id, mark, note)
    click.echo(_("{id} is marked as {mark}.", id=assignment_id, mark=MARKS[mark]))
