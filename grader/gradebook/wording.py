"""Grades and settings in words."""

from __future__ import annotations

from grader.gradebook.database import now
from grader.gradebook.policy import State
from grader.gradebook.records import Outline, Settings
from grader.gradebook.times import show_time
from grader.text import Text, _, listed

STATES: dict[State, Text] = {
    "final": _("final"),
    "pending": _("awaiting review"),
    "hidden": _("hidden checks have not run"),
    "error": _("the grader failed"),
    "ungraded": _("not graded yet"),
    "undated": _("may be late, time unknown"),
    "unconfirmed": _("new work under an override"),
    "missing": _("nothing handed in"),
    "excused": _("excused"),
}

ROLES = {"marker": _("marker"), "instructor": _("instructor")}


def describe_settings(outline: Outline, settings: Settings) -> list[tuple[Text, object]]:
    yes, no, none = _("yes"), _("no"), _("none")
    penalty = _(
        "{percent}% of the maximum for each day begun, at most {cap}%",
        percent=f"{settings.late_percent:g}",
        cap=f"{settings.late_cap:g}",
    )
    if not settings.due:
        penalty = _("{penalty}, once a deadline is set", penalty=penalty)
    optional = outline.optional if settings.optional is None else settings.optional
    return [
        (_("Assignment"), f"{outline.id} {outline.title}"),
        (_("Deadline"), show_time(settings.due, settings.zone) if settings.due else none),
        (_("Late penalty"), penalty if settings.late_percent else none),
        (_("Attempt that counts"), _("best") if settings.counts == "best" else _("latest")),
        (_("Optional"), yes if optional else no),
        (_("Dropped items"), listed(settings.dropped) if settings.dropped else none),
        (_("Attempts on the server"), settings.attempt_limit or _("no limit")),
        (_("Released on the server"), _release(settings)),
    ]


def _release(settings: Settings) -> Text:
    if settings.released and settings.due and now() <= settings.due:
        return _("once the deadline has passed")
    return _("yes") if settings.released else _("no")
