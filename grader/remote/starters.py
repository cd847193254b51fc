"""Fetches a student's own numbers from the class server."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Callable

from grader.errors import UserError
from grader.intake.names import safe_part
from grader.remote.client import Client, Unreachable
from grader.remote.login import Login
from grader.text import Text, _


def own_starter(
    login: Login, assignment_id: str, notebook: bool, tell: Callable[[Text], object]
) -> tuple[str, dict[str, bytes]] | None:
    """The variant's name and its files, or None where the class has the default numbers."""
    with Client(login) as client:
        try:
            account = client.account()
        except Unreachable as error:
            message = _(
                "{reason} If your class has own numbers, add `--student YOUR-ID`. If not, add "
                "`--local`.",
                reason=error.message,
            )
            raise Unreachable(message) from None
        if assignment_id not in account.assignments:
            tell(
                _(
                    "{id} is not open on your class server, which may give you other numbers.",
                    id=assignment_id,
                )
            )
        if assignment_id not in account.own_numbers:
            return None
        starter = client.starter(assignment_id, notebook)
    try:
        # A server does not get to choose where on this machine a file goes.
        return starter.variant, {
            "/".join(map(safe_part, name.split("/"))): b64decode(content)
            for name, content in starter.files.items()
        }
    except ValueError:
        raise UserError(_("{url} is not a class server.", url=login.url)) from None
