"""A thread that does one chore again and again, for as long as the server runs."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_AFTER_A_FAULT = 30

Stopping = Callable[[], bool]

_log = logging.getLogger(__name__)


@contextmanager
def repeating(chore: Callable[[Stopping], object], seconds: float, name: str) -> Iterator[None]:
    """A long chore should ask whether the server is stopping. The first pause comes first."""
    closed = threading.Event()

    def repeat() -> None:
        pause = seconds
        while not closed.wait(pause):
            try:
                chore(closed.is_set)
                pause = seconds
            except Exception:
                _log.exception("%s failed. It will be tried again.", name)
                pause = _SECONDS_AFTER_A_FAULT

    thread = threading.Thread(target=repeat, name=name)
    thread.start()
    try:
        yield
    finally:
        closed.set()
        thread.join()
