"""How much time a submission has left, over all of its processes."""

from __future__ import annotations

from collections import Counter

from grader.limits import Limits
from grader.sandbox.faults import LimitError
from grader.sandbox.process import StudentProcess
from grader.text import Text, _

SHORT_SECONDS = 0.2  # for a statement, once loading has used its time
RESTART_SECONDS = 0.25  # charged for each new process, so that crashing cannot go on for ever


class Budget:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._process: StudentProcess | None = None
        self._spent = 0.0
        self._loading_began = 0.0
        self._overruns: Counter[Text] = Counter()

    @property
    def used(self) -> float:
        return self._spent + (self._process.seconds if self._process else 0)

    def can_spare(self, seconds: float) -> bool:
        return seconds <= (self._limits.total_seconds - self.used) / 4

    def follow(self, process: StudentProcess) -> None:
        """Charge for `process` from now on. The first one starts for free."""
        if self._process is not None:
            self._spent = self.used + max(RESTART_SECONDS, process.start_up_seconds)
        self._process = process

    def charge(self, seconds: float) -> None:
        self._spent += seconds

    def left(self) -> float:
        if self.used >= self._limits.total_seconds:
            message = _(
                "This was not run: your code had already used its {seconds} s in all.",
                seconds=f"{self._limits.total_seconds:g}",
            )
            raise LimitError(message)
        return self._limits.total_seconds - self.used

    def for_call(self, subject: Text) -> float:
        """What has hit a limit gets less time from then on."""
        return self._limits.call_seconds * max(0.25 ** self._overruns[subject], 0.1)

    def note_overrun(self, subject: Text) -> None:
        self._overruns[subject] += 1

    def begin_loading(self) -> None:
        self._loading_began = self.used

    def for_statement(self) -> float:
        return min(self._limits.statement_seconds, max(self._left_for_loading(), SHORT_SECONDS))

    def loading_is_long_over(self) -> bool:
        return self._left_for_loading() < -self._limits.load_seconds / 2

    def _left_for_loading(self) -> float:
        return self._limits.load_seconds - (self.used - self._loading_began)
