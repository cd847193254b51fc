"""Speaking to a GitHub Actions runner, so that a student's text is only ever text."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.disclosure import Audience, disclose
from grader.errors import Location
from grader.reports.plain import item_text, summary_text
from grader.reports.sanitise import loggable
from grader.reports.wording import labelled, score_of, state_of
from grader.result import Result
from grader.text import Text

COMMAND_FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")
MOST_ANNOTATIONS = 10  # of each level; the runner drops the rest
# Escaping can make text six times as long, and a release's text ends at 125,000 characters.
_SUMMARY_CHARACTERS = 18_000


def command_files() -> list[Path]:
    """Whoever can write to these controls the rest of the job."""
    return [Path(os.environ[name]) for name in COMMAND_FILES if os.environ.get(name)]


def append_to(variable: str, text: str) -> None:
    if name := os.environ.get(variable):
        with Path(name).open("a", encoding="utf-8", newline="\n") as file:
            file.write(text)


def set_outputs(outputs: Mapping[str, object]) -> None:
    lines = (f"{name}={' '.join(str(value).splitlines())}\n" for name, value in outputs.items())
    append_to("GITHUB_OUTPUT", "".join(lines))


def annotate(level: str, message: str, **properties: object) -> None:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    print(f"::{level}{listed and ' '}{listed}::{_escaped(message)}", flush=True)


def _escaped(text: str) -> str:
    return loggable(text).replace("%", "%25").replace("\n", "%0A")


def annotate_work(result: Result, checkout: Path, work: Path, language: str) -> None:
    """Mark the lines that the findings and the notes point to."""
    shown = disclose(result, Audience.STUDENT)
    findings = {
        (finding.message, finding.where): item.title
        for item in shown.items
        for check in item.checks
        for finding in check.feedback.findings
        if finding.where
    }
    notes = {(note.message, note.where): shown.title for note in shown.notes if note.where}
    for level, entries in (("error", findings), ("warning", notes)):
        for (message, where), title in list(entries.items())[:MOST_ANNOTATIONS]:
            file = _in_checkout(where, checkout, work)
            # A notebook's lines count within their cell, so they are no lines of the file.
            line = where.line if file and where.cell is None else None
            said = message if line else labelled(where.describe(), message)
            annotate(
                level, said.render(language), file=file, line=line, title=title.render(language)
            )


def _in_checkout(where: Location, checkout: Path, work: Path) -> str | None:
    """Intake takes wrapping folders off, so the file may lie deeper than its name says."""
    files = [work] if work.is_file() else _files_under(work)
    found = [file for file in files if file.as_posix().endswith(f"/{where.file}")]
    nearest = min(found, key=lambda file: len(file.parts), default=None)
    return Path(os.path.relpath(nearest, checkout)).as_posix() if nearest else None


def _files_under(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names)


def summary_markdown(result: Result, language: str, remarks: Sequence[Text] = ()) -> str:
    """Each part is one line of HTML, inside which GitHub reads no Markdown."""
    shown = disclose(result, Audience.STUDENT)
    room = _SUMMARY_CHARACTERS // (len(shown.items) + 1)
    title, _newline, rest = summary_text(
        shown, Audience.STUDENT, language, remarks=remarks
    ).partition("\n")
    parts = [f"<h2>{_as_html(title, room)}</h2>", f"<pre>{_as_html(rest, room)}</pre>"]
    for item in shown.items:
        heading = f"{state_of(item).symbol} {labelled(item.title, score_of(item)).render(language)}"
        details = item_text(shown, item.id, Audience.STUDENT, language)
        parts.append(
            f"<details><summary>{_as_html(heading, room)}</summary>"
            f"<pre>{_as_html(details, room)}</pre></details>"
        )
    return "\n\n".join(parts) + "\n"


def _as_html(text: str, room: int) -> str:
    cut = text if len(text) <= room else f"{text[:room]}…"
    return html.escape(loggable(cut)).replace("\n", "&#10;")
