"""Watches a student process from outside, where its code cannot interfere."""

from __future__ import annotations

import io
import os
import random
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal

import psutil

from grader.limits import Limits
from grader.sandbox.scratch import Scratch

TICK_SECONDS = 0.05
MEGABYTE = 2**20
LIBRARY_CODE_MB = 256  # mapped already, but resident only once it is used

Resource = Literal["time", "memory", "disk", "threads"]

_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_GLANCE_SECONDS = 0.002
_LONGEST_DEATH_SECONDS = 30
_CHANCE = random.SystemRandom()


class Watchdog:
    """`seconds` is time spent computing or asleep. Waiting for a core is free, so that load on
    the machine changes no grade."""

    def __init__(self, pid: int, scratch: Scratch, limits: Limits) -> None:
        self._process = psutil.Process(pid)
        self._facts = f"/proc/{pid}"
        self._scratch = scratch
        self._limits = limits
        allowed = (limits.memory_mb + LIBRARY_CODE_MB) * MEGABYTE
        memory = self._process.memory_info()
        self._memory_limit = memory.rss + allowed
        self._maps_nothing = memory.vms, time.monotonic()  # of its folder: at what size, and when
        self.start_up_seconds = self._cpu = self._cpu_seconds()
        self.seconds = 0.0
        self.deleted_bytes = 0
        self._plan_next_look()

    def until_next_look(self) -> float:
        return self._next_look - time.monotonic()

    def look(self, owes_reply: Callable[[], bool] = lambda: False) -> Resource | None:
        """Bring `seconds` up to date, and name a resource that is exhausted."""
        elapsed = min(time.monotonic() - self._last_look, 2 * TICK_SECONDS)
        self._plan_next_look()
        headless, addresses = False, 0
        with suppress(psutil.NoSuchProcess), self._process.oneshot():
            computed = self._cpu_seconds() - self._cpu
            self._cpu += computed
            threads = self._threads()
            # Without its main thread a process would run on, its memory and files out of sight.
            headless = len(threads) > 1 and self._process.status() == psutil.STATUS_ZOMBIE
            if len(threads) > self._limits.threads:
                return "threads"
            # In this order: a process that has answered is asleep too, through no fault of its own.
            idle = self._is_asleep(computed, threads) and owes_reply()
            self.seconds += max(computed, elapsed if idle else 0)
            resident, addresses = self._process.memory_info()[:2]
            if resident > self._memory_limit:
                return "memory"
        if headless and not self.ends_within(10 * TICK_SECONDS):  # a killed process looks the same
            return "threads"
        self.deleted_bytes = self._deleted_bytes(addresses)
        room = self._limits.disk_mb * MEGABYTE - self.deleted_bytes
        return "disk" if self._scratch.has_grown_past(room) else None

    def ends_within(self, seconds: float) -> bool:
        """Wait for the process to end by itself. As ever, waiting for a core does not count."""
        deadline, backstop = self.seconds + seconds, time.monotonic() + _LONGEST_DEATH_SECONDS
        with suppress(psutil.NoSuchProcess):
            while self._process.status() != psutil.STATUS_ZOMBIE or len(self._threads()) > 1:
                if self.seconds > deadline or time.monotonic() > backstop:
                    return False
                time.sleep(_GLANCE_SECONDS)
                computed = self._cpu_seconds() - self._cpu
                self._cpu += computed
                asleep = self._is_asleep(computed, self._threads())
                self.seconds += max(computed, _GLANCE_SECONDS if asleep else 0)
        return True

    def _plan_next_look(self) -> None:
        # Irregular, so that no process can arrange to be awake just then.
        self._last_look = time.monotonic()
        self._next_look = self._last_look + TICK_SECONDS * _CHANCE.uniform(0.5, 1.5)

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _threads(self) -> Sequence[int]:
        if sys.platform != "linux":
            return range(self._process.num_threads())
        # psutil's count is read from text in which the process chooses its own name.
        with suppress(FileNotFoundError, ProcessLookupError):
            return list(map(int, os.listdir(f"{self._facts}/task")))  # noqa: PTH208
        return []

    def _is_asleep(self, computed: float, threads: Sequence[int]) -> bool:
        if sys.platform != "linux":
            return computed == 0  # elsewhere a sleeping process is reported as running
        for thread in threads:
            with suppress(psutil.NoSuchProcess):
                task = self._process if thread == self._process.pid else psutil.Process(thread)
                if task.status() in _BUSY:
                    return False
        return True

    def _deleted_bytes(self, addresses: int) -> int:
        """A deleted file fills the disk for as long as it is open or mapped."""
        if sys.platform != "linux":
            return 0
        sizes = {}
        with suppress(OSError):
            for line in self._maps(addresses).split(b" (deleted)\n")[:-1]:
                *_place, inode, name = line.rpartition(b"\n")[2].split(maxsplit=5)
                if name.startswith(os.fsencode(self._scratch.path)):
                    # Its size is unknown, unless it is open as well.
                    sizes[int(inode)] = self._limits.disk_mb * MEGABYTE // 2
            for descriptor in list(os.scandir(f"{self._facts}/fd")):
                with suppress(OSError):
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_ino] = status.st_size
        return sum(sizes.values())

    def _maps(self, addresses: int) -> bytes:
        """They take longer to read than most calls to answer, and a new one adds to `addresses`."""
        known, since = self._maps_nothing
        if addresses == known and time.monotonic() < since + TICK_SECONDS:
            return b""
        with io.FileIO(f"{self._facts}/maps") as file:
            maps = file.readall()
        is_clear = os.fsencode(self._scratch.path) not in maps
        self._maps_nothing = addresses if is_clear else -1, time.monotonic()
        return maps
