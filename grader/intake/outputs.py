"""Cutting a notebook's saved outputs down to size, with every other byte left as it was.

A JSON parser would need the whole notebook in memory, and several times over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from mmap import ACCESS_READ, mmap

from grader.course import FileRules
from grader.errors import Location, SubmissionError
from grader.intake.archives import too_large
from grader.intake.bounds import size_in_words
from grader.intake.names import canonical
from grader.intake.sources import Entry, refused
from grader.result import Note
from grader.text import Text, _

# Inside a JSON string a quote is escaped, so this finds only real keys.
_SAVED = re.compile(
    rb'"(?:outputs|attachments|widgets)"\s*+:\s*+[\[{]'
    # Colab pastes a picture into the very text of a Markdown cell.
    rb"|data:image\\?/[\w+]++;base64,(?P<pasted>[\w+/=]{1000}(?:[\w+/=]++|\\/)*+)"
)
_NEXT_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"[^"\\]*+(?:\\.[^"\\]*+)*+")*+[\[\]{}]', re.DOTALL)
_PICTURE = re.compile(rb'"(?:image/[\w+]++|png|jpeg)"\s*+:')
_MAX_BRACKETS = 10_000_000
_MAX_KEPT = 20_000


@dataclass(frozen=True)
class _Saved:
    """The inside of one list of outputs, and the pieces of it that can be kept on their own."""

    inside: range
    pieces: list[range]
    is_pasted: bool = False


def with_outputs_trimmed(entries: list[Entry], rules: FileRules) -> tuple[list[Entry], list[Note]]:
    """The notebooks share the room of one file, so that their outputs crowd nothing out."""
    notebooks = [entry for entry in entries if canonical(entry.name).endswith(".ipynb")]
    room, allowance = rules.file_bytes, rules.notebook_bytes
    trimmed: dict[str, Entry] = {}
    notes = []
    for position, entry in enumerate(sorted(notebooks, key=lambda entry: entry.size)):
        share = max(room, 0) // (len(notebooks) - position)
        if entry.size > share:
            try:
                if entry.size > allowance:
                    raise SubmissionError(_too_many_outputs(rules))
                allowance -= entry.size
                entry = _trimmed(entry, share, rules.file_bytes)
                message = _("Some saved outputs were too large to keep. This costs no points.")
                notes.append(Note(message, Location(entry.name)))
            except SubmissionError as error:
                entry = refused(entry.name, error.message)
            trimmed[entry.name] = entry
        room -= entry.size
    return [trimmed.get(entry.name, entry) for entry in entries], notes


def _trimmed(entry: Entry, size: int, limit: int) -> Entry:
    with entry.temporary_copy() as copy:
        if not copy.read(1):
            raise SubmissionError(too_large(limit))
        with mmap(copy.fileno(), 0, access=ACCESS_READ) as notebook:
            data = _trim(notebook, size, limit)
    if data is None:
        raise SubmissionError(too_large(limit))
    return Entry(entry.name, len(data), lambda: [data])


def _too_many_outputs(rules: FileRules) -> Text:
    return _(
        "Notebooks may take {limit} in all, with their outputs. Clear the outputs, and save again.",
        limit=size_in_words(rules.notebook_bytes),
    )


def _trim(notebook: mmap, size: int, limit: int) -> bytes | None:
    """Keep what fits in `size`, pictures first. None if the cells alone are over `limit`."""
    saved = list(_saved(notebook))
    rest = len(notebook) - sum(len(each.inside) for each in saved)
    if rest > limit:
        return None
    kept, pasted = set(), {each.inside for each in saved if each.is_pasted}
    for piece in sorted(
        (piece for each in saved for piece in each.pieces),
        key=lambda p: (p not in pasted, not _PICTURE.search(notebook, p.start, p.stop), len(p)),
    ):
        if rest + len(piece) + 1 <= size:
            rest += len(piece) + 1
            kept.add(piece)
    parts, position = [], 0
    for each in saved:
        parts.append(notebook[position : each.inside.start])
        parts.append(b",".join(notebook[p.start : p.stop] for p in each.pieces if p in kept))
        position = each.inside.stop
    return b"".join([*parts, notebook[position:]])


def _saved(notebook: mmap) -> Iterator[_Saved]:
    position = brackets = count = 0
    while count < _MAX_KEPT * 2 and (key := _SAVED.search(notebook, position)):
        position = start = key.end()
        if key.lastgroup:
            count += 1
            yield _Saved(picture := range(*key.span("pasted")), [picture], is_pasted=True)
            continue
        depth, pieces = 1, []
        while depth:
            bracket = _NEXT_BRACKET.match(notebook, position)
            brackets += 1
            if bracket is None or brackets > _MAX_BRACKETS:
                return
            position = bracket.end()
            opens = notebook[position - 1] in b"[{"
            depth += 1 if opens else -1
            if opens and depth == 2:
                start = position - 1
            elif not opens and depth == 1 and count < _MAX_KEPT:
                pieces.append(range(start, position))
                count += 1
        inside = range(key.end(), position - 1)
        count += 1
        yield _Saved(inside, pieces if key[0].endswith(b"[") else [inside])
