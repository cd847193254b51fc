from __future__ import annotations

import click

from grader.cli._options import chosen_course, common_options


@click.command("list")
@common_options
def command() -> None:
    """List the assignments, with your best automatic score on each."""
    from grader.progress.history import read_history
    from grader.progress.mastery import standings
    from grader.progress.tables import print_assignments

    course = chosen_course()
    print_assignments(course, standings(course, read_history(course)))
