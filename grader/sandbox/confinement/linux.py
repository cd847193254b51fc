"""Linux's mechanisms, applied in the order that they need."""

from __future__ import annotations

import os
import signal
from collections.abc import Sequence
from pathlib import Path

from grader.sandbox.confinement import account, landlock, libc, seccomp

_PAST_FILE_PERMISSIONS = 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH


class LinuxConfinement:
    def __init__(self, scratch_root: Path, private: Sequence[Path]) -> None:
        abi = landlock.version()
        self._landlock = landlock.Landlock(abi, scratch_root, private) if abi else None
        self._own_user = (
            not abi and account.is_permitted() and not account.closed_folder(scratch_root.parent)
        )
        self._filter = seccomp.Filter() if seccomp.available() else None
        parts = {"landlock": self._landlock, "user": self._own_user, "seccomp": self._filter}
        self.mechanism = "+".join(name for name, used in parts.items() if used) or "none"

    def enter(self, scratch: Path, given: str | None) -> None:
        parent = os.getppid()
        if self._own_user:
            account.become_own_user(scratch)
        libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
        if self._landlock:
            self._landlock.enter(scratch, given)
        # Root may need these to reach Python in somebody's home. Landlock applies regardless.
        libc.drop_capabilities(keep=0 if self._own_user else _PAST_FILE_PERMISSIONS)
        # A change of user clears this, and the filter forbids changing it.
        libc.prctl(libc.PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
        if self._filter:
            self._filter.enter()
