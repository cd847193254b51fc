"""What the host tells a template or a spawned process. None of it is secret."""

from __future__ import annotations

from msgspec import Struct

from grader.limits import Limits


class Setup(Struct):
    scratch_root: str
    private: list[str]


class Preload(Struct, tag=True):
    imports: list[str]


class Start(Struct, tag=True):
    scratch: str
    limits: Limits
    imports: list[str]


class Stop(Struct, tag=True):
    pid: int
