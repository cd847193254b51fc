"""The fields of a form, as people type them."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from starlette.datastructures import FormData, UploadFile

from grader.errors import UserError
from grader.gradebook import parse_deadline, parse_time
from grader.gradebook.times import time_zone
from grader.intake.values import read_number
from grader.text import _


def text(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def number(form: FormData, name: str) -> float | None:
    """None if it is blank."""
    typed = text(form, name)
    value = read_number(typed)
    if typed and value is None:
        raise UserError(_("`{text}` is not a number.", text=typed))
    return value


def percent(form: FormData, name: str) -> float | None:
    """With or without its sign."""
    return number(FormData({name: text(form, name).rstrip("%％")}), name)


def count(form: FormData, name: str) -> int | None:
    value = number(form, name)
    if value is not None and not value.is_integer():
        raise UserError(_("`{text}` is not a whole number.", text=text(form, name)))
    return None if value is None else int(value)


def grounds(form: FormData) -> dict[str, Any]:
    """What the sender saw, and their reason, as operations take them."""
    return {"seen": text(form, "seen"), "why": text(form, "why")}


def deadline(form: FormData, zone: str, old: datetime | None) -> datetime | None:
    """A field that was left as shown keeps the old deadline, with its seconds."""
    typed = text(form, "due")
    if typed == time_field(old, zone):
        return old
    return parse_deadline(typed, zone) if typed else None


def opening(form: FormData, zone: str, old: datetime | None) -> datetime | None:
    typed = text(form, "opens")
    if typed == time_field(old, zone):
        return old
    return parse_time(typed, zone) if typed else None


def time_field(moment: datetime | None, zone: str) -> str:
    return f"{moment.astimezone(time_zone(zone)):%Y-%m-%dT%H:%M}" if moment else ""


def sheet(form: FormData) -> tuple[bytes, str]:
    upload = form.get("sheet")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise UserError(_("Choose a CSV file."))
    return upload.file.read(), upload.filename
