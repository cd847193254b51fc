"""Writing an output file, so that a reader never sees half of it and a link never redirects it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from grader.errors import UserError
from grader.text import _


def replace_file(path: Path, content: bytes) -> None:
    """Make `path` hold `content`. A link at `path` is replaced; a linked folder is refused."""
    folder = path.parent
    if folder.is_symlink():
        raise UserError(
            _("`{folder}` is a link. Remove it, or choose another folder.", folder=str(folder))
        )
    draft = folder / f".{path.name}.{os.urandom(6).hex()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(
            _("Cannot write `{path}`: {reason}", path=str(path), reason=error.strerror)
        ) from error
