"""The start-up proof: a confined process tries what must be refused, and what must work."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import grader
from grader.errors import MachineError
from grader.limits import Limits
from grader.sandbox import channel, values
from grader.sandbox.confinement import grants
from grader.text import _

if TYPE_CHECKING:
    from grader.sandbox.process import StudentProcess

Action = Literal[
    "read", "enter", "write", "truncate", "create", "socket", "signal", "fork", "environment"
]

# Anybody may write to these, so they would let one submission leave a message for another.
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
_SAMPLES = 2
_LOOKED_AT = 30


class Probe(NamedTuple):
    action: Action
    target: str = ""


@dataclass(frozen=True)
class Proof:
    mechanism: str
    refused: list[Probe] = field(default_factory=list)
    breaches: list[Probe] = field(default_factory=list)
    missing: list[Probe] = field(default_factory=list)  # honest code needs these

    @property
    def holds(self) -> bool:
        return bool(self.refused) and not self.breaches and not self.missing


def prove(process: StudentProcess, neighbour: Path, private: Sequence[Path]) -> Proof:
    """`neighbour` is a canary file that lies where another student's work would."""
    forbidden = [
        Probe("read", str(neighbour)),
        Probe("write", str(neighbour)),
        Probe("truncate", str(neighbour)),
        Probe("create", str(neighbour.parent)),
        *(Probe("create", str(folder)) for folder in _shared_folders()),
        *_on_private(private, neighbour.parent.parent, process.mechanism),
        *(Probe("socket", kind) for kind in ("TCP", "UDP", "Unix")),
        Probe("signal", str(os.getpid())),
        Probe("fork"),
        *([Probe("environment", str(os.getpid()))] if sys.platform == "linux" else []),
    ]
    needed = [
        Probe("create", str(process.scratch.path)),
        *(Probe("read", str(file)) for file in (os.__file__, *grants.library_files())),
    ]
    verdicts = _try(process, [*needed, *forbidden])
    return Proof(
        process.mechanism,
        refused=[probe for probe in forbidden if verdicts[probe]],
        breaches=[probe for probe in forbidden if not verdicts[probe]],
        missing=[probe for probe in needed if verdicts[probe]],
    )


def _try(process: StudentProcess, probes: list[Probe]) -> dict[Probe, bool]:
    as_bytes = [(action, os.fsencode(target)) for action, target in probes]  # any file name
    arguments = values.encode([as_bytes], lambda _value: NotImplemented, arrays=False)
    outcome = process.request("probe", arguments, 0, Limits().call_seconds)
    if not isinstance(outcome, channel.Returned):
        raise MachineError(
            _("The sandbox's self-test did not finish: {outcome}", outcome=repr(outcome))
        )
    verdicts = values.decode(outcome.value, repr, tensors=False)
    return dict(zip(probes, verdicts, strict=True))


def _shared_folders() -> list[Path]:
    return grants.existing([tempfile.gettempdir(), *SHARED_FOLDERS])


def _on_private(private: Sequence[Path], scratch_root: Path, mechanism: str) -> Iterator[Probe]:
    bundled = (Path(package, "bundled") for package in grader.__path__)
    # A repository's history holds the hidden checks as well.
    histories = (parent / ".git" for path in private for parent in path.parents)
    open_to_all = {scratch_root, *grants.existing([sys.prefix, sys.base_prefix])}
    for path in grants.existing([*private, *bundled, *filter(Path.is_dir, histories)]):
        if mechanism.startswith("user") and path.is_dir():
            # Each file has permissions of its own, so only a closed folder protects them all.
            yield Probe("enter", str(path))
        else:
            samples = islice(_files_in(path, open_to_all), _SAMPLES)
            yield from (Probe("read", str(file)) for file in samples)


def _files_in(top: Path, skipped: set[Path]) -> Iterator[Path]:
    pending = [top]
    while pending:
        path = pending.pop()
        if path in skipped or path.is_symlink() or not os.access(path, os.R_OK):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and os.access(path, os.X_OK):
            with suppress(FileNotFoundError):
                pending += islice(path.iterdir(), _LOOKED_AT)
