"""Taking up again what the machine's trouble held back, with no help from staff."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable

from grader.errors import is_machines
from grader.server.background import Stopping

SECONDS_BETWEEN_TRIES = 3.0

Task = Callable[[], object]

_log = logging.getLogger(__name__)


class Retries:
    """Nothing here need outlast the server: it finds ungraded work and missing reports at start."""

    def __init__(self) -> None:
        self._tasks: list[tuple[float, Task]] = []
        self._lock = threading.Lock()

    def after(self, seconds: float, task: Task) -> None:
        with self._lock:
            self._tasks.append((time.monotonic() + seconds, task))

    def persist(self, task: Task) -> None:
        """Do `task` now, and again later for as long as the machine keeps it from ending."""
        try:
            task()
        except Exception as error:
            if is_machines(error):
                self.after(0, task)
            else:
                _log.exception("A background task failed.")

    def run_due(self, stopping: Stopping) -> None:
        with self._lock:
            now, tasks = time.monotonic(), self._tasks
            self._tasks = [(due, task) for due, task in tasks if due > now]
        for due, task in tasks:
            if due <= now and not stopping():
                self.persist(task)
