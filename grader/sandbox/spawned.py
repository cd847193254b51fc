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

from grader.sandbox import channel, orders
from grader.sandbox.confinement import Confinement
from grader.sandbox.inside import libraries
from grader.sandbox.inside.server import Server, read_messages


def main() -> None:
    setup = msgspec.json.decode(sys.argv[1], type=orders.Setup)
    start = msgspec.json.decode(sys.argv[2], type=orders.Start)
    # The channel moves off the standard streams, which student code may use.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    libraries.preload(start.imports)
    confinement = Confinement(Path(setup.scratch_root), [Path(path) for path in setup.private])
    confinement.enter(Path(start.scratch), start.limits)
    os.dup2(1, 2)
    replies.write(confinement.mechanism.encode() + b"!")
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
