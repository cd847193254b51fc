"""`grade logout`: forget the class server."""

from __future__ import annotations

import os

import click

from grader.cli._options import common_options
from grader.text import _


@click.command()
@common_options
def command() -> None:
    """Forget your class server and token."""
    from grader.remote.login import login_file

    login_file().unlink(missing_ok=True)
    if os.environ.get("GRADE_SERVER"):
        click.echo(_("The saved token is gone, but `GRADE_SERVER` still names a server."))
    else:
        click.echo(_("Logged out. `grade submit` now grades on this machine."))
