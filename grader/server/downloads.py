"""Files that wait while staff read a page: an export to fetch, or a roster to save."""

from __future__ import annotations

import secrets
import shutil
import time
from pathlib import Path

_KEPT_SECONDS = 3600


class Downloads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.clear()

    def reserve(self, name: str) -> Path:
        """Where to write a new file. Its folder's name is the key that finds it."""
        for old in self._folder.glob("*"):
            if time.time() - int(old.name.partition("-")[0]) > _KEPT_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return self._folder / f"{int(time.time())}-{secrets.token_hex(8)}" / name

    def find(self, key: str) -> Path | None:
        return next((path for path in self._folder.glob("*/*") if path.parent.name == key), None)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
