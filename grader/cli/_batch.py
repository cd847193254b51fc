"""What `grade batch` and `grade demo` print."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import EXIT_GRADER_FAILED
from grader.cli._gradebook import say, say_table
from grader.text import Text, _, listed

if TYPE_CHECKING:
    from grader.grading import Progress
    from grader.operations.batch import Batch, Summary
    from grader.operations.regrades import GradeChange


def run_and_print(batch: Batch) -> None:
    from grader.operations.batch import run_batch

    try:
        with progress_bar() as on_progress:
            summary = run_batch(batch, on_progress)
    except KeyboardInterrupt:
        click.echo(_("Stopped. Run the same command to go on from here."), err=True)
        raise SystemExit(130) from None
    _print(batch, summary)
    if summary.errors:
        raise SystemExit(EXIT_GRADER_FAILED)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar in a terminal, and a line now and then in a log."""
    from grader.reports.terminal import progress

    pause = 0.1 if sys.stderr.isatty() else 5
    last, last_title = 0.0, None
    with progress(0) as draw:

        def on_progress(done: int, total: int, title: Text) -> None:
            nonlocal last, last_title
            if time.monotonic() - last < pause and title.source == last_title and done < total:
                return
            last, last_title = time.monotonic(), title.source
            draw(done, total, title)
            if not sys.stderr.isatty():
                click.echo(f"{title} {done}/{total}" if total else title, err=True)

        yield on_progress


def _print(batch: Batch, summary: Summary) -> None:
    from grader.gradebook import STATES
    from grader.insights.concerns import CONCERNS
    from grader.lms import PLATFORMS
    from grader.reports.wording import points

    say(
        _(
            "{assignment}, from {layout}. Students: {found}. New work: {new}. "
            "Unchanged: {unchanged}. Stored attempts graded: {regraded}.",
            assignment=batch.assignment.id,
            layout=PLATFORMS[summary.layout].download,
            found=summary.found,
            new=summary.new,
            unchanged=summary.found - summary.new,
            regraded=summary.regraded,
        )
    )
    counts = summary.states
    say_table([(label, counts[state]) for state, label in STATES.items() if counts[state]], "  ")
    if summary.proposed is not None:
        say_decision(batch.out, batch.assignment.id, summary.proposed)
    elif summary.is_held:
        message = _(
            "{assignment} is closed, so its grades stay, though the course or the grader has "
            "changed. To see what would move, run `grade regrade {folder} {assignment}`.",
            assignment=batch.assignment.id,
            folder=batch.out,
        )
        say("", message)
    elif batch.regrade and not summary.moved:
        say(_("No automatic score moved."))
    _section(
        _("Automatic scores that moved with the checks:")
        if summary.checks_changed
        else _("Automatic scores that moved:"),
        [
            (move.student, f"{points(move.before)} -> {points(move.after)}")
            for move in summary.moved
        ],
    )
    _section(_("Could not be read, and so earned no points:"), summary.unreadable)
    for kind in ("unread-code", "limit", "unconfirmed", "other-numbers", "rivals"):
        rows = [(student, detail) for each, student, detail in summary.concerns if each == kind]
        _section(_("{title}:", title=CONCERNS[kind][0]), rows)
    _section(_("Not taken as anyone's work:"), summary.left_out)
    if summary.outdated:
        message = _(
            "A later download has newer work from {ids}, and that still counts.",
            ids=listed(summary.outdated),
        )
        say("", message)
    if summary.strangers:
        message = _(
            "Graded, but not on the roster: {ids}. `grade roster --join` says who they are.",
            ids=listed(summary.strangers),
        )
        say("", message)
        if PLATFORMS[summary.layout].has_grade_sheet:
            message = _(
                "A name is no proof of who someone is. To match them all, import the platform's "
                "grade sheet: `grade roster {folder} SHEET.csv --assignment {assignment}`.",
                folder=batch.out,
                assignment=batch.assignment.id,
            )
            say(message)
    if summary.errors:
        message = _(
            "The grader failed on the work of {ids}, so they have no grade. "
            "The class report says why, and the next run tries again.",
            ids=listed(summary.errors),
        )
        say("", message)
    say(
        "",
        _("Students' reports: {path}", path=batch.out / batch.assignment.id),
        _("Class report: {path}", path=summary.class_report),
    )


def say_decision(folder: Path, assignment_id: str, changes: Sequence[GradeChange]) -> None:
    say_changes(_("Grades that would move:"), changes)
    message = _(
        "Nothing has changed yet. Run `grade regrade {folder} {assignment}` with `--apply` or "
        "`--discard`.",
        folder=folder,
        assignment=assignment_id,
    )
    say("", message)


def say_changes(title: Text, changes: Sequence[GradeChange]) -> None:
    rows = [
        (e.student.id, e.student.name, e.words[0], "->", e.words[1], f"{e.percent:+g}%")
        for e in changes
    ]
    _section(title, rows)
    if not changes:
        say(_("No grade moves."))


def _section(title: Text, rows: Sequence[Iterable[object]]) -> None:
    if rows:
        say("", title)
        say_table(map(list, rows), "  ")
