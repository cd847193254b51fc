"""Imports torch once for a whole pool, and forks a template for each of its workers.

It is started as a template is, and sees as little.
"""

from __future__ import annotations

import gc
import os
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from grader.sandbox import channel, template
from grader.sandbox.confinement import libc
from grader.sandbox.scratch import remove

_LARGE_PAGE = 2**21
_MADV_COLLAPSE = 25  # since Linux 6.1


def main() -> NoReturn:
    root = msgspec.json.decode(sys.argv[1], type=channel.Setup).scratch_root
    orders = socket.socket(fileno=int(sys.argv[2]))
    gc.disable()
    try:
        # The socket closes once the pool and all of its workers have ended, however they do.
        while (received := socket.recv_fds(orders, 2**16, 1))[0]:
            order = msgspec.json.decode(received[0], type=channel.Copy)
            with socket.socket(fileno=received[1][0]) as control:
                template.warm_up(order.imports)
                _gather_pages()
                if os.fork() == 0:
                    orders.close()
                    _become_template(order, control)
            _reap(os.WNOHANG)
    finally:
        remove(Path(root))
        _reap(0)
        os._exit(0)


def _gather_pages() -> None:
    """Move Python's objects to large pages, of which a fork has fewer to copy and to let go."""
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, rights, _offset, _device, inode, *_name = line.split()
        if (rights, inode) == (b"rw-p", b"0"):
            start, end = (int(address, 16) for address in span.split(b"-"))
            for page in range(start + -start % _LARGE_PAGE, end - _LARGE_PAGE + 1, _LARGE_PAGE):
                with suppress(OSError):  # it is unused, or the system has no large page to give
                    libc.madvise(page, _LARGE_PAGE, _MADV_COLLAPSE)


def _become_template(order: channel.Copy, control: socket.socket) -> NoReturn:
    try:
        os.setsid()
        with Path(order.log).open("wb") as log:
            os.dup2(log.fileno(), 2)
        os.chdir(order.home)
        os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), order.home))
        tempfile.tempdir = None
        template.serve(order.setup, control)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    main()
