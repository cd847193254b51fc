"""How statuses and points are put into words, the same in every output."""

from __future__ import annotations

from dataclasses import dataclass

from grader.result import CheckResult, Example, ItemResult, Result, total
from grader.text import Text, _


@dataclass(frozen=True)
class State:
    """A status as it is shown. `tone` picks a colour, which never stands without the label."""

    label: Text
    symbol: str  # one cell wide, in Chinese terminals too
    tone: str


PASSED = State(_("Passed"), "✓", "good")
FAILED = State(_("Needs a fix"), "✗", "bad")
PARTIAL = State(_("Partly right"), "◒", "warn")
TO_DO = State(_("To do"), "◌", "muted")
BLOCKED = State(_("Blocked"), "⊘", "muted")
LIMIT = State(_("Over a limit"), "!", "bad")
PENDING = State(_("Awaiting review"), "✎", "info")
HIDDEN = State(_("Hidden"), "?", "muted")
PARTLY_HIDDEN = State(_("Partly hidden"), "?", "muted")
ERROR = State(_("Grader error"), "!", "warn")

STATES = {
    "passed": PASSED,
    "failed": FAILED,
    "blocked": BLOCKED,
    "limit": LIMIT,
    "pending": PENDING,
    "hidden": HIDDEN,
    "error": ERROR,
}


def state_of(part: ItemResult | CheckResult) -> State:
    if part.status == "failed" and _is_untouched(part):
        return TO_DO
    if part.status == "failed" and part.score > 0:
        return PARTIAL
    if part.status == "hidden" and part.score > 0:
        return PARTLY_HIDDEN
    return STATES[part.status]


def _is_untouched(part: ItemResult | CheckResult) -> bool:
    if part.score > 0:
        return False
    if isinstance(part, CheckResult):
        return {finding.unstarted for finding in part.feedback.findings} == {True}
    if part.checks:
        return all(_is_untouched(check) for check in part.checks if check.status == "failed")
    return not is_marked(part)


def is_unstarted(result: Result) -> bool:
    """Whether this is the starter, handed in as it came."""
    states = {state_of(item) for item in result.items if not item.is_review}
    return TO_DO in states and states <= {TO_DO, BLOCKED, HIDDEN}


def is_marked(item: ItemResult) -> bool:
    """Whether a person has scored this write-up, so that there is nothing left to fix."""
    settled = item.status == "failed" and not item.message.source  # a missing one has a message
    return item.is_review and (item.score > 0 or bool(item.comment) or settled)


def points(value: float) -> str:
    return str(total([value]))


def score_of(part: Result | ItemResult | CheckResult) -> str:
    """Such as `12 / 30`. What has not been judged shows a dash, since 0 would be a verdict."""
    unjudged = not isinstance(part, Result) and part.status in ("pending", "hidden", "error")
    earned = "-" if unjudged and not part.score else points(part.score)
    return f"{earned} / {points(part.max_score)}"


@dataclass(frozen=True)
class Share:
    """Points that are neither earned nor lost."""

    kind: str
    points: float
    text: Text


def open_shares(result: Result) -> list[Share]:
    broken = [item for item in result.items if item.status == "error"]
    ungraded = total(item.max_score - item.score - item.hidden for item in broken)
    pending, hidden = result.pending, result.hidden
    shares = [
        Share("pending", pending, _("Points awaiting review: {points}", points=points(pending))),
        Share("hidden", hidden, _("Points still hidden: {points}", points=points(hidden))),
        Share("error", ungraded, _("Points not graded: {points}", points=points(ungraded))),
    ]
    return [share for share in shares if share.points > 0]


def headline(result: Result) -> Text:
    """One sentence on how it went. It claims nothing about what was not checked."""
    if result.has_error:
        return result.problem or _(
            "The grader itself failed, so this score is not a grade. It is not your fault and "
            "costs you nothing. Please tell your teacher."
        )
    if result.problem is not None:
        return _("Nothing could be graded yet.")
    if is_unstarted(result):
        return _("Nothing is filled in yet. Take the items one at a time, and submit as you go.")
    if result.lost_automatic_points:
        left = sum(
            item.status in ("failed", "limit", "blocked") and not is_marked(item)
            for item in result.items
        )
        return _("Items that still need work: {left} of {all}.", left=left, all=len(result.items))
    if any(item.status == "hidden" for item in result.items):
        hidden = [c for item in result.items for c in item.checks if c.status == "hidden"]
        if hidden and all(check.guessable for check in hidden):
            return _(
                "Nothing to fix so far. True/false answers are marked once results are released."
            )
        return _("Nothing to fix so far, but the hidden checks may still find something.")
    if result.score >= result.max_score:
        return _("Everything passed. Well done!")
    return _("Every automatic check passed.")


def explanation(item: ItemResult, result: Result) -> Text | None:
    """Why an item has no verdict of its own, if it has none."""
    if item.status == "blocked":
        return waiting_for(item.blocked_by, result)
    if item.status == "error":
        return _("The grader failed on this item. That is not counted against you.")
    if item.hidden:
        return _("Points still hidden: {points}", points=points(item.hidden))
    return None


def waiting_for(item_id: str | None, result: Result) -> Text:
    for item in result.items:
        if item.id == item_id:
            return _("This can be checked once “{item}” is fixed.", item=item.title)
    return _("This can be checked once the earlier problem is fixed.")


def draw_of(result: Result) -> Text:
    return {
        "practice": _("Scored on practice inputs."),
        "fresh": _("Scored on freshly drawn inputs."),
        "secret": _("Scored on secret inputs."),
    }[result.draw]


def example_rows(example: Example | None) -> list[tuple[Text, str]]:
    if example is None:
        return []
    rows = [
        (_("Call"), example.call),
        (_("You got"), example.found),
        (_("Expected"), example.expected),
    ]
    return [(label, value) for label, value in rows if value]


def labelled(label: Text, value: object) -> Text:
    return _("{label}: {value}", label=label, value=value)
