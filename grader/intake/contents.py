"""The content of handed-in files. A large one stays on disk, and is read only when asked for."""

from __future__ import annotations

import hashlib
import io
import tempfile
import threading
import weakref
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

CHUNK_BYTES = 2**19
LARGE_BYTES = 2**20


@dataclass(frozen=True)
class LargeFile:
    size: int
    sha256: str
    chunks: Callable[[], Iterable[bytes]] = field(compare=False)

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[Any, ...]:
        """For a cluster. A pipe to a local worker carries it in chunks."""
        return gathered, ([whole(self)],)


Content = bytes | LargeFile


class LazyFiles(Mapping[str, bytes]):
    """Reads a file each time that it is looked up. To pass files on unread, use `contents`."""

    def __init__(self, contents: Mapping[str, Content]) -> None:
        self.contents = contents

    def __getitem__(self, name: str) -> bytes:
        return whole(self.contents[name])

    def __contains__(self, name: object) -> bool:
        return name in self.contents

    def __iter__(self) -> Iterator[str]:
        return iter(self.contents)

    def __len__(self) -> int:
        return len(self.contents)


def contents_of(files: Mapping[str, bytes]) -> Mapping[str, Content]:
    return files.contents if isinstance(files, LazyFiles) else files


def without(files: Mapping[str, bytes], names: Container[str]) -> LazyFiles:
    return LazyFiles({name: each for name, each in contents_of(files).items() if name not in names})


def whole(content: Content) -> bytes:
    return _joined(content.chunks()) if isinstance(content, LargeFile) else content


def chunks_of(content: Content) -> Iterator[bytes]:
    """None is longer than `CHUNK_BYTES`."""
    for part in content.chunks() if isinstance(content, LargeFile) else [content]:
        yield from (part[at : at + CHUNK_BYTES] for at in range(0, len(part), CHUNK_BYTES))


def sha256_of(content: Content) -> str:
    return content.sha256 if isinstance(content, LargeFile) else hashlib.sha256(content).hexdigest()


def gathered(chunks: Iterable[bytes]) -> Content:
    """What is large goes to a file with no name, which lasts as long as the content does."""
    head, remaining = b"", iter(chunks)
    for chunk in remaining:
        head += chunk
        if len(head) > LARGE_BYTES:
            return _Spool().filled(head, remaining)
    return head


class _Spool:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def filled(self, head: bytes, rest: Iterable[bytes]) -> LargeFile:
        digest = hashlib.sha256(head)
        self._file.write(head)
        for chunk in rest:
            digest.update(chunk)
            self._file.write(chunk)
        self._file.flush()
        return LargeFile(self._file.tell(), digest.hexdigest(), self._chunks)

    def _chunks(self) -> Iterator[bytes]:
        position = 0
        while True:
            with self._lock:
                self._file.seek(position)
                chunk = self._file.read(CHUNK_BYTES)
            if not chunk:
                return
            position += len(chunk)
            yield chunk


def _joined(chunks: Iterable[bytes]) -> bytes:
    """`b"".join` would hold it all twice."""
    joined = io.BytesIO()
    joined.writelines(chunks)
    return joined.getvalue()
