"""The deadline, lateness and release as they hold for one student. Pure, like `policy`."""

from __future__ import annotations

from datetime import datetime, timedelta

from msgspec import Struct

from grader.gradebook.records import Allowance, Settings
from grader.gradebook.times import time_zone


class Terms(Struct, frozen=True):
    """The class's rules, with this student's exceptions."""

    settings: Settings
    allowance: Allowance
    free_days: int = 0  # by which the work may be late at no cost, from the student's late days

    @property
    def due(self) -> datetime | None:
        """An extension never shortens a student's time, even after the class's deadline moves."""
        due = self.settings.due
        return due and max(due, self.allowance.due or due)

    @property
    def attempt_limit(self) -> int | None:
        limit = self.settings.attempt_limit
        return None if limit is None else limit + self.allowance.extra_attempts

    def is_overdue(self, at: datetime) -> bool:
        return self.due is not None and at > self.due

    def days_late(self, at: datetime) -> int:
        """Days begun, on the clocks of the deadline's zone, where one may have 23 or 25 hours."""
        if self.due is None or at <= self.due:
            return 0
        clocks = time_zone(self.settings.zone)
        due, arrived = (each.astimezone(clocks).replace(tzinfo=None) for each in (self.due, at))
        return max(1, -((due - arrived) // timedelta(days=1)))

    def most_late_days(self, available: int) -> int:
        limit = self.settings.late_day_limit
        return (
            0 if self.allowance.excused else available if limit is None else min(available, limit)
        )

    def is_in_time(self, at: datetime) -> bool:
        """Whether work that arrives then is on time, or covered by late days."""
        return self.days_late(at) <= self.free_days

    def late_percent(self, at: datetime) -> float:
        """What work that arrives then loses, in percent of the maximum."""
        days = max(0, self.days_late(at) - self.free_days)
        return min(days * self.settings.late_percent, self.settings.late_cap)

    def is_released(self, at: datetime) -> bool:
        """A release waits for this student's deadline, so that it cuts nobody's time short."""
        return self.settings.released and (self.due is None or self.is_overdue(at))

    def is_closed(self, at: datetime) -> bool:
        """Late work is taken until release: on late days, or at a penalty while it can earn."""
        return self.is_released(at) or not (self.is_in_time(at) or 0 < self.late_percent(at) < 100)
