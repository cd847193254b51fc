"""The files that can decide an assignment's results. It is found from their text alone."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path


def sources_of(folder: Path) -> list[Path]:
    """The assignment in `folder`, all that assignments share, and any other that these name."""
    entries = [path for path in folder.parent.iterdir() if _counts(path.name)]
    others = {path.name: path for path in entries if path != folder and _is_assignment(path)}
    found = [file for path in entries if path.name not in others for file in _files(path)]
    for file in found:  # grows as names are followed
        if file.suffix == ".py":
            for name in _named_in(file, list(others)):
                found += _files(others.pop(name))
    return sorted(file for file in found if not is_prose(file, folder.parent))


def _is_assignment(folder: Path) -> bool:
    """Told without its rubric, which a copy of the course for one assignment does not hold."""
    return any(any(folder.glob(sign)) for sign in ("test_*.py", "starter", "handout.md"))


def is_prose(file: Path, course: Path) -> bool:
    """Handouts, marking guides and the lesson can be edited without a regrade."""
    place = file.relative_to(course).as_posix()
    return bool(re.fullmatch(r"(.*/handout|[^/]+/marking|lesson)(\.\w+)?\.md", place))


def _counts(name: str) -> bool:
    return name != "__pycache__" and not name.startswith(".")


def _files(path: Path) -> Iterator[Path]:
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
