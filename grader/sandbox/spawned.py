"""A student process started from nothing, for systems where forking is not safe."""

from __future__ import annotations

import _thread
import os
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import IO

import msgspec
from msgspec.structs import replace

from grader.sandbox import channel
from grader.sandbox.confinement import Confinement
from grader.sandbox.inside import libraries
from grader.sandbox.inside.server import Server, read_messages

LIBRARIES_MB = 512


def main() -> None:
    setup = msgspec.json.decode(sys.argv[1], type=channel.Setup)
    start = msgspec.json.decode(sys.argv[2], type=channel.Start)
    # The channel moves off the standard streams, which student code may use.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    confinement = Confinement(Path(setup.scratch_root), [Path(path) for path in setup.private])
    # Confined first, because a library may start a thread or read a file of the student's.
    memory_mb = start.limits.memory_mb + (LIBRARIES_MB if start.imports else 0)
    confinement.enter(Path(start.scratch), replace(start.limits, memory_mb=memory_mb), start.given)
    sys.dont_write_bytecode = True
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
