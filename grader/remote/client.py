"""Requests to the class server."""

from __future__ import annotations

import secrets
import time
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from grader.errors import UserError
from grader.intake import Submission
from grader.remote.login import Login
from grader.remote.protocol import VERSION, Account, Appeal, DrawnResult, OwnTerm, Receipt, Starter
from grader.reports.sanitise import loggable
from grader.text import Text, _, current_language

Reply = TypeVar("Reply")

_PAUSES = (0.5, 1, 2)
_PATIENT_PAUSES = (0.5, 1, 2, 4, 8, 15)  # long enough for the server to restart
_TRY_AGAIN = (429, 502, 503, 504)


class Unreachable(UserError):
    """No answer came, so it is not known whether the request arrived."""


class LateQuestion(UserError):
    """The server takes this upload only if the student accepts what it costs."""


class Client:
    def __init__(self, login: Login) -> None:
        self.url = login.url
        self._http = httpx.Client(
            base_url=login.url,
            headers={
                "Authorization": f"Bearer {login.token}",
                "Accept-Language": current_language.get(),
            },
            timeout=httpx.Timeout(60, connect=10),
            follow_redirects=False,
            trust_env=login.url.startswith("https:"),  # a proxy could read plain HTTP
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self._http.close()

    def account(self) -> Account:
        document = self._ask(dict[str, Any], "GET", "/api/me", _PAUSES)
        if isinstance(version := document.get("protocol"), int) and version > VERSION:
            raise UserError(_("{url} needs a newer `grade`. Upgrade it.", url=self.url))
        account = self._decode(msgspec.json.encode(document), Account)
        if account.role != "student":
            raise UserError(_("This is a staff token. Sign in with it at {url}.", url=self.url))
        return account

    def upload(self, assignment_id: str, submission: Submission, late: bool = False) -> Receipt:
        """Every try carries the same key, so the upload counts once."""
        return self._ask(
            Receipt,
            "POST",
            f"/api/assignments/{quote(assignment_id, safe='')}/attempts",
            files=[("files", file) for file in submission.files.items()],
            params={"late": "true"} if late else None,
            headers={"Idempotency-Key": secrets.token_hex(16)},
        )

    def starter(self, assignment_id: str, notebook: bool) -> Starter:
        path = f"/api/assignments/{quote(assignment_id, safe='')}/starter"
        return self._ask(Starter, "GET", path, _PAUSES, params={"notebook": notebook})

    def receipt(self, attempt_id: int) -> Receipt:
        return self._ask(Receipt, "GET", f"/api/attempts/{attempt_id}")

    def feedback(self, attempt_id: int) -> DrawnResult:
        return self._ask(DrawnResult, "GET", f"/api/attempts/{attempt_id}/feedback")

    def appeal(self, assignment_id: str, item_id: str, reason: str) -> Appeal:
        path = f"/api/assignments/{quote(assignment_id, safe='')}/requests"
        return self._ask(Appeal, "POST", path, json={"item": item_id, "reason": reason})

    def appeals(self, assignment_id: str) -> list[Appeal]:
        path = f"/api/assignments/{quote(assignment_id, safe='')}/requests"
        return self._ask(list[Appeal], "GET", path, _PAUSES)

    def term(self) -> OwnTerm:
        return self._ask(OwnTerm, "GET", "/api/term", _PAUSES)

    def note_read(self, term: OwnTerm) -> None:
        keys = [each.key for each in term.assignments]
        self._ask(object, "POST", "/api/news/read", _PAUSES, json=keys)

    def _ask(
        self,
        kind: type[Reply],
        method: str,
        path: str,
        pauses: tuple[float, ...] = _PATIENT_PAUSES,
        **options: Any,
    ) -> Reply:
        for pause in (0, *pauses):
            time.sleep(pause)
            try:
                response = self._http.request(method, path, **options)
            except httpx.RequestError as error:
                fault: UserError = self._unreachable(str(error) or type(error).__name__)
                continue
            if response.is_success:
                return self._decode(response.content, kind)
            fault = self._refusal(response)
            if response.status_code not in _TRY_AGAIN:
                break
        raise fault

    def _decode(self, content: bytes, kind: type[Reply]) -> Reply:
        try:
            return msgspec.json.decode(content, type=kind)
        except (msgspec.DecodeError, UnicodeError):
            raise UserError(_("{url} is not a class server.", url=self.url)) from None

    def _refusal(self, response: httpx.Response) -> UserError:
        if response.is_redirect:
            message = _(
                "{url} redirects to {other}, and your token does not follow. If that is your "
                "class server, log in to it.",
                url=self.url,
                other=loggable(response.headers.get("location", "?")),
            )
            return UserError(message)
        try:
            refusal = msgspec.json.decode(response.content, type=dict[str, str])
            reason = refusal["error"]
        except (msgspec.DecodeError, UnicodeError, KeyError):
            status = f"HTTP {response.status_code} {loggable(response.reason_phrase)}"
            if response.is_server_error:
                return self._unreachable(status)
            return UserError(_("{url} refused the request: {reason}", url=self.url, reason=status))
        if "late" in refusal:
            return LateQuestion(Text.verbatim(loggable(refusal["late"])))
        return UserError(Text.verbatim(loggable(reason)))

    def _unreachable(self, reason: str) -> Unreachable:
        return Unreachable(_("{url} cannot be reached ({reason}).", url=self.url, reason=reason))
