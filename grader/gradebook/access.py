"""Who may use the server. Tokens and browser sessions are stored only as hashes."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct

from grader.errors import UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.database import now, pack, stamp
from grader.gradebook.records import Student
from grader.text import _

Role = Literal["student", "staff"]

SESSION_LENGTH = timedelta(days=14)
MAX_STAFF_NAME = 60

_HOLDER = """SELECT student, staff FROM tokens LEFT JOIN students ON students.id = student
             WHERE (staff IS NOT NULL OR on_roster) AND hash = """


class Person(Struct, frozen=True):
    role: Role
    name: str  # a student's id, or the name of a member of staff in the audit record


class Access:
    """Each person has one token. A new one ends the old one, and the sessions begun with it."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._db = book.db

    def issue(self, person: Person, *, who: str, request: str = "") -> str:
        token = self._token(person, request or secrets.token_hex())
        with self._db.transaction():
            self._require_eligible(person)
            self.end(person)
            self._db.execute(
                f"INSERT INTO tokens (hash, {person.role}, issued_at) VALUES (?, ?, ?)",
                *(_digest(token), person.name, stamp(now())),
            )
            if person.role == "student":
                self._db.execute("DELETE FROM revocations WHERE student = ?", person.name)
            self._record("issued", person, who)
        return token

    def is_repeat(self, request: str) -> bool:
        """Whether this request came before. From here on, it has."""
        query = "INSERT OR IGNORE INTO token_requests VALUES (?)"
        return bool(request) and not self._db.execute(query, _digest(request)).rowcount

    def issued_by(self, request: str, person: Person) -> str | None:
        """The token that this request gave the person, if it still works."""
        token = self._token(person, request)
        return token if self.by_token(token) else None

    def end(self, person: Person) -> bool:
        """End the person's token and sessions. False if they had none."""
        query = f"DELETE FROM tokens WHERE {person.role} = ?"
        return bool(self._db.execute(query, person.name).rowcount)

    def revoke(self, person: Person, *, who: str) -> bool:
        """As `end`, and a student then gets a token only when staff name them."""
        with self._db.transaction():
            if had_one := self.end(person):
                if person.role == "student":
                    self._db.execute("REPLACE INTO revocations VALUES (?)", person.name)
                self._record("revoked", person, who)
        return had_one

    def revoked(self) -> list[str]:
        """The students on the roster whose token was revoked, and not issued again."""
        query = """SELECT id FROM revocations JOIN students ON id = student WHERE on_roster
                   AND NOT EXISTS (SELECT 1 FROM tokens WHERE tokens.student = id) ORDER BY 1"""
        return [id for (id,) in self._db.rows(query)]

    def waiting(self) -> list[Student]:
        """The students on the roster who have no token, unless theirs was revoked."""
        settled = {*self.holders("student"), *self.revoked()}
        students = self._book.roster.students()
        return [each for each in students if each.on_roster and each.id not in settled]

    def holders(self, role: Role) -> dict[str, datetime]:
        """When each one's token was issued, by name."""
        query = f"SELECT {role}, issued_at FROM tokens WHERE {role} IS NOT NULL ORDER BY 1"
        return {name: datetime.fromisoformat(at) for name, at in self._db.rows(query)}

    def by_token(self, token: str) -> Person | None:
        return self._person("?", _digest(token))

    def by_session(self, session: str) -> Person | None:
        token = "(SELECT token FROM sessions WHERE hash = ? AND expires_at > ?)"
        return self._person(token, _digest(session), stamp(now()))

    def begin_session(self, token: str, session: str = "") -> str:
        """`session` is one to carry over from the person's last token."""
        session = session or secrets.token_hex(20)
        with self._db.transaction():
            query = "DELETE FROM sessions WHERE token = ? AND expires_at <= ?"
            self._db.execute(query, _digest(token), stamp(now()))
            self._db.execute(
                "INSERT INTO sessions SELECT ?, hash, ? FROM tokens WHERE hash = ?",
                *(_digest(session), stamp(now() + SESSION_LENGTH), _digest(token)),
            )
        return session

    def end_session(self, session: str) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM sessions WHERE hash = ?", _digest(session))

    def _person(self, token_hash: str, *values: object) -> Person | None:
        for student, staff in self._db.rows(_HOLDER + token_hash, *values):
            return Person("student", student) if staff is None else Person("staff", staff)
        return None

    def _token(self, person: Person, request: str) -> str:
        """Whoever repeats a secret request can be shown its tokens again, though none is stored."""
        message = pack(["token", request, person.role, person.name])
        return f"grade_{hmac.new(self._book.key, message, 'sha256').hexdigest()[:40]}"

    def _require_eligible(self, person: Person) -> None:
        name = person.name
        if person.role == "student":
            if not self._book.roster.get(name).on_roster:
                raise UserError(_("`{id}` is not on the roster, so cannot have a token.", id=name))
        elif not (name.strip() and name.isprintable() and len(name) <= MAX_STAFF_NAME):
            raise UserError(_("A name is one line of 1 to {most} characters.", most=MAX_STAFF_NAME))

    def _record(self, change: str, person: Person, who: str) -> None:
        student = person.name if person.role == "student" else ""
        what = f"{change}: {person.role} {person.name}"
        self._book.audit.add("token", what, student=student, who=who)


def _digest(secret: str) -> str:
    """These secrets are random, and too long to guess, so a fast hash is enough."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()
