"""Times as people type and read them. None is taken without its zone."""

from __future__ import annotations

import re
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.errors import UserError
from grader.text import Text, _

_TIME = re.compile(r"[12]\d{3}-\d\d-\d\d[ T]\d\d:\d\d(?P<seconds>:\d\d)?(Z| ?[+-]\d\d:?\d\d)?")

_WEEKDAYS = _("Mon"), _("Tue"), _("Wed"), _("Thu"), _("Fri"), _("Sat"), _("Sun")

readers_zone: ContextVar[str] = ContextVar("readers_zone", default="")
"""Where it is set, times are shown in it, and not in their assignment's zone."""


def time_zone(name: str) -> ZoneInfo:
    # `EST` and its like are in the database too, but ignore summer time.
    if name == "UTC" or "/" in name:
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            if known := _zone_names().get(name.lower()):
                return ZoneInfo(known)
    message = _(
        "`{name}` is not a time zone. Give a name such as `Asia/Shanghai`, "
        "`America/New_York` or `UTC`.",
        name=name,
    )
    raise UserError(message)


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def parse_time(text: str, zone: str) -> datetime:
    """`2027-03-01 23:59` on the clocks of `zone`, as UTC. An offset in the text decides."""
    try:
        if not _TIME.fullmatch(text.strip()):
            raise ValueError(text)
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        message = _("`{text}` is not a time. Write it as `2027-03-01 23:59`.", text=text)
        raise UserError(message) from None
    clocks = time_zone(zone)
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=clocks, fold=fold) for fold in (0, 1))
    if first.astimezone(UTC) > second.astimezone(UTC):
        message = _("{text} does not exist in {zone}: the clocks skip it.", text=text, zone=zone)
        raise UserError(message)
    if first.utcoffset() != second.utcoffset():
        message = _(
            "{text} happens twice in {zone}. Write `{first}` or `{second}`.",
            text=text,
            zone=zone,
            first=first.isoformat(" ", "minutes"),
            second=second.isoformat(" ", "minutes"),
        )
        raise UserError(message)
    return first.astimezone(UTC)


def parse_deadline(text: str, zone: str) -> datetime:
    """The last moment that is on time. Work is not late while the clock still shows `23:59`."""
    moment = parse_time(text, zone).replace(microsecond=999_999)
    return moment if re.search(r"[ T]\d\d:\d\d:\d\d", text) else moment.replace(second=59)


def show_time(moment: datetime, zone: str) -> str:
    zone = readers_zone.get() or zone
    return f"{moment.astimezone(time_zone(zone)):%Y-%m-%d %H:%M:%S} {zone}"


def calendar_time(moment: datetime, zone: str) -> tuple[Text, str]:
    """A time to plan by, and its zone. It has seconds only if staff typed them."""
    zone = readers_zone.get() or zone
    local = moment.astimezone(time_zone(zone))
    clock = f"{local:%H:%M}" if local.second in (0, 59) else f"{local:%H:%M:%S}"
    day = _WEEKDAYS[local.weekday()]
    return _("{weekday} {date} {clock}", weekday=day, date=f"{local:%Y-%m-%d}", clock=clock), zone
