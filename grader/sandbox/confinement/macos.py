"""The profile that `sandbox-exec` applies to a student process on macOS."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import grader
from grader.sandbox.confinement import grants

PROGRAM = Path("/usr/bin/sandbox-exec")
_SYSTEM = ("/System/Library", "/Library/Fonts", "/private/var/db/timezone", "/usr/share")
# Pythons from Homebrew, MacPorts and pyenv load OpenSSL, SQLite and gettext from these.
_PACKAGE_MANAGERS = (
    *(
        f"{top}/{name}"
        for top in ("/opt/homebrew", "/usr/local")
        for name in ("Cellar", "opt", "lib")
    ),
    "/opt/local/lib",
    "/opt/local/libexec",
)
_BASE = """
(version 1)
(deny default)
(allow process-exec file-read-metadata file-map-executable)
(allow signal process-info* (target self))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name "kern.version" "kern.hostname" "kern.usrstack64"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-shm (ipc-posix-name-regex #"^/__KMP_REGISTERED_LIB_[0-9]+"))
(allow file-read* (literal "/") (literal (param "IMPORTED_FROM")))
(allow file-read* file-write-data (literal "/dev/null"))
"""


def available() -> bool:
    return sys.platform == "darwin" and PROGRAM.exists()


def command(scratch: Path, private: Sequence[Path], given: str | None = None) -> list[str]:
    """The last rule that matches decides, so deeper folders come later."""
    installed = grants.existing([sys.prefix, sys.base_prefix, *_SYSTEM, *_PACKAGE_MANAGERS])
    readable = [*grants.readable_roots(), *installed, *([Path(given)] if given else [])]
    package = Path(grader.__file__).resolve().parent
    # The profile applies before Python starts, so our own modules must be readable in it.
    hidden = [*(path for path in grants.secrets(private) if path != package), package / "bundled"]
    rules = [
        *((path, "allow file-read*") for path in (*readable, package)),
        *((path, "deny file-read*") for path in hidden),
        (scratch.resolve(), "allow file-read* file-write*"),
    ]
    rules.sort(key=lambda rule: len(rule[0].parts))
    # Paths are parameters, so that no character in one can change the profile.
    lines = (f'({action} (subpath (param "P{n}")))' for n, (_path, action) in enumerate(rules))
    parameters = (f"-DP{n}={path}" for n, (path, _action) in enumerate(rules))
    return [
        str(PROGRAM),
        "-p",
        _BASE + "\n".join(lines),
        *parameters,
        f"-DIMPORTED_FROM={package.parent}",
    ]
