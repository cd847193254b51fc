"""What to do about a start-up proof that failed."""

from __future__ import annotations

import shlex
import stat
import sys
from pathlib import Path

from grader.errors import IsolationError
from grader.sandbox.selftest import Proof
from grader.text import Text, _

# Others must still pass through a shared folder, to reach their own scratch folder in it.
_TO_WITHHOLD = {"create": stat.S_IROTH | stat.S_IWOTH, "enter": stat.S_IRWXO, "read": stat.S_IRWXO}


def refusal(proof: Proof) -> IsolationError:
    if proof.missing:
        return IsolationError(advice(proof))
    message = _(
        "This machine cannot keep other people's code contained, so none was run. {advice} "
        "`grade doctor` shows the details. `grade submit` still grades your own work.",
        advice=advice(proof),
    )
    return IsolationError(message)


def advice(proof: Proof) -> Text:
    if proof.missing:
        return _(
            "Graded code cannot use `{path}`, which it needs. Install the grader and PyTorch "
            "with pip, in an ordinary virtual environment that every user can read.",
            path=proof.missing[0].target,
        )
    if sys.platform == "win32":
        return _("On Windows, run `wsl --install` and install the grader inside WSL2.")
    if sys.platform != "linux":
        return _("Grade on Linux 5.13 or later, in a virtual machine if need be.")
    from grader.sandbox.confinement import account

    if "seccomp" not in proof.mechanism:
        return _("Use 64-bit Python on x86-64 or arm64, and a kernel that has seccomp filters.")
    if closable := too_open(proof):
        return _(
            "Without Landlock, only file permissions protect these: {paths}. In a container or "
            "on a machine kept for grading, close them with `{command}`.",
            paths=", ".join(map(str, closable)),
            command=shlex.join(["grade", "doctor", "--fix", *_private(proof)]),
        )
    if "landlock" in proof.mechanism:
        return _("Keep the course, the submissions and the gradebook outside Python's own folders.")
    if account.is_permitted() and (closed := account.closed_folder()):
        return _(
            "Without Landlock, graded code runs as another user, who cannot enter `{folder}`. "
            "Keep Python, its packages and temporary files outside that folder.",
            folder=str(closed),
        )
    return _(
        "Use Linux 5.13 or later with Landlock switched on (`lsm=landlock,...` at boot), "
        "or grade as root in a container."
    )


def too_open(proof: Proof) -> dict[Path, int]:
    """For the fallback that relies on permissions: the bits that each path has to lose."""
    if not proof.mechanism.startswith("user"):
        return {}
    return {
        Path(target): _TO_WITHHOLD[action]
        for action, target in proof.breaches
        if action in _TO_WITHHOLD
    }


def _private(proof: Proof) -> list[str]:
    return [target for action, target in proof.breaches if action in ("enter", "read")]
