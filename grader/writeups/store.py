"""Pictures on disk, each under the hash of its content."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from grader.files import write_privately

_SIGNATURES = {
    "png": re.compile(rb"\x89PNG\r\n"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8[79]a"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}
_NAME = re.compile(rf"[0-9a-f]{{32}}\.(?:{'|'.join(_SIGNATURES)})")


def picture_format(content: bytes) -> str | None:
    """None unless a browser shows it, and can take it for nothing but a picture."""
    return next((kind for kind, start in _SIGNATURES.items() if start.match(content)), None)


class PictureStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, content: bytes) -> str | None:
        """Its name, or None if it has no `picture_format`."""
        if not (kind := picture_format(content)):
            return None
        name = f"{hashlib.sha256(content).hexdigest()[:32]}.{kind}"
        if not self.find(name):
            write_privately(self._folder / name, content)
        return name

    def find(self, name: str) -> Path | None:
        path = self._folder / name
        return path if _NAME.fullmatch(name) and path.is_file() else None
