"""The way in: the login that an LMS asks for, and the signed launch that answers it."""

from __future__ import annotations

import hmac
import secrets
import time
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, cast

import msgspec
import requests
from msgspec import Struct, field
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException
from pylti1p3.lineitem import LineItem
from pylti1p3.message_launch import MessageLaunch

from grader.errors import UserError
from grader.gradebook.lti import Registration
from grader.gradebook.lti_members import LmsAccount
from grader.lms.lti import LAUNCH, require_secure
from grader.lms.lti.accounts import account_of
from grader.lms.lti.tool import LmsSession, asking_lms, with_key
from grader.text import _

LOGIN_LENGTH = timedelta(minutes=10)
_CLAIM = "https://purl.imsglobal.org/spec/{}/claim/{}".format


class _Context(Struct):
    id: str
    title: str | None = None
    label: str | None = None

    @property
    def name(self) -> str:
        """With its short name, since a copy of a course has the same title."""
        return " · ".join(dict.fromkeys(filter(None, [self.title, self.label])))


class _Grades(Struct):
    lineitem: str | None = None
    lineitems: str | None = None


class _Membership(Struct):
    context_memberships_url: str | None = None


class _Platform(Struct):
    product_family_code: str | None = None


class _Sis(Struct):
    person_sourcedid: str | None = None


class Launch(Struct, kw_only=True):
    """The claims that this server reads."""

    iss: str
    sub: str
    aud: str | list[str]
    azp: str | None = None
    nonce: str
    name: str | None = None
    email: str | None = None
    kind: str = field(name=_CLAIM("lti", "message_type"))
    deployment: str = field(name=_CLAIM("lti", "deployment_id"))
    roles: list[str] = field(name=_CLAIM("lti", "roles"))
    context: _Context = field(name=_CLAIM("lti", "context"))
    custom: Any = field(name=_CLAIM("lti", "custom"), default=None)
    platform: _Platform = field(name=_CLAIM("lti", "tool_platform"), default_factory=_Platform)
    sis: _Sis = field(name=_CLAIM("lti", "lis"), default_factory=_Sis)
    grades: _Grades = field(name=_CLAIM("lti-ags", "endpoint"), default_factory=_Grades)
    membership: _Membership = field(
        name=_CLAIM("lti-nrps", "namesroleservice"), default_factory=_Membership
    )
    placing: Any = field(name=_CLAIM("lti-dl", "deep_linking_settings"), default=None)

    @property
    def audience(self) -> list[str]:
        return [self.aud] if isinstance(self.aud, str) else self.aud

    @property
    def client_id(self) -> str:
        return self.azp or " ".join(self.audience)

    @property
    def is_placing(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"

    @property
    def assignment(self) -> str:
        custom = self.custom if isinstance(self.custom, dict) else {}
        return str(custom.get("assignment") or "").strip()

    @property
    def account(self) -> LmsAccount:
        details = (self.name, self.email, self.sis.person_sourcedid)
        return account_of(self.iss, self.sub, self.roles, self.custom, *details)

    @property
    def return_url(self) -> str:
        return require_secure(str(self.placing.get("deep_link_return_url")))


def begin_login(
    registration: Registration, key: bytes, hints: Mapping[str, str], server: str
) -> tuple[str, str]:
    """The state, and where to send the browser. Anyone may ask, so nothing is stored."""
    state = f"{int(time.time() + LOGIN_LENGTH.total_seconds())}-{secrets.token_hex(16)}"
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": server + LAUNCH,
        "state": state,
        "nonce": _nonce(key, state, registration),
        **{name: hints[name] for name in ("login_hint", "lti_message_hint") if name in hints},
    }
    return state, str(requests.Request("GET", registration.login_url, params=query).prepare().url)


def _nonce(key: bytes, state: str, registration: Registration) -> str:
    message = msgspec.json.encode([state, registration.issuer, registration.client_id])
    return hmac.new(key, message, "sha256").hexdigest()


def verify(
    id_token: str, state: str, key: bytes, find: Callable[[str, str], Registration]
) -> Launch:
    """The caller sees to it that the nonce is used once, and by the browser that logged in."""
    try:
        with LmsSession() as session:
            message = _Message(id_token, session)
            launch = msgspec.convert(message.validate_jwt_format().get_launch_data(), Launch)
            registration = find(launch.iss, launch.client_id)
            expected = _nonce(key, state, registration)
            if not hmac.compare_digest(launch.nonce.encode(errors="replace"), expected.encode()):
                raise LtiException("nonce")
            if int(state.partition("-")[0]) < time.time():
                raise used_up()
            message.check(registration, key)
        if registration.client_id not in launch.audience:
            raise LtiException("aud")
        if registration.deployments and launch.deployment not in registration.deployments:
            raise LtiException(f"deployment {launch.deployment}")
        if not launch.is_placing and launch.kind != "LtiResourceLinkRequest":
            raise LtiException(launch.kind)
    except (LtiException, msgspec.ValidationError) as error:
        words = _(
            "The LMS's launch is not valid ({reason}). Open the link in the LMS again.",
            reason=error,
        )
        raise UserError(words) from error
    return launch


def used_up() -> UserError:
    return UserError(_("This launch is used up. Open the link in the LMS again."))


class _Message(MessageLaunch[Any, Any, Any, Any]):
    """The library's checks of a signature and a message, without its sessions and cookies."""

    def __init__(self, id_token: str, session: LmsSession) -> None:
        unused = cast(Any, object())
        super().__init__(
            unused, unused, session_service=unused, cookie_service=unused, requests_session=session
        )
        self._id_token = id_token
        self.set_auto_validation(False)
        # An LMS whose clock is a second ahead issues its launches in our future.
        self.set_jwt_verify_options({"verify_aud": False, "verify_iat": False, "require": ["exp"]})

    def check(self, registration: Registration, key: bytes) -> None:
        with asking_lms():
            response = self._requests_session.get(registration.keys_url)
            response.raise_for_status()
            keys = msgspec.convert(response.json(), _KeySet).keys
        self._registration = with_key(registration, key).set_key_set(cast(Any, {"keys": keys}))
        if not isinstance(self._jwt["header"], dict) or self._jwt["header"].get("alg") != "RS256":
            raise LtiException("alg")
        self.validate_jwt_signature().validate_message()

    def _get_request_param(self, key: str) -> str:
        return self._id_token


class _KeySet(Struct):
    keys: list[dict[str, Any]]


class _OwnWindow(DeepLinkResource):
    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"window": {"targetName": "_blank"}}


def placement(
    launch: Launch,
    registration: Registration,
    key: bytes,
    server: str,
    assignment: tuple[str, str, float],
) -> str:
    """The signed answer that puts an assignment, given by id, title and points, in the course."""
    id, title, points = assignment
    column = LineItem().set_score_maximum(points).set_label(title).set_resource_id(id)
    link = _OwnWindow().set_url(server + LAUNCH).set_title(title).set_lineitem(column)
    answer = DeepLink(with_key(registration, key), launch.deployment, launch.placing)
    claims = answer.get_message_jwt([link.set_custom_params({"assignment": id})])
    given = {name: each for name, each in claims.items() if each is not None}
    return str(answer.encode_jwt(given))  # type: ignore[no-untyped-call]
