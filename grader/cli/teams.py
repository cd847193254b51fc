"""`grade teams`: who hands an assignment in together."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import (
    acting_on,
    gradebook_folder,
    open_for,
    reason_option,
    reopen_option,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.argument("students", metavar="[STUDENT]...", nargs=-1)
@click.option("--team", metavar="NAME", help="Put these students in this team.")
@click.option("--leave", is_flag=True, help="Take these students out of their teams.")
@click.option(
    "--mistake", is_flag=True, help="They keep none of the old team's work but their own."
)
@click.option(
    "--from",
    "sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A sheet with the columns id,team, or an LMS's groups.",
)
@reopen_option
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    students: tuple[str, ...],
    team: str | None,
    leave: bool,
    mistake: bool,
    sheet: Path | None,
    reopen: bool,
    why: str,
) -> None:
    """Show or change an assignment's teams.

    A team has one hand-in, one set of attempts and one mark.
    """
    from grader.operations.roster_file import RosterFile
    from grader.operations.teams import StudentFinder, import_teams, set_teams

    if bool(team) + leave != bool(students) or (sheet and students) or (mistake and not students):
        raise UserError(_("Name students with `--team` or `--leave`, or else give `--from` alone."))
    with open_for(folder, assignment, create=bool(sheet)) as book:
        context = acting_on(book)
        if sheet:
            file = RosterFile(sheet.name, sheet.read_bytes(), assignment)
            import_teams(context, file, reopen=reopen, why=why)
        elif students:
            teams = dict.fromkeys(StudentFinder(book).ids(students), team or "")
            set_teams(context, assignment, teams, by_mistake=mistake, reopen=reopen, why=why)
        rows = [[each.name, each.id, listed(each.members)] for each in book.teams.all(assignment)]
    say_table([[_("Team"), _("Its id"), _("Members")], *rows])
