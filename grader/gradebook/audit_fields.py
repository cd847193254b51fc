"""One changed field of an entry in the audit record, in words."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from grader.gradebook.times import show_time
from grader.text import Text, _, listed

NAMES = {
    "name": _("Name"),
    "email": _("Email"),
    "section": _("Section"),
    "opens": _("Opens"),
    "due": _("Deadline"),
    "extension": _("Extended deadline"),
    "handed_in": _("Handed in"),
    "requests_until": _("Regrade requests close"),
    "zone": _("Time zone"),
    "late_percent": _("Late penalty, % a day"),
    "late_cap": _("Late penalty at most, %"),
    "counts": _("Attempt that counts"),
    "optional": _("Optional"),
    "dropped": _("Dropped items"),
    "attempt_limit": _("Attempt limit"),
    "released": _("Released on the server"),
    "weight": _("Weight"),
    "category": _("Category"),
    "extra_credit": _("Extra credit, % of the total"),
    "late_day_limit": _("Late days that it takes"),
    "categories": _("Categories"),
    "drop_lowest": _("Drop lowest"),
    "late_days": _("Late days for each student"),
    "extra_attempts": _("Extra attempts"),
    "excused": _("Excused from this assignment"),
    "own_numbers": _("Own numbers"),
    "any_numbers": _("Work on any numbers counts"),
    "grade": _("Grade"),
    "score": _("Points"),
    "scores": _("Points"),
    "points": _("Points"),
    "comment": _("Comment"),
    "text": _("Comment"),
    "criterion": _("Criterion"),
    "key": _("Key"),
}
_BOOKKEEPING = (
    "work",
    "out_of",
    "lapsed",
    "revision",
    "origin",
    "draft",
    "before_draft",
    "deductions",
    "who",
)
_TIMES = ("opens", "due", "extension", "handed_in", "requests_until")


def field_change(name: str, old: Any, new: Any, zone: str) -> Text | None:
    if name in _BOOKKEEPING:
        return None
    return _(
        "{name}: {old} → {new}",
        name=NAMES.get(name) or name.replace("_", " ").capitalize(),
        old=_value(name, old, zone),
        new=_value(name, new, zone),
    )


def _value(name: str, value: Any, zone: str) -> object:
    if value is None and name in ("attempt_limit", "late_day_limit"):
        return _("no limit")
    if value is None and name in ("optional", "weight"):
        return _("as in the rubric")
    if value in (None, "", [], {}):
        return _("none")
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, float):
        return f"{value:g}"
    if name in _TIMES:
        return show_time(datetime.fromisoformat(value), zone)
    if name == "counts":
        return _("best") if value == "best" else _("latest")
    if name == "categories":
        return listed(
            _(
                "{name} ({weight}%, {count} dropped)",
                name=e["name"],
                weight=f"{e['weight']:g}",
                count=e["drop_lowest"],
            )
            for e in value
        )
    if isinstance(value, dict):
        return " + ".join(f"{key} {_value('', part, zone)}" for key, part in value.items())
    return listed(value) if isinstance(value, list) else value
