"""The files of a class's download, seen alike whether they are on disk or in a zip."""

from __future__ import annotations

import stat
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course import FileRules
from grader.errors import SubmissionError
from grader.intake import Submission
from grader.intake.archives import Archive, cannot_open, is_a_link, too_large
from grader.intake.bounds import MAX_LISTED, MAX_PACKED_BYTES
from grader.intake.contents import LazyFiles, gathered
from grader.intake.names import is_clutter, safe_part
from grader.intake.sources import Entry, archive_entries, file_entry, folder_entries, refused

MAX_NAMES = 1_000_000
"""In the zip of a whole class."""


@dataclass(frozen=True, slots=True)
class Node:
    """A `file`, a folder on disk at `path`, or a folder that holds the entries `inside`."""

    name: str
    file: Entry | None = None
    path: Path | None = None
    inside: Sequence[Entry] = ()
    skip: Sequence[Path] = ()

    @property
    def is_folder(self) -> bool:
        return self.file is None

    @property
    def is_zip(self) -> bool:
        return not self.is_folder and self.name.lower().endswith(".zip")

    @property
    def stem(self) -> str:
        """The name without its extension. A folder has none, even if it is `first.last`."""
        if self.is_folder:
            return self.name.strip()
        return Path(self.name).stem.removesuffix(".tar").strip() or self.name

    def children(self, keeps: Callable[[str], bool] = lambda name: False) -> list[Node]:
        """`keeps` picks the names that are wanted though they look like clutter."""
        if self.path:
            paths = (path for path in sorted(self.path.iterdir()) if path not in self.skip)
            return [
                _on_disk(path, self.skip)
                for path in paths
                if keeps(path.name) or not is_clutter(path.name)
            ]
        folders = defaultdict(list)
        for entry in self.inside:
            top, slash, rest = entry.name.partition("/")
            if slash:
                folders[top].append(replace(entry, name=rest))
        files = [Node(entry.name, entry) for entry in self.inside if "/" not in entry.name]
        nodes = [*files, *(Node(name, inside=inside) for name, inside in folders.items())]
        return sorted(nodes, key=lambda node: node.name)

    def entries(self) -> Iterator[Entry]:
        if self.file:
            yield self.file
        elif self.path:
            yield from folder_entries(self.path, self.skip)
        yield from self.inside

    def holds(self, fits: Callable[[str], bool]) -> bool:
        with suppress(SubmissionError):
            return any(fits(entry.name) for entry in self.entries())
        return True  # too many files to list

    def renamed(self, name: str) -> Node:
        return replace(self, name=name, file=self.file and replace(self.file, name=name))

    def opened(self, archives: ExitStack, limit: int) -> Node:
        """A zip as a folder. Anything else, and a zip that cannot be opened, as it is."""
        with suppress(SubmissionError):
            if self.file and self.is_zip:
                archive = archives.enter_context(_archive(self.file, limit, MAX_LISTED))
                return Node(self.stem, inside=list(archive_entries(archive, "")))
        return self


def open_download(path: Path, *skip: Path) -> Node:
    """`path` itself is trusted, and may be a link."""
    return replace(
        _on_disk(path.resolve(), [folder.resolve() for folder in skip]),
        name=safe_part(path.resolve().name),
    )


def open_class_zip(
    node: Node, archives: ExitStack, keeps: Callable[[str], bool]
) -> tuple[Node, list[str]]:
    """Its content, and the names that lead out of it. One such name must not stop the class."""
    assert node.file
    archive = archives.enter_context(_archive(node.file, MAX_PACKED_BYTES, MAX_NAMES, keeps))
    escaping, archive.escaping = archive.escaping, []
    return Node(node.stem, inside=list(archive_entries(archive, ""))), escaping


def saved_at(nodes: Sequence[Node], download: Path) -> float:
    """When the last of these files, or else the zip that holds them, was written to this disk."""
    paths = []
    with suppress(SubmissionError):
        paths = [entry.path for node in nodes for entry in node.entries() if entry.path]
    if not (paths or download.is_file()):
        paths = list(download.iterdir())
    return max(path.lstat().st_mtime for path in paths or [download.resolve()])


def raw_files(nodes: Sequence[Node], rules: FileRules) -> Submission:
    """What is worth keeping of an upload that cannot be read."""
    for node in nodes:
        with suppress(SubmissionError):
            if node.file and node.file.size <= rules.file_bytes:
                return Submission(LazyFiles({node.name: gathered(node.file.chunks())}))
    return Submission({})


def _archive(
    file: Entry, limit: int, max_names: int, keeps: Callable[[str], bool] | None = None
) -> Archive:
    if file.path is None and file.size > limit:
        raise SubmissionError(too_large(limit))
    return file.as_archive(max_names, keeps)


def _on_disk(path: Path, skip: Sequence[Path]) -> Node:
    """A link is never followed: it could lead to the answers, or to another student's work."""
    name = safe_part(path.name)
    try:
        status = path.lstat()
    except OSError as error:
        return Node(name, refused(name, cannot_open(error)))
    if stat.S_ISLNK(status.st_mode):
        return Node(name, inside=[refused(name, is_a_link())])
    if stat.S_ISDIR(status.st_mode):
        return Node(name, path=path, skip=skip)
    return Node(name, file_entry(path, name, status))
