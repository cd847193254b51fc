"""In a rush, uploads are acknowledged first. Grading, reports and polls can wait a little."""

from __future__ import annotations

import asyncio
import random
import time
from collections.abc import Iterator

SLOW_SECONDS = 0.08
CALM_SECONDS = 1.5
LONGEST_WAIT = 10.0  # so that a steady stream of slow uploads stops nothing


class RightOfWay:
    def __init__(self) -> None:
        self._crowded_until = 0.0
        self._last_upload = 0.0

    def note_upload(self, seconds: float) -> None:
        """How long it took from its last byte to its receipt. One slow upload is no rush."""
        now = time.monotonic()
        if seconds > SLOW_SECONDS and now - self._last_upload < CALM_SECONDS:
            self._crowded_until = now + CALM_SECONDS
        self._last_upload = now

    def give_way(self) -> None:
        for pause in self._pauses():
            time.sleep(pause)

    async def give_way_async(self) -> None:
        for pause in self._pauses():
            await asyncio.sleep(pause)

    def _pauses(self) -> Iterator[float]:
        limit = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < min(self._crowded_until, limit):
            yield random.uniform(0, CALM_SECONDS)  # or all who wait would come back at once
