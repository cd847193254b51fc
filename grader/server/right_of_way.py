"""In a rush, uploads are acknowledged first. Grading, reports and polls can wait a little."""

from __future__ import annotations

import asyncio
import random
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

LONGEST_TURN = 0.25  # seconds, so that one large upload holds up no other
RUSH_SECONDS = 0.03  # it is a rush when an upload has waited this long for its turn
CALM_SECONDS = 1.5
LONGEST_WAIT = 10.0  # so that a steady stream of uploads stops nothing


class RightOfWay:
    def __init__(self) -> None:
        self._turns = asyncio.Lock()
        self._ended = asyncio.Event()
        self._ended.set()
        self._rush_until = 0.0
        self._requests = 0
        self._idle = threading.Event()
        self._idle.set()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """One upload at a time. Threads would pass the interpreter around at each SQL statement."""
        began = time.monotonic()
        async with self._turns:
            with suppress(TimeoutError):
                async with asyncio.timeout(LONGEST_TURN):
                    await self._ended.wait()
            ended = self._ended = asyncio.Event()
        if time.monotonic() - began > RUSH_SECONDS:
            self._rush_until = time.monotonic() + CALM_SECONDS
        try:
            yield
        finally:
            ended.set()

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Around each request, in the event loop."""
        self._requests += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._requests -= 1
            if not self._requests:
                self._idle.set()

    def give_way_to_all(self) -> None:
        """For work that nobody waits for. It would take the interpreter at each row of a query."""
        self.give_way()
        self._idle.wait(LONGEST_TURN)

    def give_way(self) -> None:
        for pause in self._pauses():
            time.sleep(pause)

    async def give_way_async(self) -> None:
        for pause in self._pauses():
            await asyncio.sleep(pause)

    def _pauses(self) -> Iterator[float]:
        limit = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < min(self._rush_until, limit):
            yield random.uniform(0, CALM_SECONDS)  # or all who wait would come back at once
