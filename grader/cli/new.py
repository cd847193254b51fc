from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import authored_course_root, command_line, common_options
from grader.text import _


@click.command()
@click.argument("assignment_id", metavar="ID")
@common_options
def command(assignment_id: str) -> None:
    """Scaffold an assignment in --course, or else in the current folder."""
    from grader.authoring.new import add_assignment

    for path in add_assignment(authored_course_root() or Path(), assignment_id):
        click.echo(_("Created {file}", file=path))
    check = command_line("validate", assignment_id)
    click.echo(_("\nMake it your own, and test it as you go with: {command}", command=check))
