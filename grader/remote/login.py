"""Which server this user hands in to, and with what token."""

from __future__ import annotations

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from grader.errors import UserError
from grader.files import write_privately
from grader.text import _
from grader.user_data import user_data_folder

VERSION = 1


class _Versioned(Struct, frozen=True, kw_only=True):
    version: int = VERSION


class Login(_Versioned, frozen=True):
    url: str
    token: str

    def __repr__(self) -> str:
        return f"Login({self.url!r})"


def login_file() -> Path:
    return user_data_folder() / "login.json"


def current_login() -> Login | None:
    """`GRADE_SERVER` and `GRADE_TOKEN` come first. A saved token goes only to its own server."""
    url, token = os.environ.get("GRADE_SERVER"), os.environ.get("GRADE_TOKEN")
    if url and token:
        return Login(server_address(url), clean_token(token))
    saved = _saved()
    if url and not (saved and saved.url == server_address(url)):
        raise UserError(_("`GRADE_SERVER` is set, but `GRADE_TOKEN` is not. Set both."))
    if token and not (saved and saved.token == token.strip()):
        raise UserError(_("`GRADE_TOKEN` is set, but `GRADE_SERVER` is not. Set both."))
    return saved


def save_login(login: Login) -> None:
    write_privately(login_file(), msgspec.json.encode(login))


def server_address(typed: str) -> str:
    """The server that a typed or pasted address names, if a token may be sent to it."""
    typed = typed.strip()
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        host, _port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("", "http", "https") or re.search(r"[@\s]", parts.netloc):
        message = _(
            "`{url}` is not a server's address, such as `https://grade.example.edu`.", url=typed
        )
        raise UserError(message)
    scheme = parts.scheme or ("http" if is_loopback(host) else "https")
    if scheme == "http" and not is_loopback(host):
        message = _(
            "`{url}` is not encrypted, so your token is not sent there. Use `https://`.",
            url=typed,
        )
        raise UserError(message)
    return f"{scheme}://{parts.netloc.lower()}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def clean_token(typed: str) -> str:
    token = typed.strip().strip("\"'")
    if not re.fullmatch(r"\w{1,200}", token, re.ASCII):
        raise UserError(_("That is not a token. Copy all of it: it begins with `grade_`."))
    return token


def _saved() -> Login | None:
    try:
        stored = login_file().read_bytes()
        if msgspec.json.decode(stored, type=_Versioned).version > VERSION:
            raise UserError(_("{file} was written by a newer `grade`.", file=login_file()))
        login = msgspec.json.decode(stored, type=Login)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeError):
        message = _("{file} is damaged. Run `grade login` or `grade logout`.", file=login_file())
        raise UserError(message) from None
    return Login(server_address(login.url), clean_token(login.token))
