"""The LMSs that this class trusts, and its courses in them."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Callable
from datetime import datetime, timedelta

from msgspec import Struct, convert
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.database import Database, now, pack, stamp, unpack
from grader.text import Text, _

INVITATION_LENGTH = timedelta(days=7)


class Registration(Struct, frozen=True):
    """The issuer alone does not tell LMSs apart: every hosted Canvas has the same."""

    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    deployments: tuple[str, ...] = ()  # with none, any


class LmsCourse(Struct, frozen=True):
    """A course from which an instructor has launched. Only one that `is_connected` lets in."""

    id: int
    issuer: str
    context: str
    client_id: str
    product: str  # such as `canvas` or `moodle`
    title: str
    opened_by: str
    members_url: str
    columns_url: str
    is_connected: bool
    synced_at: datetime | None
    next_sync: datetime | None
    trouble: Text | None

    @property
    def label(self) -> str:
        return self.title or self.context


class Registrations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Registration]:
        rows = self._db.rows("SELECT content FROM lti_registrations ORDER BY issuer, client_id")
        return [unpack(content, Registration) for (content,) in rows]

    def find(self, issuer: str, client_id: str) -> Registration:
        """An LMS need not name the client when it has only one."""
        found = [
            each
            for each in self.all()
            if each.issuer == issuer and client_id in ("", each.client_id)
        ]
        if len(found) != 1:
            message = _(
                "This class has no registration for `{issuer}` with the client id `{client}`.",
                issuer=issuer,
                client=client_id,
            )
            raise UserError(message)
        return found[0]

    def save(self, new: Registration) -> None:
        self._db.execute(
            """INSERT INTO lti_registrations VALUES (?, ?, ?)
               ON CONFLICT (issuer, client_id) DO UPDATE SET content = excluded.content""",
            *(new.issuer, new.client_id, pack(new)),
        )

    def remove(self, old: Registration) -> None:
        query = "DELETE FROM lti_registrations WHERE (issuer, client_id) = (?, ?)"
        self._db.execute(query, old.issuer, old.client_id)

    def private_key(self, make: Callable[[], bytes]) -> bytes:
        """What this server signs with. It is made once."""
        query = "SELECT value FROM secrets WHERE name = 'lti'"
        if self._db.value(query) is None:
            key = make()
            with self._db.transaction():
                self._db.execute("INSERT OR IGNORE INTO secrets VALUES ('lti', ?)", key)
        return bytes(self._db.value(query))


class Tickets:
    """Secrets that work for a while, each for one `kind` of thing. Only hashes are stored."""

    def __init__(self, db: Database, kind: str) -> None:
        self._db, self._kind = db, kind

    def issue(self, length: timedelta, *meaning: str) -> str:
        secret = secrets.token_hex(16)
        self.add(secret, length, *meaning)
        return secret

    def add(self, secret: str, length: timedelta, *meaning: str) -> bool:
        """False if it is there already."""
        self._db.execute("DELETE FROM lti_tickets WHERE expires_at <= ?", stamp(now()))
        query = "INSERT OR IGNORE INTO lti_tickets VALUES (?, ?, ?)"
        values = self._digest(secret), stamp(now() + length), pack(meaning)
        return bool(self._db.execute(query, *values).rowcount)

    def meaning(self, secret: str) -> list[str] | None:
        query = "SELECT meaning FROM lti_tickets WHERE hash = ? AND expires_at > ?"
        found = self._db.value(query, self._digest(secret), stamp(now()))
        return None if found is None else unpack(found, list[str])

    def spend(self, secret: str) -> None:
        self._db.execute("DELETE FROM lti_tickets WHERE hash = ?", self._digest(secret))

    def _digest(self, secret: str) -> str:
        return hashlib.sha256(f"{self._kind} {secret}".encode(errors="replace")).hexdigest()


class LmsCourses:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[LmsCourse]:
        return self._select("ORDER BY id")

    def connected(self) -> list[LmsCourse]:
        return self._select("WHERE is_connected ORDER BY id")

    def find(self, issuer: str, context: str) -> LmsCourse | None:
        return next(iter(self._select("WHERE (issuer, context) = (?, ?)", issuer, context)), None)

    def get(self, course_id: int) -> LmsCourse:
        for course in self.all():
            if course.id == course_id:
                return course
        raise UserError(_("No course of an LMS has the number {number}.", number=course_id))

    def add(self, issuer: str, context: str, client_id: str, opened_by: str) -> LmsCourse:
        query = """INSERT INTO lti_courses (issuer, context, client_id, opened_by)
                   VALUES (?, ?, ?, ?)"""
        return self.get(
            self._db.execute(query, issuer, context, client_id, opened_by).lastrowid or 0
        )

    def update(self, course_id: int, **changes: str | bool | datetime | Text | None) -> None:
        """Set some fields of an `LmsCourse`."""
        for name, value in changes.items():
            stored = pack(value) if isinstance(value, Text) else value
            query = f"UPDATE lti_courses SET {name} = ? WHERE id = ?"
            self._db.execute(
                query, stamp(value) if isinstance(value, datetime) else stored, course_id
            )

    def remove(self, course_id: int) -> None:
        self._db.execute("DELETE FROM lti_courses WHERE id = ?", course_id)

    def _select(self, clause: str, *values: object) -> list[LmsCourse]:
        names = LmsCourse.__struct_fields__
        rows = self._db.rows(f"SELECT {', '.join(names)} FROM lti_courses {clause}", *values)
        return [
            replace(
                convert(dict(zip(names, [*fields, None], strict=True)), LmsCourse, strict=False),
                trouble=trouble and unpack(trouble, Text),
            )
            for *fields, trouble in rows
        ]
