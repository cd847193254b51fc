"""What `grade submit` shows in a terminal: progress, then a summary."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment
from rich.table import Table
from rich.text import Text as Styled

from grader.disclosure import Audience, disclose
from grader.reports.links import NO_LESSON, LessonLinks
from grader.reports.outline import FirstFix, first_fix
from grader.reports.plain import note_text
from grader.reports.sanitise import loggable
from grader.reports.wording import (
    example_rows,
    headline,
    labelled,
    open_shares,
    score_of,
    state_of,
)
from grader.result import Result
from grader.text import Text, _

OnProgress = Callable[[int, int, Text], None]

WIDEST = 100
NOTES_SHOWN = 3
BAR_CELLS = 16

_COLOURS = {"good": "green", "bad": "red", "warn": "yellow", "info": "blue", "muted": "dim"}

# rich breaks lines only at white space, and Chinese has none. This kind of it takes no room.
_SEAM = "\x1f"
_CHINESE_JOINT = re.compile(r"(?<=[\u4e00-\u9fff，。、；：])(?=[\u4e00-\u9fff])")


@contextmanager
def progress(total: int) -> Iterator[OnProgress]:
    """Yield `on_progress(done, total, title)`, which keeps one line on standard error current."""
    if not sys.stderr.isatty():
        yield lambda _done, _total, _title: None
        return
    from rich.live import Live

    console = Console(stderr=True)
    # No refresh thread, because the grader forks.
    live = Live(
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )

    def on_progress(done: int, total: int, title: Text) -> None:
        filled = BAR_CELLS * min(done, total) // max(total, 1)
        line = Styled(no_wrap=True, overflow="crop")
        line.append("#" * filled, "green").append("." * (BAR_CELLS - filled), "dim")
        line.append(f" {done}/{total} " if total else " ").append(_prose(title))
        live.update(line, refresh=True)

    with live:
        on_progress(0, total, _("Getting ready"))
        yield on_progress


def print_summary(
    result: Result, audience: Audience, report_path: Path | None, lesson: LessonLinks = NO_LESSON
) -> None:
    """Print to standard output, in the current language."""
    console = Console(highlight=False)
    console.width = min(console.width, WIDEST)
    for block in _blocks(
        disclose(result, audience), lesson, symbols=not console.options.ascii_only
    ):
        console.print(block)
        console.print()
    if report_path is not None:
        # Never wrapped, so that it can be copied or clicked.
        console.print(_code(str(labelled(_("Report"), str(report_path)))), soft_wrap=True)


def _blocks(result: Result, lesson: LessonLinks, symbols: bool) -> Iterator[RenderableType]:
    yield _prose(Text.verbatim(f"{result.assignment}  {result.title}"), "bold")
    if result.problem is None:
        yield Padding(_item_table(result, symbols), (0, 0, 0, 2), expand=False)
    score = _prose(labelled(_("Score"), score_of(result)), "bold")
    shares = [_prose(share.text) for share in open_shares(result)]
    yield Group(score, *shares, _prose(headline(result), "yellow" if result.has_error else ""))
    if fix := first_fix(result):
        yield _fix_block(fix, lesson)
    if result.notes:
        notes = [note_text(note) for note in result.notes[:NOTES_SHOWN]]
        if more := len(result.notes) - len(notes):
            notes.append(_("{count} more in the report", count=more))
        yield Group(_prose(_("Worth knowing"), "bold"), _Quoted(*map(_paragraph, notes)))


def _item_table(result: Result, symbols: bool) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    table.add_column(justify="right", no_wrap=True)
    for item in result.items:
        state = state_of(item)
        label = f"{state.symbol} {state.label}" if symbols else str(state.label)
        table.add_row(_code(label, _COLOURS[state.tone]), _prose(item.title), score_of(item))
    return table


def _fix_block(fix: FirstFix, lesson: LessonLinks) -> Group:
    heading = labelled(fix.heading, fix.item.title) if fix.item else fix.heading
    parts: list[RenderableType] = [_prose(fix.mistake.title, "bold")] if fix.mistake else []
    parts.append(_paragraph(fix.finding.message))
    if where := fix.finding.where:
        parts.append(_code(str(where.describe()), "dim"))
        if where.source.strip():
            parts.append(_code(f"    {where.source.strip()}", "cyan"))
    if rows := example_rows(fix.finding.example):
        example = Table.grid(padding=(0, 2))
        example.add_column(no_wrap=True)
        example.add_column(overflow="fold")
        for label, value in rows:
            example.add_row(_prose(label, "dim"), _code(value, "cyan"))
        parts.append(example)
    parts += [_paragraph(labelled(*row)) for row in fix.advice]
    for link in lesson.about(fix.item, [fix.finding.mistake]) if fix.item else []:
        parts.append(
            _paragraph(
                _("In the lesson: {title} (`grade lesson {id}`)", title=link.title, id=link.id)
            )
        )
    return Group(_prose(heading, "bold"), _Quoted(*parts))


class _Quoted:
    """Lines behind a bar, so that wrapping never puts a student's words at the start of one."""

    def __init__(self, *parts: RenderableType) -> None:
        self.body = Group(*parts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        bar = Segment("  | " if options.ascii_only else "  │ ", console.get_style("dim"))
        inner = options.update_width(max(options.max_width - 5, 10))
        for line in console.render_lines(self.body, inner, pad=False):
            yield bar
            yield from (Segment(part.text.replace(_SEAM, ""), part.style) for part in line)
            yield Segment.line()


def _code(text: str, style: str = "") -> Styled:
    """Text taken literally, with `?` for what the output's encoding cannot hold."""
    encoding = sys.stdout.encoding or "utf-8"
    return Styled(loggable(text).encode(encoding, "replace").decode(encoding), style)


def _prose(text: Text, style: str = "") -> Styled:
    return _marked(_code(str(text), style))


def _paragraph(text: Text) -> Styled:
    """Prose for `_Quoted`, which may break between Chinese characters."""
    return _marked(Styled(_CHINESE_JOINT.sub(_SEAM, _code(str(text)).plain)))


def _marked(styled: Styled) -> Styled:
    styled.highlight_regex(r"`[^`\n]+`", "cyan")
    return styled
