"""Listing what was handed in, as a folder, a zip or an upload, without reading it yet."""

from __future__ import annotations

import io
import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NoReturn

from grader.errors import Location, SubmissionError
from grader.intake.archives import Archive, cannot_open, is_a_link, too_many_names
from grader.intake.bounds import MAX_FOLDER_DEPTH, MAX_LISTED, MB
from grader.intake.contents import CHUNK_BYTES
from grader.intake.names import is_clutter, is_code, safe_part, split_path
from grader.text import Text, _

FEEDBACK = "feedback"
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# A file swapped for a link or a pipe after it was listed must not be followed or waited for.
_OPEN_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
_JUNCTION_TAG = 0xA0000003
_HELD_IN_MEMORY = 8 * MB


@dataclass(frozen=True, slots=True)
class Entry:
    """A file under a safe relative name. Reading it raises SubmissionError if it cannot be had."""

    name: str
    size: int
    chunks: Callable[[], Iterable[bytes]]
    path: Path | None = None
    checksum: int | None = None

    def read(self) -> bytes:
        content = io.BytesIO()
        content.writelines(self.chunks())
        return content.getvalue()

    def temporary_copy(self) -> IO[bytes]:
        """A file with no name, which is gone once it is closed."""
        with ExitStack() as on_failure:
            copy = on_failure.enter_context(tempfile.TemporaryFile())
            copy.writelines(self.chunks())
            copy.seek(0)
            on_failure.pop_all()
        return copy

    def as_archive(
        self, max_names: int = MAX_LISTED, keeps: Callable[[str], bool] | None = None
    ) -> Archive:
        if self.path:
            return Archive(self.path, self.name, max_names=max_names, keeps=keeps)
        source = self.temporary_copy() if self.size > _HELD_IN_MEMORY else io.BytesIO(self.read())
        return Archive(source, self.name, max_names=max_names, keeps=keeps)


def refused(name: str, reason: Text) -> Entry:
    def read() -> NoReturn:
        raise SubmissionError(reason, Location(name))

    return Entry(name, 0, read)


def too_deep() -> Text:
    return _("It is inside more than {limit} levels of folders.", limit=MAX_FOLDER_DEPTH)


def file_entry(path: Path, name: str, status: os.stat_result) -> Entry:
    if not stat.S_ISREG(status.st_mode):
        return refused(name, _("It is a pipe, a device or the like, and not an ordinary file."))

    def read() -> Iterator[bytes]:
        try:
            with open(
                path, "rb", opener=lambda at, flags: os.open(at, flags | _OPEN_FLAGS)
            ) as file:
                yield from _chunks(file, status.st_size)
        except OSError as error:
            raise SubmissionError(cannot_open(error), Location(name)) from None

    return Entry(name, status.st_size, read, path)


def _chunks(file: IO[bytes], size: int) -> Iterator[bytes]:
    file.seek(0)
    while size > 0 and (chunk := file.read(min(size, CHUNK_BYTES))):
        size -= len(chunk)
        yield chunk


def folder_entries(root: Path, skip: Sequence[Path]) -> Iterator[Entry]:
    """Every file under `root`, which like those in `skip` is a resolved path."""
    folders = [(root, "")]
    listed = 0
    for folder, prefix in folders:
        children = []
        try:
            with os.scandir(folder) as listing:
                for child in listing:
                    listed += 1
                    if listed > MAX_LISTED:
                        raise SubmissionError(
                            too_many_names(MAX_LISTED), Location(safe_part(root.name))
                        )
                    children.append(child.name)
        except OSError as error:
            yield refused(prefix.rstrip("/") or safe_part(root.name), cannot_open(error))
        if prefix and _is_environment(children):
            continue
        for child_name in sorted(children):
            if is_clutter(child_name):
                continue
            # Some unzip tools leave a Windows path, backslashes and all, as one name.
            parts = split_path(child_name) or [child_name]
            path, name = folder / child_name, prefix + "/".join(map(safe_part, parts))
            try:
                status = path.lstat()
                if (
                    stat.S_ISLNK(status.st_mode)
                    or getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG
                ):
                    yield _link_entry(root, path, name)
                elif not stat.S_ISDIR(status.st_mode):
                    yield file_entry(path, name, status)
                elif name.count("/") >= MAX_FOLDER_DEPTH:
                    yield refused(name, too_deep())
                elif child_name.lower() != FEEDBACK and path not in skip:
                    folders.append((path, f"{name}/"))
            except OSError as error:
                yield refused(name, cannot_open(error))


def _is_environment(children: list[str]) -> bool:
    """One that was made in the assignment's own folder must not take the work with it."""
    return any(mark in children for mark in ENVIRONMENT_MARKS) and not any(map(is_code, children))


def _link_entry(root: Path, link: Path, name: str) -> Entry:
    """A link counts only if it leads to another of the submission's own files."""
    target = Path(os.path.realpath(link))
    if target.is_relative_to(root) and os.path.isfile(target):  # noqa: PTH113 (never raises)
        parts = target.relative_to(root).parts
        if not any(is_clutter(part) or part.lower() == FEEDBACK for part in parts):
            return file_entry(target, name, target.lstat())
    return refused(name, is_a_link())


def archive_entries(archive: Archive, prefix: str) -> Iterator[Entry]:
    if archive.escaping:
        raise _escapes(archive.escaping[0], Location(archive.name))
    for member in archive.members:
        read = partial(archive.chunks, member)
        yield Entry(prefix + member.name, member.size, read, checksum=member.info.CRC)


def upload_entries(files: Mapping[str, bytes | IO[bytes]]) -> Iterator[Entry]:
    if len(files) > MAX_LISTED:
        raise SubmissionError(too_many_names(MAX_LISTED))
    for name, data in files.items():
        parts = split_path(name)
        if parts is None:
            raise _escapes(ascii(name[:200])[1:-1], None)
        if parts and not any(map(is_clutter, parts)):
            file = io.BytesIO(data) if isinstance(data, bytes) else data
            size = file.seek(0, os.SEEK_END)
            yield Entry("/".join(map(safe_part, parts)), size, partial(_chunks, file, size))


def _escapes(name: str, where: Location | None) -> SubmissionError:
    return SubmissionError(
        _(
            "The path `{name}` leads out of the submission's folder. "
            "Put the work in one folder, and hand that in.",
            name=name[:200],
        ),
        where,
    )
