"""Writing an export: whole or not at all, and never over what it was made from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from grader.errors import UserError
from grader.private_files import private_draft
from grader.text import _


@contextmanager
def draft_of(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[IO[bytes]]:
    """A file, for its owner's eyes, that becomes `path` when the block ends well."""
    if path.exists():
        if any(kept and path.samefile(kept) for kept in keep):
            raise UserError(_("{file} is an input. Choose another name for `--out`.", file=path))
        if not path.is_file():
            raise UserError(_("{file} is not a plain file.", file=path))
    with private_draft(path) as file:
        yield file
