"""Writes a tree of files, and never over one that is there."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def write_tree(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Write those of `files`, by relative path, that `folder` lacks, and return their names."""
    written = []
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / name).open("xb") as file:
            file.write(content)
            written.append(name)
    return written
