"""The folder that one student process may write to, and the given data that it only reads."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from grader.errors import is_machines

MAX_NEW_FILES = 5_000


class SharedData:
    """One copy of an assignment's given data for all students, outside the closed course."""

    def __init__(self, root: Path, originals: Iterable[Path]) -> None:
        self.path = Path(tempfile.mkdtemp(dir=root))
        # Libraries tell a file's kind by the name that its link leads to.
        self.copies = {
            path: self.path / f"{number}{''.join(path.suffixes)}"
            for number, path in enumerate(originals)
        }
        try:
            for original, copy in self.copies.items():
                shutil.copyfile(original, copy)
                if sys.platform != "win32":  # which could then not delete it
                    copy.chmod(0o444)
            self.path.chmod(0o755)
        except OSError:
            remove(self.path)
            raise


def lay(link: Path, target: Path) -> None:
    """Windows lets few users make links. It grades only one's own work, so a copy will do."""
    (shutil.copyfile if sys.platform == "win32" else os.symlink)(target, link)


class Scratch:
    """`files` has each file's chunks, and `links` the shared file that each name leads to."""

    def __init__(
        self,
        root: Path,
        files: Mapping[str, Iterable[bytes]],
        links: Mapping[str, Path] | None = None,
    ) -> None:
        self.path = Path(tempfile.mkdtemp(dir=root))
        self.links = links = links or {}
        folders = {folder for name in (*files, *links) for folder in Path(name).parents[:-1]}
        try:
            for folder in sorted(folders):
                (self.path / folder).mkdir(exist_ok=True)
            for name, chunks in files.items():
                with (self.path / name).open("wb") as file:
                    file.writelines(chunks)
            for name, target in links.items():
                lay(self.path / name, target)
        except OSError:
            remove(self.path)
            raise
        self._given_bytes = sum((self.path / name).lstat().st_size for name in (*files, *links))
        self._given_entries = len(folders) + len(files) + len(links)

    def has_grown_past(self, size: int) -> bool:
        """Whether the student has added more than `size` bytes, or too many files."""
        room, entries = self._given_bytes + size, self._given_entries + MAX_NEW_FILES
        folders = [str(self.path)]
        try:
            while folders and room >= 0 and entries >= 0:
                for entry in _entries(folders.pop()):
                    entries -= 1
                    with suppress(FileNotFoundError, NotADirectoryError):
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        else:
                            room -= entry.stat(follow_symlinks=False).st_size
        except OSError as error:
            if is_machines(error):
                raise
            return True  # too deep to be named, or locked: it could hide any amount
        return room < 0 or entries < 0


def remove(folder: Path) -> None:
    """Delete a tree of any depth without following a link. Its process must be dead."""
    if sys.platform == "win32":
        shutil.rmtree(folder, ignore_errors=True)  # it knows junctions from folders
        return
    # Each inner folder moves to the top, which keeps every path short and needs no recursion.
    pending = [folder]
    with suppress(OSError):
        folder.chmod(0o700)
        while pending:
            for entry in _entries(current := pending.pop()):
                path = current / entry.name
                if entry.is_dir(follow_symlinks=False):
                    path.chmod(0o700)
                    pending.append(path.rename(folder / os.urandom(12).hex()))
                else:
                    path.unlink()
            if current != folder:
                current.rmdir()
        folder.rmdir()


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as found:
        return list(found)
    return []
