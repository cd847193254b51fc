"""A student process started from nothing, for systems where forking is not safe."""

from __future__ import annotations

import _thread
import os
import pkgutil
import queue
import signal
import sys
import threading
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import IO, Any

import msgspec
from msgspec.structs import replace

from grader.sandbox import channel, events  # noqa: F401 (the watcher imports `events`)
from grader.sandbox.confinement import Confinement
from grader.sandbox.inside import libraries, watching
from grader.sandbox.inside.server import Server, read_messages

LIBRARIES_MB = 512


class _WatcherReadAhead(Loader):
    """It imports torch, which must wait for confinement, and then its files cannot be read."""

    def __init__(self) -> None:
        names = (m.name for m in pkgutil.iter_modules(watching.__path__, f"{watching.__name__}."))
        specs: list[Any] = [find_spec(name) for name in names]
        self._code = {spec.name: spec.loader.get_code(spec.name) for spec in specs}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._code else None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._code[module.__name__], vars(module))


def main() -> None:
    setup = msgspec.json.decode(sys.argv[1], type=channel.Setup)
    start = msgspec.json.decode(sys.argv[2], type=channel.Start)
    # The channel moves off the standard streams, which student code may use.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    confinement = Confinement(Path(setup.scratch_root), [Path(path) for path in setup.private])
    sys.meta_path.insert(0, _WatcherReadAhead())
    # Confined first, because a library may start a thread or read a file of the student's.
    memory_mb = start.limits.memory_mb + (LIBRARIES_MB if start.imports else 0)
    confinement.enter(Path(start.scratch), replace(start.limits, memory_mb=memory_mb), start.given)
    # Bytecode may be cached here: uv installs none, and each process would compile torch again.
    libraries.preload(start.imports)
    os.dup2(1, 2)
    replies.write(f"{os.getpid()} {confinement.mechanism}!".encode())
    replies.flush()
    requests: queue.SimpleQueue[channel.Request | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    Server(Path(start.scratch), replies).serve(iter(requests.get, None))


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[channel.Request | None]) -> None:
    for message in read_messages(incoming):
        if isinstance(message, channel.Request):
            requests.put(message)
        elif hasattr(signal, "pthread_kill"):  # unlike `interrupt_main`, it ends a sleep on Unix
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            _thread.interrupt_main()
    os._exit(0)  # the grader is gone


if __name__ == "__main__":
    main()
