"""Limits that the kernel keeps by itself, between two looks of the watchdog. Not for Windows."""

from __future__ import annotations

import math
import resource
import sys
import time
from typing import TYPE_CHECKING

from grader.sandbox.confinement.policy import OPEN_FILES

if TYPE_CHECKING:
    from grader.limits import Limits

MEGABYTE = 2**20
SPARE_CPU_SECONDS = 5
# Each thread reserves far more addresses than it uses, so this only bounds page tables.
SPARE_ADDRESSES_MB = 32 * 1024


def limit_resources(limits: Limits) -> None:
    cpu_seconds = time.process_time() + limits.total_seconds + SPARE_CPU_SECONDS
    # The soft limit sends SIGXCPU. The hard one sends SIGKILL, which would pass for the machine's.
    _lower(resource.RLIMIT_CPU, math.ceil(cpu_seconds), hard_margin=SPARE_CPU_SECONDS)
    # The process itself puts back a handed-in file that it has changed.
    _lower(resource.RLIMIT_FSIZE, max(limits.disk_mb, limits.file_mb) * MEGABYTE)
    _lower(resource.RLIMIT_NOFILE, OPEN_FILES)
    # Linux ignores 0 when it pipes core dumps to a crash reporter, but honours 1.
    _lower(resource.RLIMIT_CORE, 1)
    if sys.platform == "linux":
        addresses, data = _memory_in_use()
        _lower(resource.RLIMIT_DATA, data + limits.memory_mb * MEGABYTE)
        _lower(resource.RLIMIT_AS, addresses + (limits.memory_mb + SPARE_ADDRESSES_MB) * MEGABYTE)
        _lower(resource.RLIMIT_STACK, 64 * MEGABYTE)
        _lower(resource.RLIMIT_SIGPENDING, 1024)


def _memory_in_use() -> tuple[int, int]:
    """Bytes of address space and of data. What was preloaded is not charged to the student."""
    with open("/proc/self/statm", "rb", buffering=0) as file:  # noqa: PTH123
        pages = file.read(256).split()
    return int(pages[0]) * resource.getpagesize(), int(pages[5]) * resource.getpagesize()


def _lower(kind: int, value: int, hard_margin: int = 0) -> None:
    inherited = resource.getrlimit(kind)[0]
    most = sys.maxsize if inherited == resource.RLIM_INFINITY else inherited
    resource.setrlimit(kind, (min(value, most), min(value + hard_margin, most)))
