"""The warm template: imports the slow libraries once, then forks a process for each student.

It is started by exec with a clean environment, and never sees a course, a key or a submission.
"""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
from pathlib import Path
from typing import NoReturn

import msgspec

from grader.sandbox import channel
from grader.sandbox.confinement import Confinement
from grader.sandbox.inside import aliases, libraries
from grader.sandbox.inside.rehearsal import rehearse
from grader.sandbox.inside.server import Server, read_messages
from grader.sandbox.scratch import remove

_ORDERS = msgspec.json.Decoder(channel.Preload | channel.Start | channel.Stop)


def main() -> NoReturn:
    gc.disable()  # collecting slows the imports, and would touch every shared page in a child
    setup = msgspec.json.decode(sys.argv[1], type=channel.Setup)
    serve(setup, socket.socket(fileno=int(sys.argv[2])))


def warm_up(imports: list[str]) -> None:
    libraries.preload(imports)
    if imports and "torch" in sys.modules:
        rehearse()
        aliases.resolve("torch")  # its first use compiles a pattern
        aliases.slots_by_id("torch")
    gc.freeze()


def serve(setup: channel.Setup, control: socket.socket) -> NoReturn:
    children: set[int] = set()
    try:
        confinement = Confinement(Path(setup.scratch_root), [Path(path) for path in setup.private])
        # The socket closes however the grader ends, `kill -9` included.
        while (received := socket.recv_fds(control, 2**16, 1))[0]:
            match _ORDERS.decode(received[0]):
                case channel.Preload(imports):
                    libraries.preload(imports)
                case channel.Start() as start:
                    warm_up(start.imports)
                    if (pid := os.fork()) == 0:
                        control.close()
                        _become_student(start, confinement, received[1][0])
                    os.close(received[1][0])
                    children.add(pid)
                    control.send(msgspec.json.encode([pid, confinement.mechanism]))
                case channel.Stop(pid):
                    children.remove(pid)
                    control.send(msgspec.json.encode(_stop(pid)))
    except ConnectionError:
        pass
    finally:
        for pid in children:
            _stop(pid)
        remove(Path(setup.scratch_root))
    os._exit(0)


def _become_student(start: channel.Start, confinement: Confinement, descriptor: int) -> NoReturn:
    try:
        confinement.enter(Path(start.scratch), start.limits, start.given)
        os.dup2(1, 2)  # standard error was the template's log
        gc.enable()
        with open(descriptor, "rb") as requests, open(descriptor, "wb", closefd=False) as replies:
            replies.write(b"!")
            replies.flush()
            messages = read_messages(requests)
            server = Server(Path(start.scratch), replies)
            server.serve(message for message in messages if isinstance(message, channel.Request))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _stop(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    main()
