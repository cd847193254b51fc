from __future__ import annotations

import click

from grader.cli._options import chosen_course, common_options


@click.command()
@common_options
def command() -> None:
    """Show how far you are with each knowledge point, and what to do next."""
    from datetime import UTC, datetime

    from grader.progress.history import read_history
    from grader.progress.mastery import masteries, standings
    from grader.progress.tables import print_progress

    course = chosen_course()
    history = read_history(course)
    print_progress(masteries(course, history, datetime.now(UTC)), standings(course, history))
