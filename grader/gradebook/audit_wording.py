"""Entries of the audit record as sentences.

An entry is stored in a terse form that belongs to no language, and can never be rewritten. So
each action is read here in every form in which any release has written it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from grader.gradebook.audit import read_differences
from grader.gradebook.audit_fields import field_change
from grader.gradebook.book import Gradebook
from grader.gradebook.records import AuditEntry, ItemOutline
from grader.gradebook.wording import ROLES
from grader.text import Text, _, listed


def describe(book: Gradebook, entry: AuditEntry) -> Text:
    if words := WORDING.get(entry.action):
        return words(_Reading(book, entry))
    return Text.verbatim(f"{entry.action}: {entry.what}")


class _Reading:
    def __init__(self, book: Gradebook, entry: AuditEntry) -> None:
        self.book, self.what, self.assignment = book, entry.what, entry.assignment

    @cached_property
    def _zone(self) -> str:
        is_known = self.assignment in self.book.rules.assignments()
        return self.book.rules.settings(self.assignment).zone if is_known else "UTC"

    def changes(self, what: str | None = None, **names: str) -> Text:
        """`names` says what a field means in this action, where it is not the usual."""
        found = read_differences(self.what if what is None else what)
        parts = (
            field_change(names.get(name, name), *pair, self._zone) for name, pair in found.items()
        )
        return listed([*filter(None, parts)] or [_("confirmed")])

    def item(self, item_id: str) -> Text:
        items: list[ItemOutline] = self.book.rules.outline(self.assignment).items
        titles = {self.assignment: _("Whole grade")} | {item.id: item.title for item in items}
        return titles.get(item_id) or Text.verbatim(item_id)

    def team(self, id: str) -> str:
        team = self.book.roster.find(id)
        return team.name if team and team.name else id.removeprefix(f"team-{self.assignment}-")


def _roster(entry: _Reading) -> Text:
    changed = {name: new for name, (_old, new) in read_differences(entry.what).items()}
    if changed.get("on_roster") is False or changed.get("dropped"):
        return _("Dropped from the class")
    if "dropped" in changed:
        return _("Restored to the class")
    return _("Added to the roster") if changed.get("on_roster") else entry.changes()


def _token(entry: _Reading) -> Text:
    change, _kind, name = entry.what.split(" ", 2)
    return {
        "issued:": _("Token issued to {name}", name=name),
        "revoked:": _("Token of {name} revoked", name=name),
        "linked:": _("An account of the LMS linked to {name}", name=name),
        "unlinked:": _("An account of the LMS unlinked from {name}", name=name),
    }[change]


def _lti(entry: _Reading) -> Text:
    change, _colon, name = entry.what.partition(": ")
    return {
        "invited": _("An address made at which an LMS can register"),
        "registered": _("The LMS {name} registered", name=name),
        "unregistered": _("The LMS {name} removed", name=name),
        "connected": _("The LMS's course {name} connected", name=name),
        "disconnected": _("The LMS's course {name} disconnected", name=name),
        "placed": _("Given a column in the LMS's course {name}", name=name),
        "forgot": _("A column in the LMS forgotten"),
        "zeros": _("Overdue work goes to the LMS as 0"),
        "no-zeros": _("Overdue work does not go to the LMS"),
    }[change]


def _staff(entry: _Reading) -> Text:
    member: dict[str, Any] = json.loads(entry.what)
    return _(
        "{name} appointed as {role}, for {sections}",
        name=member["name"],
        role=ROLES[member["role"]],
        sections=listed(member["sections"] or [_("the whole class")]),
    )


def _mark(entry: _Reading, title: Callable[[Text, Text], Text]) -> Text:
    item, _work, what = entry.what.split(" ", 2)
    change = entry.changes(what)
    if what == "published":
        change = _("published")
    elif what.startswith("deduction #"):
        change = _(
            "a deduction changed: {change}", change=what.partition(": ")[2].replace(" -> ", " → ")
        )
    elif read_differences(what).get("score", (0, 0))[1] is None:
        change = _("removed")
    return title(entry.item(item), change)


def _deduction(entry: _Reading) -> Text:
    item, _number, what = entry.what.split(" ", 2)
    verb, _colon, line = what.partition(": ")
    change = {"added": _("added: {line}", line=line), "retired": _("retired: {line}", line=line)}
    return _(
        "Deduction for {item}: {change}",
        item=entry.item(item),
        change=change.get(verb) or entry.changes(what),
    )


def _request(entry: _Reading) -> Text:
    _number, item, what = entry.what.split(" ", 2)
    if what.startswith("asked"):
        return _("Regrade requested for {item}", item=entry.item(item))
    points = what.partition(": ")[2].replace("->", "→")
    return _("Regrade request for {item} answered: {points}", item=entry.item(item), points=points)


def _time(entry: _Reading) -> Text:
    source, _colon, what = entry.what.partition(": ")
    if source.startswith("attempt "):
        return entry.changes("handed_in: " + re.sub(r"\d\S+", r'"\g<0>"', what))
    words = {"True": _("late"), "False": _("on time")}.get(what, what)
    return _("Handed in, according to {platform}: {time}", platform=source, time=words)


def _team(entry: _Reading) -> Text:
    old, _arrow, new = entry.what.partition(" -> ")
    if new == "-":
        return _("Left the team {team}", team=entry.team(old))
    if old == "-":
        return _("Joined the team {team}", team=entry.team(new))
    return _("Moved from the team {old} to {new}", old=entry.team(old), new=entry.team(new))


def _regrade(entry: _Reading) -> Text:
    steps = {
        "all work": _("Regrade of all work asked for"),
        "applied": _("Regrade applied"),
        "discarded": _("Regrade discarded"),
    }
    return steps.get(entry.what) or entry.changes()


def _version(entry: _Reading) -> Text:
    if "->" in entry.what:
        return _("Graded with a new version of the course from here on")
    return _("Assignment added")


WORDING: dict[str, Callable[[_Reading], Text]] = {
    "roster": _roster,
    "alias": lambda entry: _("Given the account {account}", account=entry.what),
    "unalias": lambda entry: _("The account {account} is not theirs", account=entry.what),
    "join": lambda entry: _("Given all that was filed under {id}", id=entry.what),
    "token": _token,
    "lti": _lti,
    "staff": _staff,
    "staff renamed": lambda entry: entry.changes(),
    "staff removed": lambda entry: _("{name} taken off the staff", name=entry.what),
    "term": lambda entry: entry.changes(),
    "settings": lambda entry: entry.changes(),
    "allowance": lambda entry: entry.changes(due="extension"),
    "time": _time,
    "review": lambda entry: _mark(
        entry, lambda item, change: _("Review of {item}: {change}", item=item, change=change)
    ),
    "override": lambda entry: _mark(
        entry, lambda item, change: _("Override of {item}: {change}", item=item, change=change)
    ),
    "deduction": _deduction,
    "regrade request": _request,
    "team": _team,
    "team work": lambda entry: _(
        "Given all that was filed under {id}", id=entry.what.partition(" -> ")[0]
    ),
    "regrade": _regrade,
    "version": _version,
    "version held": lambda _entry: _("The course or the grader changed, and the grades were kept"),
}
"""By action. Whatever adds entries under a new action gives it its words here."""
