"""From what was handed in to a `Submission`: open zips, unwrap folders, keep within the limits."""

from __future__ import annotations

import stat
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from grader.course import FileRules
from grader.errors import Location, SubmissionError
from grader.intake import bounds
from grader.intake.archives import cannot_open, too_large
from grader.intake.contents import Content, LazyFiles, gathered
from grader.intake.names import (
    DOCUMENTS,
    PICTURES,
    Tree,
    canonical,
    fits_pattern,
    is_work,
    safe_part,
)
from grader.intake.outputs import with_outputs_trimmed
from grader.intake.sources import Entry, file_entry, folder_entries, too_deep, upload_entries
from grader.intake.submission import Submission
from grader.intake.unpacking import Unpacker
from grader.result import Note
from grader.text import Text, _

DEFAULT_RULES = FileRules()
_MAX_NOTES = 10
_MAX_UNREAD = 200


def read_submission(
    path: Path, rules: FileRules = DEFAULT_RULES, *, skip: Sequence[Path] = ()
) -> Submission:
    """Read a folder, a single file or a zip. Folders in `skip` are left out.

    `path` itself is trusted, and may be a link. No link inside it is followed out of it.
    """
    try:
        status = path.stat()
        real = path.resolve()
    except OSError as error:
        raise SubmissionError(cannot_open(error), Location(safe_part(path.name))) from None
    if stat.S_ISDIR(status.st_mode):
        return assemble(folder_entries(real, [folder.resolve() for folder in skip]), rules)
    return assemble([file_entry(real, safe_part(path.name), status)], rules)


def submission_from_files(
    files: Mapping[str, bytes | IO[bytes]], rules: FileRules = DEFAULT_RULES
) -> Submission:
    """The same for uploaded files, by relative path."""
    return assemble(upload_entries(files), rules)


def assemble(listing: Iterable[Entry], rules: FileRules) -> Submission:
    """The same for files that are listed but not yet read."""
    with ExitStack() as open_archives:
        unpacker = Unpacker(rules, open_archives)
        entries = _with_distinct_names(unpacker.unpack(list(listing)))
        entries.sort(key=lambda entry: _importance(entry, rules))
        entries, trimmed = with_outputs_trimmed(entries, rules)
        files, unread = _read_within_limits(entries, rules)
    if not files and unread:
        name, reason = next(iter(unread.items()))
        raise SubmissionError(reason, Location(name))
    if not files:
        raise SubmissionError(_("There are no files in this submission."))
    remembered = dict(islice(unread.items(), _MAX_UNREAD))
    notes = (*unpacker.notes, *trimmed[:_MAX_NOTES], *_notes(unread))
    return Submission(LazyFiles(dict(sorted(files.items()))), notes, remembered)


def _importance(entry: Entry, rules: FileRules) -> tuple[bool, bool, int, bool, int, str]:
    """What is graded comes first, so that data sets and saved weights cannot crowd it out."""
    name = canonical(entry.name)
    is_listed = any(fits_pattern(entry.name, pattern) for pattern in rules.files)
    could_be_data = (
        name.endswith(".csv") if is_work(name) else not name.endswith(DOCUMENTS + PICTURES)
    )
    depth = entry.name.count("/")
    return not is_listed, not is_work(name), depth, could_be_data, entry.size, entry.name


def _read_within_limits(
    entries: list[Entry], rules: FileRules
) -> tuple[dict[str, Content], dict[str, Text]]:
    files: dict[str, Content] = {}
    unread: dict[str, Text] = {}
    tree = Tree()
    room = rules.total_bytes
    for position, entry in enumerate(entries):
        try:
            _check_limits(entry, rules, room, position)
            if not tree.add(entry.name):
                raise SubmissionError(_("A file and a folder have the same name. Rename one."))
            room -= entry.size
            files[entry.name] = gathered(entry.chunks())
        except SubmissionError as error:
            unread[entry.name[: bounds.MAX_PATH_LENGTH]] = error.message
    return files, unread


def _with_distinct_names(entries: list[Entry]) -> list[Entry]:
    """A zip can hold different files of one name. Each is numbered, so that none is preferred."""
    versions: dict[str, dict[object, Entry]] = {}
    for position, entry in enumerate(entries):
        content = position if entry.checksum is None else (entry.size, entry.checksum)
        versions.setdefault(entry.name, {})[content] = entry
    distinct: list[Entry] = []
    for name, namesakes in versions.items():
        for number, entry in enumerate(namesakes.values(), 1):
            if len(namesakes) > 1:
                path = PurePosixPath(name)
                entry = replace(entry, name=str(path.with_stem(f"{path.stem} ({number})")))
            distinct.append(entry)
    return distinct


def _check_limits(entry: Entry, rules: FileRules, room: int, position: int) -> None:
    if entry.name.count("/") > bounds.MAX_FOLDER_DEPTH:
        raise SubmissionError(too_deep())
    if len(entry.name) > bounds.MAX_PATH_LENGTH:
        raise SubmissionError(_("Its path is too long. Use shorter names for the folders."))
    if entry.size > rules.file_bytes:
        raise SubmissionError(too_large(rules.file_bytes))
    if entry.size > room or position >= bounds.MAX_FILES:
        raise SubmissionError(
            _(
                "A submission may hold {files} files and {size} in all, and this did not fit.",
                files=bounds.MAX_FILES,
                size=bounds.size_in_words(rules.total_bytes),
            )
        )


def _notes(unread: Mapping[str, Text]) -> tuple[Note, ...]:
    notes = [Note(passed_over(unread[name]), Location(name)) for name in list(unread)[:_MAX_NOTES]]
    if len(unread) > _MAX_NOTES:
        notes.append(Note(_("Other files not read: {count}.", count=len(unread) - _MAX_NOTES)))
    return tuple(notes)


def passed_over(reason: Text) -> Text:
    return _("This was not read. {reason}", reason=reason)
