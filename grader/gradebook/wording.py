"""Grades and settings in words."""

from __future__ import annotations

from grader.gradebook.database import now
from grader.gradebook.policy import State
from grader.gradebook.records import Category, Outline, Settings
from grader.gradebook.rules import Rules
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
    "other-numbers": _("not on their own numbers"),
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
    limit, until = settings.late_day_limit, settings.requests_until
    return [
        (_("Assignment"), f"{outline.id} {outline.title}"),
        (_("Opens"), show_time(settings.opens, settings.zone) if settings.opens else _("at once")),
        (_("Deadline"), show_time(settings.due, settings.zone) if settings.due else none),
        (_("Late penalty"), penalty if settings.late_percent else none),
        (_("Attempt that counts"), _("best") if settings.counts == "best" else _("latest")),
        (_("Optional"), yes if settings.is_optional(outline) else no),
        (_("Weight"), f"{settings.weight or outline.points:g}"),
        (_("Category"), settings.category or none),
        (_("Extra credit"), f"+{settings.extra_credit:g}%" if settings.extra_credit else no),
        (_("Late days that it takes"), _("no limit") if limit is None else limit),
        (_("Own numbers"), yes if settings.own_numbers else no),
        (_("Dropped items"), listed(settings.dropped) if settings.dropped else none),
        (_("Attempts on the server"), settings.attempt_limit or _("no limit")),
        (_("Released on the server"), _release(settings)),
        (_("Regrade requests until"), show_time(until, settings.zone) if until else none),
    ]


def describe_term(rules: Rules) -> list[list[object]]:
    term = rules.term()
    rows: list[list[object]] = [[_("Category"), _("Weight"), _("Drop lowest"), _("Assignments")]]
    for each in (*term.categories, Category("", drop_lowest=term.drop_lowest)):
        ids = [id for id in rules.assignments() if rules.settings(id).category == each.name]
        rest = _("by points, within {percent}%", percent=term.weight_left)
        weight = f"{each.weight:g}%" if each.weight else rest
        rows.append([each.name or _("none"), weight, each.drop_lowest, listed(ids or ["-"])])
    return [*rows, [_("Late days for each student"), term.late_days, "", ""]]


def term_warnings(rules: Rules) -> list[Text]:
    """Required work for which the categories leave no share."""
    term = rules.term()
    weighted = {each.name for each in term.categories if each.weight}
    ids = [
        id
        for id in rules.assignments()
        if (settings := rules.settings(id)).category not in weighted
        and not settings.is_optional(rules.outline(id))
    ]
    warning = _(
        "The categories take 100% of the total, so these count for nothing: {ids}. Put them in a "
        "category that has a weight, or make them optional.",
        ids=listed(ids),
    )
    return [warning] if ids and not term.weight_left else []


def _release(settings: Settings) -> Text:
    if settings.released and settings.due and now() <= settings.due:
        return _("once the deadline has passed")
    return _("yes") if settings.released else _("no")
