"""From what was handed in to a `Submission`: open zips, unwrap folders, keep within the limits."""

from __future__ import annotations

import stat
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from grader.errors import Location, SubmissionError
from grader.intake import bounds
from grader.intake.archives import Archive, cannot_open, too_large, too_many_names
from grader.intake.names import Tree, canonical, folders_of, is_code, is_work, safe_part
from grader.intake.sources import (
    ENVIRONMENT_MARKS,
    FEEDBACK,
    Entry,
    archive_entries,
    file_entry,
    folder_entries,
    refused,
    too_deep,
    upload_entries,
)
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import Text, _

_MAX_NOTES = 10
_MAX_UNREAD = 200
_MAX_ZIPS = 5
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


def read_submission(path: Path, *, skip: Sequence[Path] = ()) -> Submission:
    """Read a folder, a single file or a zip. Folders in `skip` are left out.

    `path` itself is trusted, and may be a link. No link inside it is followed out of it.
    """
    try:
        status = path.stat()
        real = path.resolve()
    except OSError as error:
        raise SubmissionError(cannot_open(error), Location(safe_part(path.name))) from None
    if stat.S_ISDIR(status.st_mode):
        return assemble(folder_entries(real, [folder.resolve() for folder in skip]))
    return assemble([file_entry(real, safe_part(path.name), status)])


def submission_from_files(files: Mapping[str, bytes]) -> Submission:
    """The same for uploaded files, by relative path."""
    return assemble(upload_entries(files))


def assemble(listing: Iterable[Entry]) -> Submission:
    """The same for files that are listed but not yet read."""
    entries = _inputs_only(list(listing))
    with ExitStack() as open_archives:
        for _level in range(bounds.MAX_ZIP_DEPTH):
            if not any(is_code(entry.name) for entry in entries):
                entries = _inputs_only(_with_zips_opened(entries, open_archives))
        files, unread = _read_within_limits(_with_distinct_names(_unwrapped(entries)))
    if not files and unread:
        name, reason = next(iter(unread.items()))
        raise SubmissionError(reason, Location(name))
    if not files:
        raise SubmissionError(_("There are no files in this submission."))
    remembered = dict(islice(unread.items(), _MAX_UNREAD))
    return Submission(dict(sorted(files.items())), _notes(unread), remembered)


def _inputs_only(entries: list[Entry]) -> list[Entry]:
    """Leave out earlier feedback and virtual environments."""
    environments = {
        entry.name.partition(f"/{mark}")[0]
        for entry in entries
        for mark in ENVIRONMENT_MARKS
        if f"/{mark}/" in f"{entry.name}/"
    }
    environments -= {entry.name.rpartition("/")[0] for entry in entries if is_code(entry.name)}
    return [
        entry
        for entry in entries
        if FEEDBACK not in entry.name.lower().split("/")[:-1]
        and environments.isdisjoint(folders_of(entry.name))
    ]


def _with_zips_opened(entries: list[Entry], open_archives: ExitStack) -> list[Entry]:
    """Each zip becomes a folder of its name."""
    result: list[Entry] = []
    opened = 0
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.name.lower().endswith(OTHER_ARCHIVES):
            result.append(refused(entry.name, _("Only zip archives are opened. Hand in a `.zip`.")))
        elif entry.name.lower().endswith(".zip") and opened < _MAX_ZIPS:
            opened += 1
            try:
                if entry.path is None and entry.size > bounds.MAX_TOTAL_BYTES:
                    raise SubmissionError(too_large(bounds.MAX_TOTAL_BYTES))
                archive = open_archives.enter_context(
                    Archive(entry.path or entry.read(), entry.name)
                )
                folder, slash, name = entry.name.rpartition("/")
                # A zip may be called anything, `feedback.zip` included.
                result += archive_entries(archive, f"{folder}{slash}{name[:-4]}_zip/")
            except SubmissionError as error:
                result.append(refused(entry.name, error.message))
        else:
            result.append(entry)
        if len(result) > bounds.MAX_LISTED:
            raise SubmissionError(too_many_names(bounds.MAX_LISTED))
    return result


def _unwrapped(entries: list[Entry]) -> list[Entry]:
    """Make the deepest folder that holds all of the work the top one."""
    work = [entry.name for entry in entries if is_work(entry.name)]
    names = work or [entry.name for entry in entries]
    if not names:
        return entries
    first, last = min(names), max(names)
    shared = [f"{folder}/" for folder in folders_of(first) if last.startswith(f"{folder}/")]
    wrapper = shared[-1] if shared else ""
    return [replace(entry, name=entry.name.removeprefix(wrapper)) for entry in entries]


def _importance(entry: Entry) -> tuple[bool, int, bool, int, str]:
    """What is graded comes first, so that data sets and saved weights cannot crowd it out."""
    name = canonical(entry.name)
    could_be_data = name.endswith(".csv") if is_work(name) else not name.endswith(_PICTURES)
    return not is_work(name), entry.name.count("/"), could_be_data, entry.size, entry.name


def _read_within_limits(entries: list[Entry]) -> tuple[dict[str, bytes], dict[str, Text]]:
    files: dict[str, bytes] = {}
    unread: dict[str, Text] = {}
    tree = Tree()
    room = bounds.MAX_TOTAL_BYTES
    for position, entry in enumerate(sorted(entries, key=_importance)):
        try:
            _check_limits(entry, room, position)
            if not tree.add(entry.name):
                raise SubmissionError(_("A file and a folder have the same name. Rename one."))
            room -= entry.size
            files[entry.name] = entry.read()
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


def _check_limits(entry: Entry, room: int, position: int) -> None:
    if entry.name.count("/") > bounds.MAX_FOLDER_DEPTH:
        raise SubmissionError(too_deep())
    if len(entry.name) > bounds.MAX_PATH_LENGTH:
        raise SubmissionError(_("Its path is too long. Use shorter names for the folders."))
    if entry.size > bounds.MAX_FILE_BYTES:
        raise SubmissionError(too_large(bounds.MAX_FILE_BYTES))
    if entry.size > room or position >= bounds.MAX_FILES:
        raise SubmissionError(
            _(
                "A submission may hold {files} files and {size} in all, and this did not fit.",
                files=bounds.MAX_FILES,
                size=bounds.size_in_words(bounds.MAX_TOTAL_BYTES),
            )
        )


def _notes(unread: Mapping[str, Text]) -> tuple[Note, ...]:
    notes = [Note(passed_over(unread[name]), Location(name)) for name in list(unread)[:_MAX_NOTES]]
    if len(unread) > _MAX_NOTES:
        notes.append(Note(_("Other files not read: {count}.", count=len(unread) - _MAX_NOTES)))
    return tuple(notes)


def passed_over(reason: Text) -> Text:
    return _("This was not read. {reason}", reason=reason)
