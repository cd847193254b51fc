"""A result as plain text, for CI logs and grading platforms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from grader.disclosure import Audience, disclose
from grader.reports.outline import FirstFix, ItemDigest, first_fix, outline_item
from grader.reports.sanitise import loggable
from grader.reports.wording import (
    example_rows,
    headline,
    labelled,
    open_shares,
    score_of,
    state_of,
)
from grader.result import Finding, Note, Result
from grader.text import Text, _

Line = tuple[int, Text]
"""A depth of indentation, and what to say there."""

BLANK: Line = (0, Text.verbatim(""))


def summary_text(
    result: Result, audience: Audience, language: str, *, remarks: Sequence[Text] = ()
) -> str:
    """The score, what is still open, the first thing to fix and the notes on loading."""
    shown = disclose(result, audience)
    top = [labelled(shown.title, score_of(shown)), headline(shown)]
    top += [*(share.text for share in open_shares(shown)), *remarks]
    lines: list[Line] = [(0, text) for text in top]
    if fix := first_fix(shown):
        lines += [BLANK, *_fix_lines(fix)]
    if shown.notes:
        lines += [BLANK, *((0, note_text(note)) for note in shown.notes)]
    return _joined(lines, language)


def item_text(result: Result, item_id: str, audience: Audience, language: str) -> str:
    """One item's status, evidence and hints. Its title is left to the caller's own heading."""
    shown = disclose(result, audience)
    outline = outline_item(shown.item(item_id), shown)
    return _joined(_item_lines(outline, shown.problem), language)


def note_text(note: Note) -> Text:
    return labelled(note.where.describe(), note.message) if note.where else note.message


def _fix_lines(fix: FirstFix) -> Iterator[Line]:
    yield 0, labelled(fix.heading, fix.item.title) if fix.item else fix.heading
    if fix.mistake:
        yield 1, fix.mistake.title
    yield from _finding_lines(fix.finding, fix.advice, 1)


def _item_lines(outline: ItemDigest, problem: Text | None) -> Iterator[Line]:
    item = outline.item
    yield 0, labelled(state_of(item).label, score_of(item))
    if lead := outline.lead or problem:
        yield 0, lead
    for mistake in outline.mistakes:
        yield 0, mistake.title
        yield 1, labelled(_("Hint"), mistake.hint)
    for entry in outline.checks:
        yield 0, labelled(state_of(entry.check).label, entry.check.goal)
        for finding in entry.findings:
            yield from _finding_lines(
                finding, [(_("Hint"), finding.hint)] if finding.hint else [], 1
            )
        if entry.aside:
            yield 1, entry.aside
    yield from ((0, note) for note in outline.notes)
    if outline.hint:
        yield 0, labelled(_("General advice"), outline.hint)
    if item.criteria:
        yield 0, _("What the marker looks for")
        yield from ((1, criterion.text) for criterion in item.criteria)
    if item.comment:
        yield 0, labelled(_("Marker's comment"), item.comment)


def _finding_lines(
    finding: Finding, advice: Sequence[tuple[Text, Text]], depth: int
) -> Iterator[Line]:
    yield depth, finding.message
    if where := finding.where:
        source = where.source.strip()
        yield depth + 1, labelled(where.describe(), source) if source else where.describe()
    yield from ((depth + 1, labelled(*row)) for row in example_rows(finding.example))
    yield from ((depth + 1, labelled(*row)) for row in advice)


def _joined(lines: Iterable[Line], language: str) -> str:
    return "\n".join(indent(loggable(text.render(language)), "  " * depth) for depth, text in lines)
