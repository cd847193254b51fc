"""The ways in which a person signs in: a token, or an identity that an LMS vouches for.

Either begins a session. Tokens and sessions are stored only as hashes.
"""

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

Kind = Literal["student", "staff"]

SESSION_LENGTH = timedelta(days=14)

_HOLDER = """SELECT student, staff FROM {} LEFT JOIN students ON students.id = student
             WHERE (staff IS NOT NULL OR on_roster) AND {}"""


class Person(Struct, frozen=True):
    """Whoever signs in. What they may do follows from the roster, or from the staff list."""

    kind: Kind
    name: str  # a student's id, or the name of a member of staff in the audit record


class Access:
    """Each person has one token. A new one ends the old one, and the person's sessions."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._db = book.db

    def issue(self, person: Person, *, who: str, request: str = "") -> str:
        """A new name among the staff is an instructor, unless they were appointed first."""
        token = self._token(person, request or secrets.token_hex())
        with self._db.transaction():
            if person.kind == "staff" and not self._book.staff.find(person.name):
                self._book.staff.appoint(person.name, "instructor", who=who)
            self._require_eligible(person)
            self.end(person)
            self._db.execute(
                f"INSERT INTO tokens (hash, {person.kind}, issued_at) VALUES (?, ?, ?)",
                *(_digest(token), person.name, stamp(now())),
            )
            if person.kind == "student":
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
        """End the person's token and sessions. False if they had no token."""
        self.sign_out(person)
        query = f"DELETE FROM tokens WHERE {person.kind} = ?"
        return bool(self._db.execute(query, person.name).rowcount)

    def sign_out(self, person: Person) -> None:
        self._db.execute(f"DELETE FROM sessions WHERE {person.kind} = ?", person.name)

    def revoke(self, person: Person, *, who: str) -> bool:
        """As `end`, and a student then gets a token only when staff name them."""
        with self._db.transaction():
            if had_one := self.end(person):
                if person.kind == "student":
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

    def holders(self, kind: Kind) -> dict[str, datetime]:
        """When each one's token was issued, by name."""
        query = f"SELECT {kind}, issued_at FROM tokens WHERE {kind} IS NOT NULL ORDER BY 1"
        return {name: datetime.fromisoformat(at) for name, at in self._db.rows(query)}

    def link(self, person: Person, issuer: str, subject: str, *, who: str) -> None:
        """Let the person sign in as whom `issuer`, an LMS, calls `subject`."""
        with self._db.transaction():
            self._require_eligible(person)
            owner = self.owner(issuer, subject)
            if owner == person:
                return
            if owner:
                raise UserError(_("That account of the LMS belongs to `{name}`.", name=owner.name))
            query = f"INSERT INTO identities (issuer, subject, {person.kind}) VALUES (?, ?, ?)"
            self._db.execute(query, issuer, subject, person.name)
            self._record("linked", person, who)

    def unlink(self, issuer: str, subject: str, *, who: str) -> None:
        with self._db.transaction():
            if person := self.owner(issuer, subject):
                query = "DELETE FROM identities WHERE (issuer, subject) = (?, ?)"
                self._db.execute(query, issuer, subject)
                self.sign_out(person)
                self._record("unlinked", person, who)

    def owner(self, issuer: str, subject: str) -> Person | None:
        """As `by_identity`, but even if they were dropped."""
        query = "SELECT student, staff FROM identities WHERE (issuer, subject) = (?, ?)"
        return _holder(self._db.rows(query, issuer, subject))

    def accounts(self, person: Person) -> list[tuple[str, str]]:
        """The issuer and subject of each."""
        query = f"SELECT issuer, subject FROM identities WHERE {person.kind} = ?"
        return self._db.rows(query, person.name)

    def linked(self, issuer: str) -> dict[str, str]:
        """Each student's subject in that LMS."""
        query = "SELECT student, subject FROM identities WHERE issuer = ? AND student IS NOT NULL"
        return dict(self._db.rows(query, issuer))

    def by_token(self, token: str) -> Person | None:
        return self._person("tokens", "hash = ?", _digest(token))

    def by_identity(self, issuer: str, subject: str) -> Person | None:
        return self._person("identities", "issuer = ? AND subject = ?", issuer, subject)

    def by_session(self, session: str) -> Person | None:
        condition = "hash = ? AND expires_at > ?"
        return self._person("sessions", condition, _digest(session), stamp(now()))

    def begin_session(self, proof: str | tuple[str, str], session: str = "") -> str:
        """`proof` is a token, or an issuer and a subject that have been verified.

        `session` is one to carry over from the person's last token.
        """
        session = session or secrets.token_hex(20)
        with self._db.transaction():
            self._db.execute("DELETE FROM sessions WHERE expires_at <= ?", stamp(now()))
            # Looked up here, so that a proof that has just been revoked begins nothing.
            person = self.by_token(proof) if isinstance(proof, str) else self.by_identity(*proof)
            if person:
                self._db.execute(
                    f"INSERT INTO sessions (hash, {person.kind}, expires_at) VALUES (?, ?, ?)",
                    *(_digest(session), person.name, stamp(now() + SESSION_LENGTH)),
                )
        return session

    def end_session(self, session: str) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM sessions WHERE hash = ?", _digest(session))

    def _person(self, table: str, condition: str, *values: object) -> Person | None:
        return _holder(self._db.rows(_HOLDER.format(table, condition), *values))

    def _token(self, person: Person, request: str) -> str:
        """Whoever repeats a secret request can be shown its tokens again, though none is stored."""
        message = pack(["token", request, person.kind, person.name])
        return f"grade_{hmac.new(self._book.key, message, 'sha256').hexdigest()[:40]}"

    def _require_eligible(self, person: Person) -> None:
        name = person.name
        if person.kind == "staff":
            self._book.staff.get(name)
        elif not self._book.roster.get(name).on_roster:
            raise UserError(_("`{id}` is not on the roster, so cannot have a token.", id=name))

    def _record(self, change: str, person: Person, who: str) -> None:
        student = person.name if person.kind == "student" else ""
        what = f"{change}: {person.kind} {person.name}"
        self._book.audit.add("token", what, student=student, who=who)


def _holder(rows: list[tuple[str, str | None]]) -> Person | None:
    for student, staff in rows:
        return Person("student", student) if staff is None else Person("staff", staff)
    return None


def _digest(secret: str) -> str:
    """These secrets are random, and too long to guess, so a fast hash is enough."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()
