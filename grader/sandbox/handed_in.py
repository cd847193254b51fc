"""Notices when a student process changes one of the files that were handed in or given."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from grader.intake.contents import chunks_of, contents_of
from grader.sandbox.scratch import Scratch


class FileWatch:
    """Only looks at the folder. The process itself writes, so that no link can lead us astray."""

    def __init__(self, scratch: Scratch, files: Mapping[str, bytes]) -> None:
        self._files = contents_of(files)
        self._links = scratch.links
        self._paths = {name: f"{scratch.path}/{name}" for name in (*files, *scratch.links)}
        self._stamps = {name: self._stamp(name) for name in self._paths}

    def repairs(self) -> Iterator[tuple[str, bytes | str, bool]]:
        """The arguments of each `restore` that is due. Carry out one before taking the next."""
        for name, stamp in self._stamps.items():
            if self._stamp(name) == stamp:
                continue
            if name in self._links:
                yield name, str(self._links[name]), True
            else:
                chunks = chunks_of(self._files[name])
                yield name, next(chunks, b""), True
                yield from ((name, chunk, False) for chunk in chunks)
            self._stamps[name] = self._stamp(name)

    def _stamp(self, name: str) -> tuple[int, int, int] | None:
        try:
            status = os.lstat(self._paths[name])
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns
