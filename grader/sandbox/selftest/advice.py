"""A self-test in words: what it found, for `grade doctor`, and what to do if it failed."""

from __future__ import annotations

import platform
import shlex
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from grader.errors import IsolationError
from grader.limits import Limits
from grader.sandbox.selftest.proof import Proof
from grader.text import Text, _

# Others must still pass through a shared folder, to reach their own scratch folder in it.
_TO_WITHHOLD = {"create": stat.S_IROTH | stat.S_IWOTH, "enter": stat.S_IRWXO, "read": stat.S_IRWXO}
_BLANK = Text.verbatim("")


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


def describe(proof: Proof) -> Iterator[Text]:
    system = f"{platform.system()} {platform.release()}, {platform.machine()}"
    yield _("System: {system}, Python {python}", system=system, python=platform.python_version())
    yield _("Sandbox: {mechanism}", mechanism=_mechanism(proof))
    yield _BLANK
    yield from _probes(proof)
    limits = Limits()
    yield _(
        "Limits, unless a rubric sets others: {call} s a call, {total} s in all, {memory} MB of "
        "memory, {disk} MB of files, {threads} threads.",
        call=limits.call_seconds,
        total=limits.total_seconds,
        memory=limits.memory_mb,
        disk=limits.disk_mb,
        threads=limits.threads,
    )
    yield _BLANK
    if not proof.holds:
        yield _("Not safe for other people's code: only `grade submit` on your own work will run.")
        yield advice(proof)
        return
    yield _("Safe for grading other people's code.")
    if proof.mechanism.startswith("user"):
        yield _(
            "Graded code can still read any file that every user may read. "
            "Linux 5.13 or later with Landlock prevents that too."
        )
    if sys.platform == "darwin":
        yield _("On macOS, memory is only watched, not capped. Linux is the stronger choice.")


def _mechanism(proof: Proof) -> str:
    if sys.platform == "linux" and "landlock" in proof.mechanism:
        from grader.sandbox.confinement import landlock

        return f"{proof.mechanism} (Landlock ABI {landlock.version()})"
    return proof.mechanism


def _probes(proof: Proof) -> Iterator[Text]:
    subjects = {
        ("read", "enter"): _("reading the course, private folders or other submissions"),
        ("write", "truncate", "create"): _("changing files outside its own folder"),
        ("socket",): _("TCP, UDP and Unix sockets"),
        ("signal",): _("signals to other processes"),
        ("fork",): _("starting processes"),
        ("environment",): _("reading the grader's environment"),
    }
    for actions, subject in subjects.items():
        if breaches := [probe for probe in proof.breaches if probe.action in actions]:
            yield _("  ALLOWED  {subject}", subject=subject)
            paths = dict.fromkeys(probe.target for probe in breaches if len(actions) > 1)
            yield from (Text.verbatim(f"             {path}") for path in paths)
        elif any(probe.action in actions for probe in proof.refused):
            yield _("  refused  {subject}", subject=subject)
    if proof.refused or proof.breaches:
        yield _BLANK
