"""A request that the server turns down."""

from __future__ import annotations

from http import HTTPStatus

from starlette.exceptions import HTTPException

from grader.text import Text, _


class Refusal(HTTPException):
    def __init__(self, status: HTTPStatus, message: Text, headers: dict[str, str] | None = None):
        super().__init__(status, headers=headers)
        self.message = message


def not_found() -> Refusal:
    """Also for what belongs to someone else, so that its existence stays unknown."""
    return Refusal(HTTPStatus.NOT_FOUND, _("There is nothing at this address."))
