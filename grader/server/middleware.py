"""What every request passes through: its language, its size limit, and protective headers."""

from __future__ import annotations

import re
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.gradebook.database import now
from grader.intake.bounds import size_in_words
from grader.server.refusal import Refusal
from grader.text import LANGUAGES, _, current_language, on_a_page

BODY_LIMIT = 256 * 1024
"""A route that takes files raises `request.state.body_limit`, once it knows who is asking."""

CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'self'"
)


def policy_header(policy: str) -> dict[str, str]:
    return {"Content-Security-Policy": f"{policy}; frame-ancestors 'none'"}


_HEADERS = {
    **policy_header(CONTENT_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LANGUAGE_COOKIE = "grade_language"
_RECEIPT = re.compile(r"/api/attempts/\d+")


class Middleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.body_limit = BODY_LIMIT
        request.state.arrived = now()
        language = _language(request)
        current_language.set(language)
        on_a_page.set(True)
        announced, received = int(request.headers.get("content-length", 0)), 0

        async def receive_within_limit() -> Message:
            nonlocal received
            _require_size(announced, request.state.body_limit)
            message = await receive()
            received += len(message.get("body", b""))
            _require_size(received, request.state.body_limit)
            request.state.arrived = now()  # the last byte counts, not the first
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-cache"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if "lang" in request.query_params:
                    cookie = f"{_LANGUAGE_COOKIE}={language}; Path=/; Max-Age=31536000"
                    headers.append("Set-Cookie", f"{cookie}; SameSite=Lax")
            await send(message)

        right_of_way = request.app.state.room.queue.right_of_way
        if _is_poll(request):
            await right_of_way.give_way_async()
        with right_of_way.answering():
            await self._app(scope, receive_within_limit, send_with_headers)


def _is_poll(request: Request) -> bool:
    """A program or a page that asks again by itself, with no person waiting on this request."""
    asks_again = "refresh" in request.query_params or _RECEIPT.fullmatch(request.scope["path"])
    return request.method == "GET" and bool(asks_again)


def _require_size(size: int, limit: int) -> None:
    if size > limit:
        message = _(
            "This is more than the {size} that the server takes.", size=size_in_words(limit)
        )
        raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)


def _language(request: Request) -> str:
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = [
        request.query_params.get("lang"),
        request.cookies.get(_LANGUAGE_COOKIE),
        *(tag.strip()[:2] for tag in accepted),
    ]
    return next((wish for wish in wishes if wish and wish in LANGUAGES), "en")
