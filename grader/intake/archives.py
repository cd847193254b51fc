"""Reading a zip file of any size safely: list its names, then read one member at a time.

with Archive(path) as archive:
    for member in archive.members:
        data = b"".join(archive.chunks(member))
"""

from __future__ import annotations

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self, cast

from grader.errors import Location, SubmissionError, is_machines
from grader.intake.bounds import MAX_LISTED, MB, size_in_words
from grader.intake.contents import CHUNK_BYTES
from grader.intake.decoding import decode_text
from grader.intake.names import is_clutter, safe_part, split_path
from grader.text import Text, _

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    ValueError,
    NotImplementedError,
)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_INDEX_BYTES_PER_NAME = 300


@dataclass(frozen=True, slots=True)
class Member:
    """A file in a zip. `name` is a safe relative POSIX path, which two members may share."""

    name: str
    size: int
    is_link: bool
    info: zipfile.ZipInfo = field(repr=False)


class _IndexTooLargeError(Exception):
    pass


class _CappedReader(io.BufferedReader):
    """zipfile takes a zip's whole index in one read, so capping reads caps the time to open it."""

    cap = 0

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self.cap:
            raise _IndexTooLargeError
        return super().read(size)


class Archive:
    """`members` leaves out folders and clutter. `escaping` names those that leave the archive."""

    def __init__(
        self,
        source: Path | IO[bytes],
        name: str = "",
        *,
        max_names: int = MAX_LISTED,
        keeps: Callable[[str], bool] | None = None,
    ):
        """`keeps` picks the names that are wanted though they look like clutter."""
        self._keeps = keeps
        self.name = name or (safe_part(source.name) if isinstance(source, Path) else "zip")
        self.members: list[Member] = []
        self.escaping: list[str] = []
        try:
            raw = io.FileIO(source) if isinstance(source, Path) else cast(io.RawIOBase, source)
        except OSError as error:
            raise SubmissionError(cannot_open(error), Location(self.name)) from None
        self._file = _CappedReader(raw)
        self._file.cap = max(MB, max_names * _INDEX_BYTES_PER_NAME)
        try:
            self._zip = zipfile.ZipFile(self._file)
            if len(self._zip.infolist()) > max_names:
                raise _IndexTooLargeError
            self._list()
        except _IndexTooLargeError:
            self._file.close()
            raise SubmissionError(too_many_names(max_names), Location(self.name)) from None
        except _DAMAGE as error:
            self._file.close()
            if is_machines(error):
                raise
            raise SubmissionError(_damaged(), Location(self.name)) from None

    def _list(self) -> None:
        infos = self._zip.infolist()
        for info, name in zip(infos, _decoded_names(infos), strict=True):
            parts = split_path(name)
            if parts is None:
                self.escaping.append("/".join(map(_shown, re.split(r"[/\\]", name[:200]))))
            elif parts and not name.endswith(("/", "\\")) and not any(map(self._is_clutter, parts)):
                is_link = stat.S_ISLNK(info.external_attr >> 16)
                safe = "/".join(map(safe_part, parts))
                self.members.append(Member(safe, info.file_size, is_link, info))

    def _is_clutter(self, part: str) -> bool:
        return is_clutter(part) and not (self._keeps and self._keeps(part))

    def chunks(self, member: Member) -> Iterator[bytes]:
        """The member's content. No more than its stated size is ever expanded."""
        where = Location(member.name)
        if member.is_link:
            raise SubmissionError(is_a_link(), where)
        if member.info.flag_bits & _ENCRYPTED:
            raise SubmissionError(_("The zip file has a password. Zip it without one."), where)
        # zipfile expands the other methods with no bound on memory.
        if member.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SubmissionError(
                _("The zip file uses an unusual compression. Zip it with the standard one."), where
            )
        if member.info.compress_size > 2 * member.size + 1024:
            raise SubmissionError(_damaged(), where)
        try:
            with self._zip.open(member.info) as stream:
                yield from iter(lambda: stream.read(CHUNK_BYTES), b"")
        except (*_DAMAGE, _IndexTooLargeError) as error:
            if is_machines(error):
                raise
            raise SubmissionError(_damaged(), where) from None

    def close(self) -> None:
        self._zip.close()
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _decoded_names(infos: list[zipfile.ZipInfo]) -> list[str]:
    """Windows and macOS write names in their own encoding, and do not say which."""
    names = [info.filename for info in infos]
    unmarked = [
        index
        for index, info in enumerate(infos)
        if not info.flag_bits & _UTF8_NAME
        and not info.filename.isascii()
        # Python 3.12 has already put the name right if the zip has a second, Unicode copy of it.
        and info.filename.replace("\\", "/") == info.orig_filename.replace("\\", "/")
    ]
    raw = [b" ".join(infos[index].orig_filename.encode("cp437").splitlines()) for index in unmarked]
    if raw:
        try:
            decoded = decode_text(b"\n".join(raw), "").split("\n")
        except SubmissionError:
            return names
        for index, name in zip(unmarked, decoded, strict=False):
            names[index] = name
    return names


def _shown(part: str) -> str:
    return part if part in ("", "..") else safe_part(part)


def _damaged() -> Text:
    return _("The zip file is damaged or incomplete. Zip the work again.")


def too_large(limit: int) -> Text:
    return _("The file is larger than the limit of {limit}.", limit=size_in_words(limit))


def too_many_names(limit: int) -> Text:
    return _("It holds more than {limit} files. Hand in only the assignment's folder.", limit=limit)


def is_a_link() -> Text:
    return _("It is a link, and links are not followed. Hand in the file itself.")


def cannot_open(error: OSError) -> Text:
    """Raises `error` itself if the trouble is the machine's, so that no student pays for it."""
    if is_machines(error):
        raise error
    return _("It cannot be opened: {reason}.", reason=error.strerror or type(error).__name__)
