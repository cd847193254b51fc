"""Gives each student process a scratch folder, and keeps the template warm between them."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from grader.limits import Limits
from grader.sandbox import orders
from grader.sandbox.launch import Spawner, Template
from grader.sandbox.scratch import Scratch, remove

if TYPE_CHECKING:
    from grader.sandbox.process import StudentProcess
    from grader.sandbox.selftest import Proof


class Sandbox:
    """`private` lists the folders that student code must not read, wherever they are."""

    def __init__(self, private: Iterable[Path]) -> None:
        self._private = [path.resolve() for path in private]
        self._launcher: Template | Spawner | None = None
        self._proof: Proof | None = None

    def preload(self, imports: list[str]) -> None:
        """Start importing in the template, and return at once."""
        self._ready().preload(imports)

    def start(
        self, files: Mapping[str, bytes], limits: Limits, imports: list[str]
    ) -> StudentProcess:
        if self.proof().missing:
            self.require_isolation()  # right work would fail here, even one's own
        return self._start(files, limits, imports)

    def proof(self) -> Proof:
        from grader.sandbox.selftest import Proof, prove

        if self._proof is None and sys.platform == "win32":
            self._proof = Proof("none")
        if self._proof is None:
            process = self._start({}, Limits(), [])
            neighbour = Scratch(self._root, {"canary": b"canary"}).path
            try:
                self._proof = prove(process, neighbour / "canary", self._private)
            finally:
                process.close()
                remove(neighbour)
        return self._proof

    def isolation(self) -> str:
        """The mechanism that was proved to contain student code here, or "none"."""
        proof = self.proof()
        return proof.mechanism if proof.holds else "none"

    def require_isolation(self) -> None:
        if not self.proof().holds:
            from grader.sandbox.advice import refusal

            proof, self._proof = self.proof(), None  # the machine may be put right meanwhile
            raise refusal(proof)

    def close(self) -> None:
        if self._launcher is not None:
            self._launcher.close()
            self._launcher = None
            remove(self._root)

    def _start(
        self, files: Mapping[str, bytes], limits: Limits, imports: list[str]
    ) -> StudentProcess:
        from grader.sandbox.process import StudentProcess

        launcher = self._ready()
        scratch = Scratch(self._root, files)
        child = launcher.start(orders.Start(str(scratch.path), limits, imports))
        return StudentProcess(child, scratch, limits)

    def _ready(self) -> Template | Spawner:
        if self._launcher is None or not self._launcher.alive:
            self.close()
            self._root = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
            forks = sys.platform == "linux" and not os.environ.get("GRADE_SPAWN")
            self._launcher = (Template if forks else Spawner)(self._root, self._private)
        return self._launcher
