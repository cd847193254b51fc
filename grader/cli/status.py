"""`grade status`: a student's term on the class server."""

from __future__ import annotations

import click

from grader.cli._gradebook import say, say_table
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@common_options
def command() -> None:
    """Show your deadlines, grades and news on the class server."""
    from grader.remote.client import Client
    from grader.remote.login import current_login
    from grader.remote.wording import term_news, term_rows

    login = current_login()
    if login is None:
        raise UserError(_("Your term is on your class server. Run `grade login` first."))
    with Client(login) as client:
        term = client.term()
        if news := list(term_news(term)):
            say(_("New since you last looked"))
            say_table(news, indent="  ")
            say("")
        say_table(term_rows(term))
        say("", _("How your total is reached"))
        say_table(term.total, indent="  ")
        client.note_read(term)
