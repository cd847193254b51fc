from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._options import chosen_course, command_line, common_options
from grader.errors import UserError
from grader.text import _, current_language

if TYPE_CHECKING:
    from grader.course import Assignment, Variant


@click.command()
@click.argument("assignment_id", metavar="ID")
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--notebook", is_flag=True, help="Start from solution.ipynb, not solution.py.")
@click.option(
    "--fresh", is_flag=True, help="New numbers in a new folder, for practice or a retest."
)
@click.option("--student", metavar="YOUR-ID", help="Your own numbers, if your class has them.")
@click.option("--local", is_flag=True, help="Do not ask the class server for your numbers.")
@common_options
def command(
    assignment_id: str,
    folder: Path | None,
    notebook: bool,
    fresh: bool,
    student: str | None,
    local: bool,
) -> None:
    """Copy an assignment's handout and starter to DIR (default: ID). It never overwrites."""
    from grader.authoring import start_folder
    from grader.authoring.starter import starter_files, write_new_files
    from grader.lesson import FROM_HANDOUT, write_for_handout
    from grader.remote.login import current_login

    if fresh and student is not None:
        raise UserError(_("Choose one of `--fresh` and `--student`."))
    if student is not None and not student.strip():
        raise UserError(_("`--student` needs your id, as it is on the class list."))
    folder = folder or (start_folder.unused_folder(assignment_id) if fresh else Path(assignment_id))
    login = None if local else current_login()
    served = None
    if login and not fresh and student is None:
        from grader.remote.starters import own_starter

        served = own_starter(login, assignment_id, notebook, click.echo)
    assignment = _at_hand(assignment_id) if served else chosen_course().assignment(assignment_id)
    if served:
        name, files = served
    elif assignment:
        variant = _variant(assignment, folder, fresh, student)
        name = variant.name
        lesson = FROM_HANDOUT if assignment.course.lesson else ""
        files = starter_files(assignment, current_language.get(), notebook, lesson, variant)
    # A class's own numbers take the place of an untouched starter, as in a cloned template.
    spare = start_folder.default_starters(assignment) if name and assignment and not fresh else []
    start_folder.make_room(folder, assignment_id, name, list(files), spare)
    for file, written in write_new_files(files, folder).items():
        if written:
            click.echo(_("Created {file}", file=folder / file))
        else:
            click.echo(_("Skipped {file}, to keep what you already have", file=folder / file))
    if assignment:
        write_for_handout(assignment.course, current_language.get(), folder)
    is_named = re.fullmatch(rf"{re.escape(assignment_id)}(-\d+)?", folder.resolve().name)
    options = [] if is_named else ["--assignment", assignment_id]
    options += ["--fresh"] * fresh + ["--local"] * bool(fresh and login)
    click.echo(
        _(
            "\nRead {handout}, then check your work with: {command}",
            handout=folder / "handout.md",
            command=command_line("submit", str(folder), *options),
        )
    )


def _variant(assignment: Assignment, folder: Path, fresh: bool, student: str | None) -> Variant:
    from grader.authoring.start_folder import variant_in

    variants = assignment.variants
    if not fresh and student is None:  # files that a folder lacks are on that folder's numbers
        return variants.named(variant_in(folder, assignment.id) if variants.exist else "")
    if not variants.exist:
        click.echo(_("{id} has the same numbers for everyone.", id=assignment.id))
        return variants.default
    if student is not None:
        return variants.of(student)
    from grader.progress.history import Graded, read_history

    events = read_history(assignment.course)
    return variants.fresh(
        [e.variant for e in events if isinstance(e, Graded) and e.assignment == assignment.id]
    )


def _at_hand(assignment_id: str) -> Assignment | None:
    """A student of a class server need have no copy of its course."""
    try:
        return chosen_course().assignment(assignment_id)
    except UserError:
        return None
