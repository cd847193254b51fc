"""Watches a student process from outside, where its code cannot interfere."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil

from grader.limits import Limits

TICK_SECONDS = 0.05
MAX_FILES = 5_000

Resource = Literal["time", "memory", "disk", "threads"]


class Watchdog:
    def __init__(self, pid: int, scratch: Path, limits: Limits, given_bytes: int) -> None:
        self._process = psutil.Process(pid)
        self._scratch = scratch
        self._limits = limits
        self._disk_limit = given_bytes + limits.disk_mb * 2**20
        self._memory_limit = self._process.memory_info().vms + limits.memory_mb * 2**20
        self._cpu = self._cpu_seconds()
        self._last_look = time.monotonic()
        self.seconds = 0.0
        """Time spent computing or asleep. Waiting for a core is free, so load changes no grade."""

    def until_next_look(self) -> float:
        return self._last_look + TICK_SECONDS - time.monotonic()

    def look(self, *, owes_reply: bool) -> Resource | None:
        """Bring `seconds` up to date, and name a resource that is exhausted."""
        now = time.monotonic()
        elapsed, self._last_look = now - self._last_look, now
        with suppress(psutil.NoSuchProcess), self._process.oneshot():
            computed = self._cpu_seconds() - self._cpu
            self._cpu += computed
            asleep = owes_reply and self._is_asleep(computed)
            self.seconds += max(computed, min(elapsed, 2 * TICK_SECONDS) if asleep else 0)
            if self._process.memory_info().rss > self._memory_limit:
                return "memory"
            if self._process.num_threads() > self._limits.threads:
                return "threads"
        return "disk" if self._disk_is_full() else None

    def _cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _is_asleep(self, computed: float) -> bool:
        if sys.platform != "linux":
            return computed == 0  # elsewhere a sleeping process is reported as running
        return self._process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)

    def _disk_is_full(self) -> bool:
        used = count = 0
        folders = [str(self._scratch)]
        while folders:
            with (
                suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(folders.pop()) as found,
            ):
                for entry in found:
                    count += 1
                    used += entry.stat(follow_symlinks=False).st_size
                    if count > MAX_FILES or used > self._disk_limit:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return False
