"""Files that wait for a while: a zip or an export to fetch, or a roster to save."""

from __future__ import annotations

import secrets
import shutil
import time
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.responses import FileResponse

from grader.exports.packs import pack_files
from grader.files import draft_of
from grader.intake import Submission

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

    def zipped(self, files: Submission, name: str) -> FileResponse:
        """A zip that is gone once it is sent."""
        with draft_of(archive := self.reserve("files.zip")) as file:
            pack_files(files, file)
        forget = BackgroundTask(shutil.rmtree, archive.parent, ignore_errors=True)
        return FileResponse(archive, filename=name, background=forget)

    def find(self, key: str) -> Path | None:
        return next((path for path in self._folder.glob("*/*") if path.parent.name == key), None)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
