"""What the operating system refuses a student process. Importable on every system."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.sandbox.confinement import macos

if sys.platform != "win32":
    from grader.sandbox.confinement.resources import limit_resources

if TYPE_CHECKING:
    from grader.limits import Limits


class Confinement:
    """Made once, entered by each student process. It uses what the system has and promises
    nothing: the start-up proof decides whether that is enough."""

    def __init__(self, scratch_root: Path, private: Sequence[Path]) -> None:
        self.mechanism = "none"
        if sys.platform == "linux":
            from grader.sandbox.confinement.linux import LinuxConfinement

            self._linux = LinuxConfinement(scratch_root, private)
            self.mechanism = self._linux.mechanism
        elif macos.available():
            self.mechanism = "sandbox-exec"

    def enter(self, scratch: Path, limits: Limits, given: str | None = None) -> None:
        """Confine this process, which must have one thread, for good."""
        if sys.platform != "win32":
            os.umask(0o077)
            limit_resources(limits)
        if sys.platform == "linux":
            self._linux.enter(scratch, given)


def launcher(scratch: Path, private: Sequence[Path], given: str | None) -> list[str]:
    """What goes before the command of a spawned student process."""
    return macos.command(scratch, private, given) if macos.available() else []
