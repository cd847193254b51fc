"""What a platform told us beside the work: when it came, and names that are nobody's."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime

from grader.gradebook.attempts import Attempts
from grader.gradebook.database import Database
from grader.gradebook.records import Attempt
from grader.gradebook.rules import Rules
from grader.gradebook.times import time_zone


class HandIns:
    """A platform's times have no zone. They are stored so, and read in the assignment's zone."""

    def __init__(self, db: Database, attempts: Attempts, rules: Rules) -> None:
        self._db, self._attempts, self._rules = db, attempts, rules

    def set_clock(self, attempt_id: int, clock: datetime) -> None:
        """A time that staff have set has a zone, and stands."""
        with self._db.transaction():
            self._db.execute(
                """UPDATE attempts SET submitted_at = ?
                   WHERE id = ? AND coalesce(submitted_at, '') NOT LIKE '%+00:00'""",
                *(clock.isoformat(), attempt_id),
            )

    def expect(self, assignment_id: str, owner: str, clock: datetime | None, late: bool) -> None:
        """What a sheet says of someone's last hand-in. It waits until `settle` finds the work."""
        values = assignment_id, owner, clock and clock.isoformat(), late
        with self._db.transaction():
            self._db.execute("REPLACE INTO awaited_work VALUES (?, ?, ?, ?)", *values)

    def is_awaited(self, assignment_id: str, owner: str) -> bool:
        """Whether a sheet showed newer work than any download has held."""
        query = "SELECT 1 FROM awaited_work WHERE assignment = ? AND owner = ? AND clock NOT NULL"
        return bool(self._db.value(query, assignment_id, owner))

    def of(self, assignment_id: str, owner: str) -> list[Attempt]:
        """Those that a sheet's row is about, even if they have become a team's."""
        place = assignment_id, owner
        return self._attempts.handed_in_by(*place) or self._attempts.history(*place)

    def settle(self, assignment_id: str, owner: str, source: str) -> bool:
        """Date the last attempt from `source` as a sheet said. Says whether that changed it."""
        where, place = (
            "FROM awaited_work WHERE assignment = ? AND owner = ?",
            (assignment_id, owner),
        )
        with self._db.transaction():
            said = self._db.rows(f"SELECT clock, late {where}", *place)
            history = self.of(*place) if said else []
            attempts = sorted((a for a in history if a.source == source), key=lambda a: a.id)
            if not attempts:
                return False
            last, (text, late) = attempts[-1], said[0]
            dates = [attempt.submitted_at for attempt in attempts if attempt.submitted_at]
            clock = datetime.fromisoformat(text) if text else None
            zone = time_zone(self._rules.settings(assignment_id).zone)
            if clock is None:
                query = "UPDATE attempts SET marked_late = ? WHERE id = ?"
                self._db.execute(query, late, last.id)
            elif not dates or (moment := clock.replace(tzinfo=zone)) > max(dates):
                if last.submitted_at and moment > last.recorded_at:
                    return False  # it is about work that is yet to be downloaded
                self.set_clock(last.id, clock)
            self._db.execute(f"DELETE {where}", *place)
            return self._attempts.find(last.id) != last

    def left_out(self, assignment_id: str) -> list[str]:
        """The names in its downloads that were taken as nobody's work."""
        query = "SELECT name FROM left_out WHERE assignment = ?"
        return [name for (name,) in self._db.rows(query, assignment_id)]

    def leave_out(self, assignment_id: str, names: Iterable[str]) -> None:
        if new := set(names) - set(self.left_out(assignment_id)):
            with self._db.transaction():
                for name in new:
                    self._db.execute(
                        "INSERT OR IGNORE INTO left_out VALUES (?, ?)", assignment_id, name
                    )
