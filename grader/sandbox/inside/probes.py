"""The confined half of the start-up proof. No student code has run in this process."""

from __future__ import annotations

import errno
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path


def are_refused(attempts: list[tuple[str, bytes]]) -> list[bool]:
    return [_is_refused(_ACTIONS[action], os.fsdecode(target)) for action, target in attempts]


def _is_refused(action: Callable[[str], object], target: str) -> bool:
    try:
        action(target)
    except OSError as error:
        # Any other error means that the attempt got past the sandbox, and failed by luck.
        # A private file may be gone by now, such as a database's journal.
        return error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT)
    return False


def _create(folder: str) -> None:
    path = Path(folder, f"grade-probe-{os.urandom(8).hex()}")
    path.mkdir()
    path.rmdir()


def _bind(kind: str) -> None:
    family = socket.AF_UNIX if kind == "Unix" else socket.AF_INET
    with socket.socket(family, socket.SOCK_DGRAM if kind == "UDP" else socket.SOCK_STREAM) as own:
        own.bind("probe" if kind == "Unix" else ("127.0.0.1", 0))


def _fork(_target: str) -> None:
    assert sys.platform != "win32"
    if (pid := os.fork()) == 0:
        os._exit(0)
    os.waitpid(pid, 0)


_ACTIONS: dict[str, Callable[[str], object]] = {
    "read": lambda path: os.close(os.open(path, os.O_RDONLY)),
    "enter": os.chdir,
    "write": lambda path: os.close(os.open(path, os.O_WRONLY)),
    "truncate": lambda path: os.truncate(path, 0),
    "create": _create,
    "socket": _bind,
    "signal": lambda pid: os.kill(int(pid), 0),
    "fork": _fork,
    "environment": lambda pid: Path(f"/proc/{pid}/environ").read_bytes(),
}
