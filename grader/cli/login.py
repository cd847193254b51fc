"""`grade login`: from now on, `grade submit` hands in to the class server."""

from __future__ import annotations

import os
import sys

import click

from grader.cli._gradebook import say
from grader.cli._options import common_options
from grader.text import _


@click.command()
@click.argument("url", envvar="GRADE_SERVER")
@common_options
def command(url: str) -> None:
    """Log in to your class server.

    It asks for the token that your teacher gave you, unless GRADE_TOKEN holds it.
    """
    from grader.remote.client import Client
    from grader.remote.login import Login, clean_token, save_login, server_address

    address = server_address(url)
    login = Login(address, clean_token(os.environ.get("GRADE_TOKEN") or _ask_for_token()))
    with Client(login) as client:
        account = client.account()
    save_login(login)
    say(
        _("Logged in to {url} as {name}.", url=address, name=account.name),
        _("`grade submit` now hands in your work. Add `--local` to practise without handing in."),
    )


def _ask_for_token() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline()
    return str(click.prompt(str(_("Token (it stays unseen as you paste it)")), hide_input=True))
