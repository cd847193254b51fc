"""`grade token`: issue and revoke tokens for the class server."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import acting_on, gradebook_folder, say
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed


@click.command()
@gradebook_folder
@click.option("--student", metavar="ID", help="Print a new token for this student.")
@click.option("--staff", metavar="NAME", help="Print a new token for this member of staff.")
@click.option("--revoke", is_flag=True, help="End that person's token, and issue none.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Issue a token to each student who has none, and write them to this new CSV file.",
)
@common_options
def command(
    folder: Path, student: str | None, staff: str | None, revoke: bool, out: Path | None
) -> None:
    """Issue or revoke tokens for the class server.

    A token is shown once. A new one ends the same person's old one.
    """
    import os

    from grader.exports.plain import write_tokens
    from grader.gradebook import Gradebook
    from grader.gradebook.access import Access, Person
    from grader.operations.tokens import issue_missing, issue_token, revoke_token

    if sum(map(bool, (student, staff, out))) != 1 or (out and revoke):
        raise UserError(_("Give `--student` or `--staff`, or else `--out` alone."))
    with Gradebook(folder) as book:
        context = acting_on(book)
        if out:
            # Never over an earlier sheet, whose tokens cannot be shown again.
            descriptor = os.open(out, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with context.together() as as_one, os.fdopen(descriptor, "wb") as file:
                issued = issue_missing(as_one)
                write_tokens(issued, file)
            say(_("Wrote {file}. New tokens: {count}.", file=out, count=len(issued)))
            if revoked := Access(book).revoked():
                say(_("Revoked, and given none without `--student`: {ids}.", ids=listed(revoked)))
            return
        person = Person("staff", staff.strip()) if staff else Person("student", student or "")
        if not revoke:
            say(issue_token(context, person, replace=True))
        elif revoke_token(context, person):
            say(_("The token of `{name}` no longer works.", name=person.name))
        else:
            raise UserError(_("`{name}` has no token.", name=person.name))
