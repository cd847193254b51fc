"""Gives each student process a scratch folder, and keeps the template warm between them."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from grader.limits import Limits
from grader.sandbox import orders
from grader.sandbox.launch import Spawner, Template

if TYPE_CHECKING:
    from grader.sandbox.process import StudentProcess


class Sandbox:
    """`private` lists the folders that student code must not read, wherever they are."""

    def __init__(self, private: Iterable[Path]) -> None:
        self._private = [path.resolve() for path in private]
        self._launcher: Template | Spawner | None = None
        self._isolation: str | None = None

    def preload(self, imports: list[str]) -> None:
        """Start importing in the template, and return at once."""
        self._ready().preload(imports)

    def start(
        self, files: Mapping[str, bytes], limits: Limits, imports: list[str]
    ) -> StudentProcess:
        from grader.sandbox.process import StudentProcess

        launcher = self._ready()
        scratch = Path(tempfile.mkdtemp(dir=self._root))
        for name, content in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(content)
        child = launcher.start(orders.Start(str(scratch), limits, imports))
        return StudentProcess(child, scratch, limits, sum(map(len, files.values())))

    def isolation(self) -> str:
        """The mechanism that confines student code here, or "none"."""
        if self._isolation is None:
            process = self.start({}, Limits(), [])
            self._isolation = process.mechanism
            process.close()
        return self._isolation

    def require_isolation(self) -> None:
        self.isolation()

    def close(self) -> None:
        if self._launcher is not None:
            self._launcher.close()
            self._launcher = None
            shutil.rmtree(self._root, ignore_errors=True)

    def _ready(self) -> Template | Spawner:
        if self._launcher is None or not self._launcher.alive:
            self.close()
            self._root = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
            forks = sys.platform == "linux" and not os.environ.get("GRADE_SPAWN")
            self._launcher = (Template if forks else Spawner)(self._root, self._private)
        return self._launcher
