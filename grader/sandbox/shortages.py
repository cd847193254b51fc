"""Whether the machine withholds something that the limits promise to a student process.

What the process says went wrong only prompts a look. The evidence is always our own.
"""

from __future__ import annotations

import mmap
import os
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from grader.errors import MachineError, machine_error
from grader.limits import Limits
from grader.sandbox.channel import Raised
from grader.sandbox.confinement.policy import OPEN_FILES
from grader.sandbox.scratch import MAX_NEW_FILES, Scratch
from grader.sandbox.watchdog import MEGABYTE
from grader.text import Text, _

_MEMORY_SIGNS = ("memory", "alloc", "failed to map", "thread")  # a thread needs a stack


class Shortages:
    """Made before any student code has run, which could lower its own limits."""

    def __init__(self, pid: int, scratch: Scratch, limits: Limits) -> None:
        self._scratch = scratch
        self._limits = limits
        self._file_size = self._memory = self._open_files = float("inf")
        if sys.platform == "linux":
            # The process has inherited ours, as set by `ulimit` or a job scheduler.
            used = psutil.Process(pid).memory_info()
            self._file_size = _inherited(psutil.RLIMIT_FSIZE)
            self._open_files = _inherited(psutil.RLIMIT_NOFILE)
            self._memory = min(
                _inherited(psutil.RLIMIT_AS) - used.vms, _inherited(psutil.RLIMIT_DATA) - used.data
            )

    def of_disk(self, deleted_bytes: int) -> MachineError | None:
        """What the student has written already counts as room that they were given."""
        promised = self._limits.disk_mb * MEGABYTE
        lacking = promised - shutil.disk_usage(self._scratch.path.parent).free - deleted_bytes
        has_bytes = lacking <= 0 or self._scratch.has_grown_past(lacking)
        if has_bytes and self._file_size >= promised and _has_inodes(self._scratch.path.parent):
            return None
        message = _(
            "There is no room for {size} MB of files in `{folder}`. Free some space, or set "
            "`TMPDIR` to another folder.",
            size=self._limits.disk_mb,
            folder=str(self._scratch.path.parent.parent),
        )
        return MachineError(message)

    def of_files(self) -> MachineError | None:
        """Only making a file shows a spent quota, or a lack of descriptors."""
        try:
            with tempfile.TemporaryFile(dir=self._scratch.path.parent, buffering=0) as file:
                file.write(b".")
        except OSError as error:
            return machine_error(error)
        return None

    def behind(self, raised: Raised) -> MachineError | None:
        said = f"{raised.kinds} {raised.message}".lower()
        if any(sign in said for sign in _MEMORY_SIGNS) and (shortage := self.of_memory()):
            return shortage
        if "open files" in said and self._open_files < OPEN_FILES:
            return _short_of(_("{count} open files", count=OPEN_FILES))
        if "thread" in said and not _can_start_thread():
            return _short_of(_("another thread"))
        return self.of_files()

    def of_memory(self) -> MachineError | None:
        promised = self._limits.memory_mb * MEGABYTE
        with suppress(OSError):
            mmap.mmap(-1, promised).close()
            if self._memory >= promised:
                return None
        return _short_of(_("{size} MB of memory", size=self._limits.memory_mb))


def _inherited(kind: int) -> float:
    soft = psutil.Process().rlimit(kind)[0]
    return float("inf") if soft == psutil.RLIM_INFINITY else soft


def _has_inodes(folder: Path) -> bool:
    if sys.platform == "win32":
        return True
    disk = os.statvfs(folder)
    return not disk.f_files or disk.f_favail >= MAX_NEW_FILES  # some file systems count none


def _can_start_thread() -> bool:
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True


def _short_of(what: Text) -> MachineError:
    return MachineError(_("This machine cannot give graded code {what}.", what=what))
