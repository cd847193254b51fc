"""The append-only record of who changed what, and why."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict

from grader.gradebook.database import Database, now, pack, stamp
from grader.gradebook.records import AuditEntry

_PAGE = 500


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        action: str,
        what: str,
        *,
        who: str,
        why: str = "",
        assignment: str = "",
        student: str = "",
    ) -> None:
        """Call this inside the transaction that makes the change."""
        self._db.execute(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            *(stamp(now()), who, action, assignment, student, what, why),
        )

    def entries(self, *, assignment: str = "", student: str = "") -> Iterator[AuditEntry]:
        """Oldest first. A student's entries include those made under an earlier id."""
        last = 0
        while rows := self._db.rows(
            """SELECT * FROM audit WHERE id > ? AND ? IN ('', assignment) AND (? IN ('', student)
                   OR student IN (SELECT what FROM audit WHERE student = ? AND action = 'join'))
               ORDER BY id LIMIT ?""",
            *(last, assignment, student, student, _PAGE),
        ):
            for last, at, *rest in rows:
                yield AuditEntry(last, datetime.fromisoformat(at), *rest)


def differences(before: Struct, after: Struct) -> str:
    """The fields that changed, as `name: old -> new`."""
    old, new = asdict(before), asdict(after)
    return "; ".join(
        f"{name}: {pack(old[name]).decode()} -> {pack(new[name]).decode()}"
        for name in new
        if old[name] != new[name]
    )
