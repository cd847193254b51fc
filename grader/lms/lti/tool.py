"""This server as an LMS knows it: its key, and how it makes requests."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from typing import Any

import msgspec
import requests
from jwcrypto.jwk import JWK
from pylti1p3 import registration as library
from pylti1p3.exception import LtiException, LtiServiceException

from grader.gradebook.lti import Registration
from grader.lms.lti import LmsError, LmsOutage, require_secure
from grader.text import _

TIMEOUT_SECONDS = 15
_NOT_THIS_REQUEST = (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)
_NONSENSE = (requests.JSONDecodeError, msgspec.ValidationError, LtiException, KeyError, TypeError)


def new_key() -> bytes:
    return bytes(JWK.generate(kty="RSA", size=2048).export_to_pem(private_key=True, password=None))


def key_set(key: bytes) -> dict[str, object]:
    return {"keys": [library.Registration.get_jwk(_public(key))]}


def with_key(registration: Registration, key: bytes) -> library.Registration:
    """The library's form of a registration."""
    return (
        library.Registration()
        .set_issuer(registration.issuer)
        .set_client_id(registration.client_id)
        .set_auth_token_url(registration.token_url)
        .set_key_set_url(registration.keys_url)
        .set_tool_private_key(key.decode())
        .set_tool_public_key(_public(key))
    )


@cache
def _public(key: bytes) -> str:
    return str(JWK.from_pem(key).export_to_pem().decode())


class LmsSession(requests.Session):
    """The library sets no time-out, and would speak plain HTTP. Redirects pass through here too."""

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        require_secure(request.url or "")
        request.headers["User-Agent"] = "mlp-grader"
        options["timeout"] = TIMEOUT_SECONDS
        response = super().send(request, **options)
        if response.request.method != request.method:  # redirected, so what was posted is lost
            raise refusal(response.history[0])
        return response


@contextmanager
def asking_lms() -> Iterator[None]:
    """Turns whatever goes wrong into words for staff."""
    try:
        yield
    except (LtiServiceException, requests.HTTPError) as error:
        raise refusal(error.response) from error
    except _NONSENSE as error:
        raise LmsOutage(_("The LMS's answer makes no sense: {reason}", reason=error)) from error
    except requests.RequestException as error:
        message = _("The LMS does not answer ({reason}).", reason=type(error).__name__)
        raise LmsOutage(message) from error


def refusal(response: Any) -> LmsError:
    status = response.status_code
    is_page = "html" in response.headers.get("content-type", "")
    words = " ".join(("" if is_page else response.text[:300]).split()) or response.reason
    kind = LmsOutage if status >= 500 or status in _NOT_THIS_REQUEST else LmsError
    return kind(_("The LMS answered {status}: {reason}", status=status, reason=words))
