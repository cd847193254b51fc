"""Writing an export: whole or not at all, and never over what it was made from."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from grader.errors import UserError
from grader.text import _


@contextmanager
def draft_of(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[IO[bytes]]:
    """A file, for its owner's eyes, that becomes `path` when the block ends well."""
    if path.exists():
        if any(kept and path.samefile(kept) for kept in keep):
            raise UserError(_("{file} is an input. Choose another name for `--out`.", file=path))
        if not path.is_file():
            raise UserError(_("{file} is not a plain file.", file=path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
