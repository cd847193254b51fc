"""Whose upload is graded next."""

from __future__ import annotations

from collections import Counter, deque

from grader.gradebook import Attempt


class Scheduler:
    """Students take turns, and whoever has used the least grading time goes first.

    Nobody holds two workers at once. Regrades wait for every new upload. Not thread-safe.
    """

    def __init__(self) -> None:
        self.running: dict[int, Attempt] = {}
        self.regrades: deque[Attempt] = deque()
        self._uploads: dict[int, Attempt] = {}
        self._known: set[int] = set()
        self._seconds: dict[str, float] = {}
        self._places: dict[int, int] | None = None

    def __contains__(self, attempt_id: int) -> bool:
        return attempt_id in self._known

    @property
    def has_waiting(self) -> bool:
        return bool(self._uploads or self.regrades)

    def add(self, attempt: Attempt, *, regrade: bool = False) -> None:
        if attempt.id in self._known:
            return
        self._known.add(attempt.id)
        if regrade:
            self.regrades.append(attempt)
        else:
            self._uploads[attempt.id] = attempt
            self._places = None

    def take(self) -> Attempt | None:
        busy = {attempt.student for attempt in self.running.values()}
        attempt = next((each for each in self.uploads() if each.student not in busy), None)
        if attempt:
            del self._uploads[attempt.id]
            self._places = None
        elif self.regrades:
            attempt = self.regrades.popleft()
        else:
            return None
        self.running[attempt.id] = attempt
        return attempt

    def finish(self, attempt: Attempt, seconds: float) -> None:
        del self.running[attempt.id]
        self._known.remove(attempt.id)
        self._seconds[attempt.student] = self._seconds.get(attempt.student, 0) + seconds
        if not self._uploads:
            self._seconds.clear()  # time that kept nobody waiting is not held against anyone
        self._places = None

    def uploads(self) -> list[Attempt]:
        """Those that wait, in the order in which they are now due."""
        return [self._uploads[attempt_id] for attempt_id in self._order()]

    def place(self, attempt_id: int) -> int:
        """From 1. A regrade is given the last place."""
        return self._order().get(attempt_id, len(self._uploads) + len(self.regrades))

    def _order(self) -> dict[int, int]:
        if self._places is None:
            rounds: Counter[str] = Counter()
            keys = []
            for attempt_id, attempt in sorted(self._uploads.items()):
                student = attempt.student
                keys.append((rounds[student], self._seconds.get(student, 0), attempt_id))
                rounds[student] += 1
            self._places = {key[-1]: place for place, key in enumerate(sorted(keys), 1)}
        return self._places
