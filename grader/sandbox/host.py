"""Gives each student process a scratch folder, and keeps the template warm between them."""

from __future__ import annotations

import socket
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import MachineError
from grader.intake.contents import chunks_of, contents_of
from grader.limits import Limits
from grader.sandbox import channel
from grader.sandbox.launch import Spawner, Template, can_fork
from grader.sandbox.machine import Machine
from grader.sandbox.scratch import Scratch, SharedData, remove
from grader.text import _

if TYPE_CHECKING:
    from grader.sandbox.process import StudentProcess
    from grader.sandbox.selftest.proof import Proof


class Sandbox:
    """`private` lists the folders that student code must not read, wherever they are.

    `origin` takes the orders of an `Origin`.
    """

    def __init__(self, private: Iterable[Path], origin: socket.socket | None = None) -> None:
        self._origin = origin
        self.machine = Machine()
        self._private = [path.resolve() for path in private]
        self._launcher: Template | Spawner | None = None
        self._proof: Proof | None = None
        self._shared: dict[frozenset[Path], SharedData] = {}

    def preload(self, imports: list[str]) -> None:
        """Start importing in the template, and return at once."""
        with suppress(MachineError, OSError):  # `start` reports it
            self._ready(imports).preload(imports)

    def start(
        self,
        files: Mapping[str, bytes],
        limits: Limits,
        imports: list[str],
        data: Mapping[str, Path] | None = None,
    ) -> StudentProcess:
        """`data` has the course's files that lie among `files`, read-only."""
        if self.proof().missing:
            self.require_isolation()  # right work would fail here, even one's own
        return self._start(files, limits, imports, data or {})

    def proof(self) -> Proof:
        from grader.sandbox.selftest.proof import Proof, prove

        if self._proof is None and sys.platform == "win32":
            self._proof = Proof("none")
        if self._proof is None:
            process = self._start({}, Limits(), [], {})
            with self.machine.watching(), ExitStack() as stack:
                stack.callback(process.close)
                neighbour = Scratch(self._root, {"canary": [b"canary"]}).path
                stack.callback(remove, neighbour)
                proof = prove(process, neighbour / "canary", self._private)
                if proof.missing and self.machine.shortage:
                    raise self.machine.shortage
                self._proof = proof
        return self._proof

    def isolation(self) -> str:
        """The mechanism that was proved to contain student code here, or "none"."""
        proof = self.proof()
        return proof.mechanism if proof.holds else "none"

    def require_isolation(self) -> None:
        if not self.proof().holds:
            from grader.sandbox.selftest.advice import refusal

            proof, self._proof = self.proof(), None  # the machine may be put right meanwhile
            raise refusal(proof)

    def close(self) -> None:
        if self._launcher is not None:
            self._launcher.close()
            self._launcher = None
            self._shared.clear()
            remove(self._root)

    def _start(
        self,
        files: Mapping[str, bytes],
        limits: Limits,
        imports: list[str],
        data: Mapping[str, Path],
    ) -> StudentProcess:
        import psutil

        from grader.sandbox.process import StudentProcess

        with self.machine.watching(), ExitStack() as undo:
            launcher = self._ready(imports)
            shared = self._share(frozenset(data.values())) if data else None
            links = {name: shared.copies[path] for name, path in data.items()} if shared else {}
            chunks = {name: chunks_of(each) for name, each in contents_of(files).items()}
            scratch = Scratch(self._root, chunks, links)
            undo.callback(remove, scratch.path)
            readable = str(shared.path) if shared else None
            child = launcher.start(channel.Start(str(scratch.path), limits, imports, readable))
            undo.callback(child.stop)
            try:
                process = StudentProcess(child, scratch, limits, self.machine)
            except psutil.NoSuchProcess:
                raise MachineError(
                    _("No process could be started for the code. {log}", log="")
                ) from None
            undo.pop_all()
            return process

    def _share(self, originals: frozenset[Path]) -> SharedData:
        if originals not in self._shared:
            self._shared[originals] = SharedData(self._root, sorted(originals))
        return self._shared[originals]

    def _ready(self, imports: list[str]) -> Template | Spawner:
        if self._launcher is None or not self._launcher.alive:
            self.close()
            try:
                self._root = Path(tempfile.mkdtemp(prefix="grade-")).resolve()
            except OSError as error:
                message = _("No temporary folder can be made: {reason}", reason=error.strerror)
                raise MachineError(message) from None
            try:
                self._launcher = (
                    Template(self._root, self._private, self._origin, imports)
                    if can_fork()
                    else Spawner(self._root, self._private)
                )
            except OSError:
                remove(self._root)
                raise
        return self._launcher
