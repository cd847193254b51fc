from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import chosen_course, command_line, common_options
from grader.text import _, current_language


@click.command()
@click.argument("assignment_id", metavar="ID")
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--notebook", is_flag=True, help="Start from solution.ipynb, not solution.py.")
@common_options
def command(assignment_id: str, folder: Path | None, notebook: bool) -> None:
    """Copy an assignment's handout and starter to DIR (default: ID). It never overwrites."""
    from grader.authoring.starter import starter_files, write_new_files

    assignment = chosen_course().assignment(assignment_id)
    folder = folder or Path(assignment.id)
    files = starter_files(assignment, current_language.get(), notebook)
    for name, written in write_new_files(files, folder).items():
        if written:
            click.echo(_("Created {file}", file=folder / name))
        else:
            click.echo(_("Skipped {file}, to keep what you already have", file=folder / name))
    named = [] if folder.resolve().name == assignment.id else ["--assignment", assignment.id]
    click.echo(
        _(
            "\nRead {handout}, then check your work with: {command}",
            handout=folder / "handout.md",
            command=command_line("submit", str(folder), *named),
        )
    )
