"""Returns freed memory to the system. Left alone, glibc keeps what the largest rush needed."""

from __future__ import annotations

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext

from grader.server.background import repeating

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_TRIM_SECONDS = 3


def giving_back() -> AbstractContextManager[None]:
    if platform.libc_ver()[0] != "glibc":
        return nullcontext()
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_THRESHOLD, 256 * 1024)
    libc.mallopt(_M_ARENA_MAX, 2)
    return repeating(lambda _stopping: libc.malloc_trim(0), _TRIM_SECONDS, "Freeing memory")
