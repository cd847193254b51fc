"""What to tell a student, and in which order: the first thing to fix, and each item's evidence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from grader.figures import Figure
from grader.reports.wording import (
    TO_DO,
    explanation,
    is_marked,
    is_unstarted,
    state_of,
    waiting_for,
)
from grader.result import CheckResult, Finding, ItemResult, Mistake, Result
from grader.text import Text, _

SIMILAR_SHOWN = 3
MOST_SHOWN = 8

_PARTICULARS = re.compile(r"`[^`]*`|[-+]?\d[\d.e+-]*")


@dataclass(frozen=True)
class FirstFix:
    heading: Text
    finding: Finding
    advice: list[tuple[Text, Text]]  # each with its label; never empty
    item: ItemResult | None = None
    mistake: Mistake | None = None
    is_fault: bool = True  # false where the work is simply not there yet


@dataclass(frozen=True)
class CheckOutline:
    check: CheckResult
    findings: list[Finding]
    aside: Text | None  # stands for whatever is not shown
    folded: list[Finding]


@dataclass(frozen=True)
class ItemDigest:
    """An item with nothing said twice."""

    item: ItemResult
    lead: Text | None
    mistakes: list[Mistake]
    checks: list[CheckOutline]
    notes: list[Text]
    figures: list[Figure]
    hint: Text | None


def first_fix(result: Result) -> FirstFix | None:
    """The earliest item that failed on its own account: fixing it may free the blocked ones."""
    heading = _("First thing to fix")
    if result.problem is not None:
        advice = [(_("Hint"), _("Put this right and submit again. Nothing else was checked."))]
        return None if result.has_error else FirstFix(heading, Finding(result.problem), advice)
    item = next(filter(_needs_work, result.items), None)
    if item is None:
        return None
    finding = _telling_finding(item)
    mistake = result.mistakes.get(finding.mistake or "")
    hints = _distinct([finding.hint, mistake.hint if mistake else None])
    advice = [(_("Hint"), hint) for hint in hints]
    # A check's hint may only describe the test. Unless the mistake is known, say how to look.
    if not mistake and (general := _general_advice(item, finding)) not in hints:
        advice.append((_("General advice"), general))
    if state_of(item) is TO_DO:
        heading = _("Start here") if is_unstarted(result) else _("Next step")
    return FirstFix(heading, finding, advice, item, mistake, is_fault=state_of(item) is not TO_DO)


def _general_advice(item: ItemResult, finding: Finding) -> Text:
    """The item's hint is about the subject, so it is for work that was seen to be wrong."""
    if item.status == "limit" and not finding.example:
        return _("Run this part by itself, and look for a loop or an array that keeps growing.")
    if finding.unjudged and finding.example:
        return _(
            "This call gave no result to check. Make it yourself, and print the values that the "
            "failing line uses, with their types and shapes."
        )
    if finding.unjudged:
        return _("Put this right and submit again. Until then, this part cannot be checked.")
    if item.hint:
        return item.hint
    if finding.unstarted or state_of(item) is TO_DO:
        return _("Read what the handout asks for here, do that part, and submit again.")
    if finding.example and finding.example.call:
        return _("Make this call yourself, and print each step until one is not what you meant.")
    return _("Go through what the handout asks for here, and compare your work with each point.")


def _needs_work(item: ItemResult) -> bool:
    given_back = item.score >= item.max_score > 0  # by a marker's override
    return item.status in ("failed", "limit") and not given_back and not is_marked(item)


def _telling_finding(item: ItemResult) -> Finding:
    failing = [check for check in item.checks if check.status in ("failed", "limit")]
    findings = [finding for check in failing for finding in check.feedback.findings]
    if findings:  # the earliest mistake may be the cause of the later ones
        mistake = next((finding.mistake for finding in findings if finding.mistake), None)
        about_it = [finding for finding in findings if finding.mistake == mistake]
        return min(about_it, key=lambda finding: not finding.hint)
    if failing:
        return Finding(_("This check did not pass: {goal}", goal=failing[0].goal))
    return Finding(item.message if item.message.source else _("This item earned no points."))


def outline_item(item: ItemResult, result: Result) -> ItemDigest:
    mistakes = [result.mistakes[name] for name in item.mistakes if name in result.mistakes]
    lead = _lead(item, result)
    said: set[object] = {lead, result.problem, *(mistake.hint for mistake in mistakes)}
    # A check with no goal of its own only stands in for the hidden ones.
    real = [c for c in item.checks if c.goal != item.title or c.status != "hidden"]
    checks = [] if result.problem else [_outline_check(c, item, result, said) for c in real]
    notes = _distinct(note for check in item.checks for note in check.feedback.notes)
    figures: list[Figure] = []
    for check in item.checks:
        figures += [figure for figure in check.feedback.figures if figure not in figures]
    wants_hint = item.status in ("failed", "limit") and result.problem is None
    findings = [finding for check in item.checks for finding in check.feedback.findings]
    has_own_hints = bool(mistakes or (findings and all(finding.hint for finding in findings)))
    hint = item.hint if wants_hint and not has_own_hints and item.hint not in said else None
    return ItemDigest(item, lead, mistakes, checks, notes, figures, hint)


def _lead(item: ItemResult, result: Result) -> Text | None:
    """The sentence under an item's title: the grader's own reason, where it gave one."""
    if item.message == result.problem or is_marked(item):
        return None
    if item.message.source and (not item.checks or item.status in ("blocked", "error")):
        if item.status == "blocked" and item.score:
            return _("Part of this item has earned points. On the rest: {why}", why=item.message)
        return item.message
    return explanation(item, result)


def _outline_check(
    check: CheckResult, item: ItemResult, result: Result, said: set[object]
) -> CheckOutline:
    """Leave out what is in `said`, and add the rest to it."""
    shown: list[Finding] = []
    folded: list[Finding] = []
    kinds: Counter[str] = Counter()
    to_do = state_of(check) is TO_DO
    causes: set[object] = set()
    for finding in check.feedback.findings:
        identity = (finding.message, finding.where, repr(finding.example))
        if identity in said or finding.message in said:
            continue
        kind = _PARTICULARS.sub("", finding.message.render("en"))
        kinds[kind] += 1
        # An earlier check may have shown this very fault, on other inputs.
        cause = (finding.mistake or finding.message, finding.where)
        causes.add(cause)
        fits = kinds[kind] <= (1 if to_do else SIMILAR_SHOWN) and len(shown) < MOST_SHOWN
        fits = fits and cause not in said
        hint = None if finding.hint in said else finding.hint
        (shown if fits else folded).append(replace(finding, hint=hint))
        said.update([identity, hint] if fits else [identity])
    said.update(causes)
    if shown and len(folded) == 1:  # a fold would take as much room as it saves
        shown.append(folded.pop())
    aside = None
    if shown and folded:
        aside = _("{count} more like this", count=len(folded))
    elif not shown and check.status == "blocked" and check.blocked_by != item.blocked_by:
        aside = waiting_for(check.blocked_by, result)
    elif not shown and check.feedback.findings and check.status in ("failed", "limit"):
        aside = None if to_do and not folded else _("Same cause as above.")
    return CheckOutline(check, shown, aside, folded)


def _distinct(texts: Iterable[Text | None]) -> list[Text]:
    return list(dict.fromkeys(text for text in texts if text is not None))
