"""Writing a file whole or not at all, so that no reader, kill or full disk meets half of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from grader.errors import UserError, machine_error
from grader.text import _


def replace_file(path: Path, content: bytes) -> None:
    """Make `path` hold `content`. A link at `path` is replaced; a linked folder is refused."""
    if path.parent.is_symlink():
        raise UserError(
            _("`{folder}` is a link. Remove it, or choose another folder.", folder=str(path.parent))
        )
    with _draft(path, 0o666) as file:
        file.write(content)


def write_privately(path: Path, content: bytes) -> None:
    """For a secret or for grades: only the file's owner may read it."""
    with _draft(path, 0o600) as file:
        file.write(content)


@contextmanager
def draft_of(path: Path, keep: Iterable[Path | None] = ()) -> Iterator[IO[bytes]]:
    """A private file that becomes `path` when the block ends well, unless that is one to `keep`."""
    if path.exists():
        if any(kept and path.samefile(kept) for kept in keep):
            raise UserError(_("{file} is an input. Choose another name for `--out`.", file=path))
        if not path.is_file():
            raise UserError(_("{file} is not a plain file.", file=path))
    with _draft(path, 0o600) as file:
        yield file


@contextmanager
def _draft(path: Path, mode: int) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        draft.replace(path)
    except OSError as error:
        if error.filename and Path(error.filename) not in (draft, *path.parents):
            raise  # it is about a file that the block was reading
        message = _("Cannot write `{path}`: {reason}", path=str(path), reason=error.strerror)
        raise (machine_error(error, message) or UserError(message)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
