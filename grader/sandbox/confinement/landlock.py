"""File access, through Landlock of any version. The seccomp filter covers what old ones lack."""

from __future__ import annotations

import os
import stat
import struct
from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.sandbox.confinement import grants, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_RULE = 1

WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_REG, MAKE_SYM, REFER, TRUNCATE = (1 << bit for bit in (7, 8, 12, 13, 14))
READ = READ_FILE | READ_DIR
FILE_RIGHTS = READ_FILE | WRITE_FILE | TRUNCATE
OWN = READ | FILE_RIGHTS | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_REG | MAKE_SYM | REFER

_RIGHTS_IN_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_MACHINE_FACTS = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu")
_OWN_FACTS = ("/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status")


def version() -> int:
    """The kernel's Landlock ABI, or 0."""
    try:
        return libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Ruleset:
    def __init__(self, abi: int) -> None:
        self._handled = (1 << _RIGHTS_IN_VERSION.get(abi, 16)) - 1
        tcp = 0b11 if abi >= 4 else 0
        signals_and_abstract_sockets = 0b11 if abi >= 6 else 0
        handled = struct.pack("=QQQ", self._handled, tcp, signals_and_abstract_sockets)
        self._descriptor = libc.syscall(_CREATE_RULESET, handled, len(handled), 0)

    def allow(self, paths: Iterable[str | Path], rights: int) -> None:
        for path in paths:
            try:
                target = os.open(path, os.O_PATH)
            except (FileNotFoundError, PermissionError):
                continue
            fitting = rights if stat.S_ISDIR(os.fstat(target).st_mode) else rights & FILE_RIGHTS
            rule = struct.pack("=Qi", fitting & self._handled, target)
            libc.syscall(_ADD_RULE, self._descriptor, _PATH_RULE, rule, 0)
            os.close(target)

    def enforce(self) -> None:
        libc.syscall(_RESTRICT_SELF, self._descriptor, 0)
        # Forked processes share the ruleset: whoever kept it could widen it for later ones.
        os.close(self._descriptor)


class Landlock:
    """Two layers, which must both allow an access.

    The shared one leaves out the secrets. That can take hundreds of rules, so it is built once.
    Each process adds a small one that leaves out the other students.
    """

    def __init__(self, abi: int, scratch_root: Path, private: Sequence[Path]) -> None:
        self._abi = abi
        roots = [*grants.readable_roots(), *grants.existing(_MACHINE_FACTS)]
        self._outside_scratch = list(map(str, grants.without(roots, [scratch_root.resolve()])))
        self._shared = Ruleset(abi)
        self._shared.allow(grants.without(roots, grants.secrets(private)), READ)
        # An import lists the folder, even when one package in it is hidden.
        self._shared.allow(grants.package_folders(), READ_DIR)
        self._shared.allow(["/proc"], READ_FILE)
        self._shared.allow([os.devnull, scratch_root], OWN)

    def enter(self, scratch: Path, given: str | None) -> None:
        for path in _OWN_FACTS:
            # Left open: /proc forgets an unused file, and a rule for it would go with it.
            os.open(path, os.O_PATH)
        own = Ruleset(self._abi)
        own.allow([*self._outside_scratch, *_OWN_FACTS, *filter(None, [given])], READ)
        own.allow([os.devnull, scratch], OWN)
        self._shared.enforce()
        own.enforce()
