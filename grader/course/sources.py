"""The files that can decide an assignment's results. It is found from their text alone."""

from __future__ import annotations

import ast
import hashlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.errors import UserError
from grader.files import replace_file
from grader.user_data import user_data_folder

_WORTH_REMEMBERING = 4 * 2**20
_SETTLED_SECONDS = 2  # a file system may not tell two writes this close apart


def sources_of(folder: Path) -> list[Path]:
    """The assignment in `folder`, all that assignments share, and any other that these name."""
    entries = [path for path in folder.parent.iterdir() if _counts(path.name)]
    others = {path.name: path for path in entries if path != folder and _is_assignment(path)}
    found = [file for path in entries if path.name not in others for file in files_under(path)]
    for file in found:  # grows as names are followed
        if file.suffix == ".py":
            for name in _named_in(file, list(others)):
                found += files_under(others.pop(name))
    return sorted(file for file in found if not is_prose(file, folder.parent))


def digest_of(paths: Sequence[Path], root: Path) -> str:
    """A hash of the files' names and contents. Large data is read only when a file has changed."""
    statuses = [path.stat() for path in paths]
    if sum(status.st_size for status in statuses) < _WORTH_REMEMBERING:
        return _hashed(paths, root)
    stamps = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in statuses]
    stamp = hashlib.sha256(ascii([paths, stamps]).encode()).hexdigest().encode()
    memo = user_data_folder() / "versions" / hashlib.sha256(bytes(paths[0])).hexdigest()[:32]
    with suppress(OSError):
        known, _space, remembered = memo.read_bytes().partition(b" ")
        if known == stamp:
            return remembered.decode()
    changed = max(max(status.st_mtime, status.st_ctime) for status in statuses)
    is_settled = time.time() - changed > _SETTLED_SECONDS
    digest = _hashed(paths, root)
    if is_settled:
        with suppress(UserError):
            replace_file(memo, stamp + b" " + digest.encode())
    return digest


def _hashed(paths: Sequence[Path], root: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.relative_to(root).as_posix().encode())
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _is_assignment(folder: Path) -> bool:
    """Told without its rubric, which a copy of the course for one assignment does not hold."""
    return any(any(folder.glob(sign)) for sign in ("test_*.py", "starter", "handout.md"))


def is_prose(file: Path, course: Path) -> bool:
    """Handouts, marking guides and the lesson can be edited without a regrade."""
    place = file.relative_to(course).as_posix()
    return bool(re.fullmatch(r"(.*/handout|[^/]+/marking|lesson)(\.\w+)?\.md", place))


def _counts(name: str) -> bool:
    return name != "__pycache__" and not name.startswith(".")


def files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for parent, folders, names in os.walk(path, followlinks=True):
        folders[:] = filter(_counts, folders)
        yield from filter(Path.is_file, (Path(parent, name) for name in filter(_counts, names)))


def _named_in(file: Path, names: list[str]) -> set[str]:
    """Those of `names` that the file imports, or has in a path. Prose and comments do not count."""
    source = file.read_bytes()
    if not (mentioned := {name for name in names if name.encode() in source}):
        return set()
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # reported, with its line, if it is ever imported
        return mentioned
    words = []
    for node in ast.walk(tree):
        match node:
            case ast.alias(name=str(word)) | ast.ImportFrom(module=str(word)):
                words.append(word)
            case ast.Constant(value=str(word)):
                words.append(word)
    return mentioned & {part for word in words for part in re.split(r"[/\\.]", word)}
