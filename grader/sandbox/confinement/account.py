"""For root without Landlock: each student process becomes a user that nothing else is."""

from __future__ import annotations

import os
from pathlib import Path

# Above the ids of accounts and of containers, with room for every process id.
FIRST_ID = 2_000_000_000
_PROCESS_IDS = 2**22
_CHOWN_OVERRIDE_KILL_SETGID_SETUID = 0b1110_0011


def available() -> bool:
    """Whether this process can become such a user, and later stop it and clear up after it."""
    status = Path("/proc/self/status").read_bytes()
    capabilities = int(status.partition(b"CapEff:")[2].split()[0], 16)
    needed = _CHOWN_OVERRIDE_KILL_SETGID_SETUID
    return capabilities & needed == needed and all(map(_has_ids, ("uid_map", "gid_map")))


def _has_ids(name: str) -> bool:
    """A rootless container has only a few ids."""
    table = Path("/proc/self", name)
    if not table.exists():
        return True
    ranges = (map(int, line.split()) for line in table.read_bytes().splitlines())
    return any(
        first <= FIRST_ID and first + count >= FIRST_ID + _PROCESS_IDS
        for first, _outside, count in ranges
    )


def become_own_user(scratch: Path) -> None:
    user = FIRST_ID + os.getpid()
    # Others may pass through to their own folder, but neither list nor enter this one.
    scratch.parent.chmod(0o711)
    scratch.chmod(0o700)
    for path in (*scratch.rglob("*"), scratch):
        os.chown(path, user, user, follow_symlinks=False)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
