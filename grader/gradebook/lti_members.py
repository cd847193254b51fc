"""Who an LMS says is in the connected courses."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.gradebook.database import Database, now, pack, stamp, unpack

LmsRole = Literal["", "student", "marker", "instructor"]
_RANKS: tuple[LmsRole, ...] = ("", "student", "marker", "instructor")


class LmsAccount(Struct, frozen=True):
    """The name, address and number may be blank, or typed by the account's holder."""

    issuer: str
    subject: str
    role: LmsRole  # blank: not in the course
    name: str = ""
    email: str = ""
    number: str = ""  # the school's id for them
    # Both are None until the LMS has told.
    sections: tuple[str, ...] | None = None  # a student's, or those that a marker is limited to
    groups: tuple[str, ...] | None = None  # by id

    @property
    def label(self) -> str:
        return self.name or self.email or self.number or self.subject

    @property
    def details(self) -> str:
        return " ".join(filter(None, [self.name, self.email, self.number])) or self.subject


class Members:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[LmsAccount]:
        """Each account once, with its highest role in any of the courses."""
        return self._merged("role != ''")

    def find(self, issuer: str, subject: str) -> LmsAccount | None:
        return next(iter(self._merged("(issuer, subject) = (?, ?)", issuer, subject)), None)

    def of(self, course_id: int, seen_before: datetime | None = None) -> list[LmsAccount]:
        condition = "course = ?1 AND role != '' AND (?2 IS NULL OR seen_at < ?2)"
        return self._merged(condition, course_id, seen_before and stamp(seen_before))

    def role_in(self, course_id: int, subject: str) -> LmsRole:
        found = self._merged("(course, subject) = (?, ?)", course_id, subject)
        return found[0].role if found else ""

    def waiting(self) -> list[LmsAccount]:
        """Those who are nobody in this class yet."""
        linked = "SELECT issuer, subject FROM identities"
        return self._merged(f"role != '' AND (issuer, subject) NOT IN ({linked})")

    def save(self, course_id: int, account: LmsAccount) -> None:
        """A launch and a list of members may each leave out what the other tells."""
        kept = ", ".join(
            f"{name} = coalesce(nullif(excluded.{name}, ''), {name})"
            for name in ("name", "email", "number", "sections", "group_ids")
        )
        self._db.execute(
            f"""INSERT INTO lti_members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT (course, subject)
                DO UPDATE SET role = excluded.role, seen_at = excluded.seen_at, {kept}""",
            *(course_id, account.subject, account.role),
            *(account.name, account.email, account.number, stamp(now())),
            *(None if each is None else pack(each) for each in (account.sections, account.groups)),
        )

    def students_in(self, course_id: int, only: str = "") -> dict[str, str]:
        """What the course calls each student on the roster who is a student in it."""
        condition = "student = ?2" if only else "?2 = ''"
        rows = self._db.rows(
            f"""SELECT student, subject FROM identities JOIN students ON students.id = student
                JOIN lti_courses USING (issuer) JOIN lti_members USING (subject)
                WHERE lti_courses.id = ?1 AND course = ?1 AND role = 'student' AND on_roster
                AND {condition}""",
            *(course_id, only),
        )
        return dict(rows)

    def _merged(self, condition: str, *values: object) -> list[LmsAccount]:
        rows = self._db.rows(
            f"""SELECT issuer, subject, role, name, email, number, sections, group_ids
                FROM lti_members JOIN lti_courses ON id = course WHERE {condition}
                ORDER BY name, subject, course""",
            *values,
        )
        by_account = defaultdict(list)
        for *fields, sections, groups in rows:
            fields += (each and unpack(each, tuple[str, ...]) for each in (sections, groups))
            by_account[fields[0], fields[1]].append(LmsAccount(*fields))
        return list(map(_as_one, by_account.values()))


def _as_one(in_courses: list[LmsAccount]) -> LmsAccount:
    highest = max(reversed(in_courses), key=lambda each: _RANKS.index(each.role))
    told = [e.sections for e in in_courses if e.role == highest.role and e.sections is not None]
    if len(told) < 2:
        return replace(highest, sections=told[0] if told else None)
    is_unlimited = highest.role == "marker" and not all(told)
    return replace(highest, sections=() if is_unlimited else tuple(sorted(set().union(*told))))


class EarlierLink(Struct, frozen=True):
    """With neither a student nor a member of staff, the account was linked to nobody."""

    role: LmsRole
    student: str | None = None
    staff: str | None = None


class EarlierLinks:
    """Who an account was here in a role that it has left, for when it has such a role again."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, account: LmsAccount, link: EarlierLink) -> None:
        self._db.execute(
            "REPLACE INTO lti_earlier_links VALUES (?, ?, ?, ?, ?)",
            *(account.issuer, account.subject, link.role, link.student, link.staff),
        )

    def take(self, account: LmsAccount) -> EarlierLink | None:
        """That as a student or that as staff, whichever the account is now."""
        where = "lti_earlier_links WHERE (issuer, subject, role = 'student') = (?, ?, ?)"
        values = account.issuer, account.subject, account.role == "student"
        rows = self._db.rows(f"SELECT role, student, staff FROM {where}", *values)
        self._db.execute(f"DELETE FROM {where}", *values)
        return EarlierLink(*rows[0]) if rows else None
