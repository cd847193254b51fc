"""`grade requests`: open regrade requests to students, read them, and answer."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import acting_on, gradebook_folder, say
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="[ID]", default="")
@click.option("--until", metavar="TIME", help="Take requests about ID until then, or `none`.")
@click.option("--zone", metavar="ZONE", help="The zone of TIME.  [default: the deadline's]")
@click.option("--all", "answered", is_flag=True, help="Include requests that have an answer.")
@click.option(
    "--answer", "number", type=click.IntRange(1, 2**62), metavar="N", help="Answer request N."
)
@click.option("--reply", default="", metavar="TEXT", help="The answer that the student reads.")
@click.option("--score", type=float, metavar="POINTS", help="The item's new score, if it changes.")
@common_options
def command(
    folder: Path,
    assignment: str,
    until: str | None,
    zone: str | None,
    answered: bool,
    number: int | None,
    reply: str,
    score: float | None,
) -> None:
    """List and answer regrade requests."""
    from grader.gradebook import Gradebook, parse_deadline, show_time
    from grader.operations import requests
    from grader.operations.rules import change_rules
    from grader.remote.wording import request_outcome

    if number is None and (reply or score is not None):
        raise UserError(_("Say which request you answer, with `--answer`."))
    with Gradebook(folder) as book:
        context = acting_on(book)
        if assignment or until:
            settings = book.rules.settings(assignment)
        if until:
            zone = zone or (settings.zone if settings.due else None)
            if until != "none" and zone is None:
                raise UserError(_("Give `--zone` too, so that no zone is assumed."))
            moment = parse_deadline(until, zone) if zone and until != "none" else None
            change_rules(context, assignment, requests_until=moment)
            shown = show_time(moment, zone) if moment and zone else _("none")
            say(f"{_('Regrade requests until')}: {shown}")
        if number:
            if assignment not in ("", book.requests.get(number).assignment):
                raise UserError(
                    _("There is no regrade request {id}.", id=f"{assignment} #{number}")
                )
            listed = [requests.answer(context, number, reply, score=score)]
        else:
            listed = [r for r in requests.inbox(context, assignment) if answered or not r.answer]
        for each in listed:
            asked, answer = each.question, each.answer
            outcome = request_outcome(asked.score, answer.score if answer else None, asked.out_of)
            marker = asked.marker or _("Automatic checks")
            say(f"#{each.id} {each.assignment} {each.student} {asked.item} ({marker}): {outcome}")
            say(f"  > {asked.reason}", *([f"  {answer.who}: {answer.text}"] if answer else []))
        if not listed and not until:
            say(_("There are no regrade requests."))
