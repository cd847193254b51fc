"""For root without Landlock: each student process becomes a user that nothing else is."""

from __future__ import annotations

import os
import stat
import tempfile
from pathlib import Path

from grader.sandbox.confinement import grants

# Above the ids of accounts and of containers, with room for every process id.
FIRST_ID = 2_000_000_000
_PROCESS_IDS = 2**22
_CHOWN_OVERRIDE_KILL_SETGID_SETUID = 0b1110_0011


def closed_folder(temporary: Path | None = None) -> Path | None:
    """A folder, such as /root, that would keep such a user from Python or from its own files."""
    needed = [*grants.package_folders(), Path(os.__file__).resolve().parent]
    needed.append(temporary or Path(tempfile.gettempdir()))
    on_the_way = (folder for path in needed for folder in (*reversed(path.parents), path))
    return next((folder for folder in on_the_way if not folder.stat().st_mode & stat.S_IXOTH), None)


def is_permitted() -> bool:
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
