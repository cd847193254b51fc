"""What one submission's code may use. A rubric's `limits` overrides these defaults."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

Seconds = Annotated[float, Meta(gt=0, le=3600)]
Count = Annotated[int, Meta(gt=0, le=1_000_000)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Seconds are time spent computing or asleep. Waiting for a busy machine is free."""

    call_seconds: Seconds = 5
    statement_seconds: Seconds = 5
    load_seconds: Seconds = 10
    total_seconds: Seconds = 45
    memory_mb: Count = 1024
    disk_mb: Count = 64
    threads: Count = 64
    file_mb: Annotated[int, Meta(gt=0, le=2_000)] = 20  # one handed-in file

    def roomier(self) -> Limits:
        """For the second run, which confirms a point that was lost to a time limit."""
        return replace(
            self, call_seconds=2 * self.call_seconds, total_seconds=1.5 * self.total_seconds
        )
