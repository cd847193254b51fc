"""The start-up proof in words, for `grade doctor`."""

from __future__ import annotations

import platform
import sys
from collections.abc import Iterator

from grader.limits import Limits
from grader.sandbox.advice import advice
from grader.sandbox.selftest import Proof
from grader.text import Text, _

_BLANK = Text.verbatim("")


def describe(proof: Proof) -> Iterator[Text]:
    system = f"{platform.system()} {platform.release()}, {platform.machine()}"
    yield _("System: {system}, Python {python}", system=system, python=platform.python_version())
    yield _("Sandbox: {mechanism}", mechanism=_mechanism(proof))
    yield _BLANK
    yield from _attempts(proof)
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


def _attempts(proof: Proof) -> Iterator[Text]:
    subjects = {
        ("read", "enter"): _("reading the course, private folders or other submissions"),
        ("write", "truncate", "create"): _("changing files outside its own folder"),
        ("socket",): _("TCP, UDP and Unix sockets"),
        ("signal",): _("signals to other processes"),
        ("fork",): _("starting processes"),
        ("environment",): _("reading the grader's environment"),
    }
    for actions, subject in subjects.items():
        if breaches := [attempt for attempt in proof.breaches if attempt.action in actions]:
            yield _("  ALLOWED  {subject}", subject=subject)
            paths = dict.fromkeys(attempt.target for attempt in breaches if len(actions) > 1)
            yield from (Text.verbatim(f"             {path}") for path in paths)
        elif any(attempt.action in actions for attempt in proof.refused):
            yield _("  refused  {subject}", subject=subject)
    if proof.refused or proof.breaches:
        yield _BLANK
