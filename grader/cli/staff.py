"""`grade staff`: instructors and markers."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import acting_on, gradebook_folder, say_table
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed


@click.command()
@gradebook_folder
@click.argument("name", required=False)
@click.option("--role", type=click.Choice(["instructor", "marker"]), help="Add them, or change it.")
@click.option(
    "--section", multiple=True, metavar="SECTION", help="Limit a marker to these sections."
)
@click.option("--rename", metavar="NAME", help="Their name in the audit record from here on.")
@click.option("--remove", is_flag=True, help="Take them off the staff. Their marks stay.")
@common_options
def command(
    folder: Path,
    name: str | None,
    role: str | None,
    section: tuple[str, ...],
    rename: str | None,
    remove: bool,
) -> None:
    """Show or change the staff and their roles.

    `grade token DIR --staff NAME` then gives them a way to sign in.
    """
    from grader.gradebook import Gradebook
    from grader.gradebook.wording import ROLES
    from grader.operations import staff

    if bool(name) != bool(role or section or rename or remove):
        raise UserError(_("Give a name together with what is to change."))
    with Gradebook(folder) as book:
        with acting_on(book).together() as context:
            if name and (role or section):
                staff.appoint(context, name.strip(), role or "marker", section)
            if name and remove:
                staff.remove_staff(context, name.strip())
            if name and rename:
                staff.rename_staff(context, name.strip(), rename.strip())
        rows = [
            [each.name, ROLES[each.role], listed(each.sections or [_("the whole class")])]
            for each in book.staff.all()
        ]
    say_table([[_("Name"), _("Role"), _("Sections")], *rows])
