"""Linux system calls that `os` does not offer."""

from __future__ import annotations

import ctypes
import os

_library = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl = _library.syscall, _library.prctl
_capget, _capset = _library.capget, _library.capset

PR_SET_PDEATHSIG = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_Header = ctypes.c_uint32 * 2
_Sets = ctypes.c_uint32 * 6  # effective, permitted and inheritable: low halves, then high


def syscall(number: int, *arguments: int | bytes | None) -> int:
    return _checked(_syscall(*_words(number, *arguments)))


def prctl(option: int, first: int, second: bytes | None = None) -> int:
    return _checked(_prctl(*_words(option, first, second, 0, 0)))


def drop_capabilities(keep: int) -> None:
    header, sets = _Header(_CAPABILITY_VERSION_3, 0), _Sets()
    _checked(_capget(header, sets))
    kept = sets[0] & keep
    _checked(_capset(header, _Sets(kept, kept)))


def madvise(address: int, size: int, advice: int) -> None:
    _checked(_library.madvise(*_words(address, size, advice)))


def _words(*arguments: int | bytes | None) -> list[object]:
    # These functions are variadic, so a plain int would leave half of a register undefined.
    return [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
