"""The append-only record of who changed what, and why."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from grader.gradebook.database import Database, now, pack, stamp
from grader.gradebook.records import AuditEntry

_PAGE = 500
_FIELD = re.compile(r"(?:; )?(\w+): ")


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
        """Oldest first. A student's include those of their teams, and of an earlier id."""
        last = 0
        while page := self._select(assignment, student, "id > ? ORDER BY id LIMIT ?", last, _PAGE):
            yield from page
            last = page[-1].id

    def latest(
        self,
        count: int,
        before: int = 0,
        *,
        assignment: str = "",
        student: str = "",
        class_wide: bool = False,
    ) -> list[AuditEntry]:
        """Newest first, from `before` an entry's id if one is given."""
        clause = "(?3 = 0 OR id < ?3) AND NOT (? AND student != '') ORDER BY id DESC LIMIT ?"
        return self._select(assignment, student, clause, before, class_wide, count)

    def _select(
        self, assignment: str, student: str, clause: str, *values: object
    ) -> list[AuditEntry]:
        rows = self._db.rows(
            f"""SELECT * FROM audit WHERE ?1 IN ('', assignment) AND (?2 IN ('', student)
                OR student IN (SELECT what FROM audit WHERE student = ?2 AND action = 'join')
                OR student IN (SELECT team FROM team_members WHERE student = ?2)) AND {clause}""",
            *(assignment, student, *values),
        )
        return [AuditEntry(id, datetime.fromisoformat(at), *rest) for id, at, *rest in rows]


def differences(before: Struct, after: Struct) -> str:
    """The fields that changed, as `name: old -> new`."""
    old, new = asdict(before), asdict(after)
    return "; ".join(
        f"{name}: {pack(old[name]).decode()} -> {pack(new[name]).decode()}"
        for name in new
        if old[name] != new[name]
    )


def read_differences(what: str) -> dict[str, tuple[Any, Any]]:
    """The reverse of `differences`. Empty for any other text."""
    found, at, decode = {}, 0, json.JSONDecoder().raw_decode
    with suppress(ValueError):
        while field := _FIELD.match(what, at):
            old, at = decode(what, field.end())
            new, at = decode(what, at + len(" -> "))
            found[field[1]] = old, new
    return found
