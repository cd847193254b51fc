"""`grade appeal`: a student's regrade requests."""

from __future__ import annotations

import click

from grader.cli._gradebook import say
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@click.argument("assignment", metavar="ID")
@click.argument("item", required=False)
@click.option("--reason", default="", help="Why the score of ITEM should change.")
@common_options
def command(assignment: str, item: str | None, reason: str) -> None:
    """Ask staff to look at a score again.

    With no ITEM, show your requests and their answers.
    """
    from grader.remote.client import Client
    from grader.remote.login import current_login
    from grader.remote.wording import request_outcome

    login = current_login()
    if login is None:
        raise UserError(_("Regrade requests go to your class server. Run `grade login` first."))
    if reason and not item:
        raise UserError(_("Name the item that you ask about."))
    with Client(login) as client:
        appeals = [client.appeal(assignment, item, reason)] if item else client.appeals(assignment)
    for each in appeals:
        say(f"{each.item}: {request_outcome(each.score, each.new_score, each.out_of)}")
        say(f"  > {each.reason}", *([f"  {each.answer}"] if each.answer else []))
    if not appeals:
        say(_("There are no regrade requests."))
