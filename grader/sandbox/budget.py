"""How much time a submission has left, over all of its processes."""

from __future__ import annotations

from collections import Counter

from grader.limits import Limits
from grader.sandbox.faults import TimeLimitError
from grader.sandbox.process import StudentProcess
from grader.text import Text, _

SHORT_SECONDS = 0.2  # for a statement, once loading has used its time
RESTART_SECONDS = 0.25  # charged for each new process, so that crashing cannot go on for ever


class Budget:
    def __init__(self, limits: Limits, is_roomy: bool) -> None:
        self.limits = limits.roomier() if is_roomy else limits
        self.is_roomy = is_roomy
        self.overruns = 0  # how often a call, or the whole submission, ran out of time
        self._process: StudentProcess | None = None
        self._spent = 0.0
        self._on_experiments = 0.0  # since loading last began
        self._calls_stopped: Counter[Text] = Counter()

    @property
    def used(self) -> float:
        return self._spent + (self._process.seconds if self._process else 0)

    def can_spare(self, seconds: float) -> bool:
        return seconds <= (self.limits.total_seconds - self.used) / 4

    def follow(self, process: StudentProcess) -> None:
        """Charge for `process` from now on. The first one starts for free."""
        if self._process is not None:
            self._spent = self.used + max(RESTART_SECONDS, process.start_up_seconds)
        self._process = process

    def charge(self, seconds: float) -> None:
        self._spent += seconds

    def left(self) -> float:
        if self.used >= self.limits.total_seconds:
            self.overruns += 1
            message = _(
                "This was not run: your code had already used its {seconds} s in all.",
                seconds=f"{self.limits.total_seconds:g}",
            )
            raise TimeLimitError(message)
        return self.limits.total_seconds - self.used

    def for_call(self, subject: Text) -> float:
        """What has hit a limit gets less time from then on."""
        stopped = self._calls_stopped[subject]
        if stopped and self.is_roomy:
            return self.limits.call_seconds / 20
        return self.limits.call_seconds * max(0.25**stopped, 0.1)

    def note_stopped(self, subject: Text) -> None:
        self._calls_stopped[subject] += 1

    def begin_loading(self) -> None:
        self._on_experiments = 0.0

    def note_experiment(self, seconds: float) -> None:
        self._on_experiments += seconds

    def for_experiment(self) -> float:
        left = self.limits.load_seconds - self._on_experiments
        return min(self.limits.statement_seconds, max(left, SHORT_SECONDS))
