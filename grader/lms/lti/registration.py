"""Dynamic registration: this server and an LMS exchange their addresses."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from grader.gradebook.lti import Registration
from grader.lms.lti import KEYS, LAUNCH, LOGIN, PLACE
from grader.lms.lti.accounts import VARIABLES
from grader.lms.lti.services import COLUMNS, MEMBERS, SCORES
from grader.lms.lti.tool import LmsSession, asking_lms

_CANVAS = "https://canvas.instructure.com/lti/"


class _Configuration(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str


class _Client(Struct):
    client_id: str


def register_with(configuration_url: str, token: str, server: str, title: str) -> Registration:
    with asking_lms(), LmsSession() as session:
        session.headers["Accept"] = "application/json"
        if token:
            session.headers["Authorization"] = f"Bearer {token}"
        answer = session.get(configuration_url)
        answer.raise_for_status()
        lms = msgspec.convert(answer.json(), _Configuration)
        answer = session.post(lms.registration_endpoint, json=_description(server, title))
        answer.raise_for_status()
        client = msgspec.convert(answer.json(), _Client)
    return Registration(
        lms.issuer, client.client_id, lms.authorization_endpoint, lms.token_endpoint, lms.jwks_uri
    )


def _description(server: str, title: str) -> dict[str, Any]:
    placing = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": server + PLACE,
        "label": title,
        "placements": ["ContentArea", f"{_CANVAS}assignment_selection"],
    }
    return {
        "application_type": "web",
        "client_name": title,
        "response_types": ["id_token"],
        "grant_types": ["implicit", "client_credentials"],
        "initiate_login_uri": server + LOGIN,
        "redirect_uris": [server + LAUNCH],
        "jwks_uri": server + KEYS,
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": " ".join([SCORES, COLUMNS, MEMBERS]),
        "https://purl.imsglobal.org/spec/lti-tool-configuration": {
            "domain": urlsplit(server).netloc,
            "target_link_uri": server + LAUNCH,
            "claims": ["iss", "sub", "name", "email"],
            "custom_parameters": VARIABLES,
            "messages": [placing],
            f"{_CANVAS}privacy_level": "public",
        },
    }
