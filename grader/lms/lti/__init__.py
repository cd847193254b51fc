"""LTI 1.3, on pylti1p3next. This module and `accounts` can be imported without it."""

from __future__ import annotations

from importlib.util import find_spec
from urllib.parse import urlsplit

from grader.errors import UserError
from grader.text import Text, _

LOGIN, LAUNCH, KEYS, REGISTER = "/lti/login", "/lti/launch", "/lti/keys", "/lti/register"
PLACE = "/lti/place"
"""Only ever the target that a login names, for Deep Linking. Every launch arrives at LAUNCH."""

NOT_INSTALLED = _('LTI is not installed. Run `pip install ".[lti]"` in the project\'s folder.')


class LmsError(UserError):
    """The LMS refused a request, or answered with nonsense."""


class LmsOutage(LmsError):
    """Other requests would fail too, for now."""


def is_installed() -> bool:
    return find_spec("pylti1p3") is not None


def addresses(server: str) -> list[tuple[Text, str]]:
    """What an LMS asks for when the tool is added by hand."""
    return [
        (_("Login address"), server + LOGIN),
        (_("Launch and redirect address"), server + LAUNCH),
        (_("Deep Linking address"), server + PLACE),
        (_("Key set address"), server + KEYS),
    ]


def require_secure(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise LmsError(_("`{address}` is not an https address.", address=url))
    return url
