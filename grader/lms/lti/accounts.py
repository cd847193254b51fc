"""What an account of an LMS is in this class: its role and sections, and who it may be."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec

from grader.gradebook import Student
from grader.gradebook.lti_members import LmsAccount, LmsRole
from grader.gradebook.sheets import without_zeros

_IN_COURSE = "http://purl.imsglobal.org/vocab/lis/v2/membership"

VARIABLES = {
    "sections": "$com.instructure.User.sectionNames",
    "section_limit": "$Canvas.course.sectionRestricted",
    "canvas_groups": "$Canvas.group.contextIds",
    "moodle_groups": "$Moodle.Person.userGroupIds",
}
"""Custom parameters, which the LMS fills in for each person."""

_Clue = tuple[str, str]


def role_of(roles: Iterable[str]) -> LmsRole:
    """Only roles in the course count: Canvas also sends those that a person has anywhere.

    Canvas calls an assistant an instructor too. Open edX calls a student who moderates its forum
    an assistant, but no instructor.
    """
    held = {role.removeprefix(_IN_COURSE).lstrip("#") for role in roles}
    assists = any(role.startswith("/Instructor#TeachingAssistant") for role in held)
    if held & {"Instructor", "Administrator"}:
        return "marker" if assists else "instructor"
    if "Learner" in held:
        return "student"
    return "marker" if assists else ""


def account_of(
    issuer: str, subject: str, roles: list[str], custom: object, *details: str | None
) -> LmsAccount:
    """`custom` has the values of `VARIABLES`. `details` are the name, address and number."""
    role, given = role_of(roles), custom if isinstance(custom, dict) else {}
    values = {name: _told(given.get(name)) for name in VARIABLES}
    sections = _section_names(values["sections"])
    if role != "student" and sections is not None:
        is_limited = role == "marker" and (values["section_limit"] or "").lower() == "true"
        sections = sections if is_limited else ()
    ids = [each for each in (values["canvas_groups"], values["moodle_groups"]) if each is not None]
    groups = tuple(sorted(ids[0].replace(",", " ").split())) if ids else None
    name, email, number = (_told(each) or "" for each in details)
    return LmsAccount(issuer, subject, role, name, email, number, sections, groups)


def _told(value: object) -> str | None:
    """An LMS sends a variable's own name, such as `$Person.sourcedId`, when it has no value."""
    return None if value is None or str(value).startswith("$") else " ".join(str(value).split())


def _section_names(value: str | None) -> tuple[str, ...] | None:
    try:
        names = msgspec.json.decode(value or "", type=list[str])
    except msgspec.DecodeError:
        return None
    return tuple(sorted({name.replace(";", ",").strip() for name in names} - {""})) or None


def new_id(account: LmsAccount) -> str:
    digest = hashlib.sha256(f"{account.issuer} {account.subject}".encode()).hexdigest()
    return account.number or account.email or f"lms-{digest[:10]}"


class Matcher:
    """Compares the accounts of one LMS with the roster.

    People can edit their own name, address or number in some LMSs, so one of these proves nothing.
    """

    def __init__(
        self, students: Iterable[Student], linked: set[str], accounts: Iterable[LmsAccount]
    ) -> None:
        self._linked = linked
        self._by_clue: dict[_Clue, list[Student]] = defaultdict(list)
        self._unlinked_have: set[frozenset[str]] = set()
        for student in students:
            clues = _clues(student.id, student.email, student.name)
            if "@" in student.id:
                clues = _clues("", student.email or student.id, student.name)
            for clue in clues.items():
                self._by_clue[clue].append(student)
            if student.id not in linked and not student.is_stranger:
                self._unlinked_have.add(frozenset(clues))
        self._claims = Counter(clue for each in accounts for clue in _unique(each))

    def certain(self, account: LmsAccount) -> Student | None:
        """Whose id and address are both the account's, and nobody else's."""
        clues = _unique(account)
        student = self.likely(account)
        agree = len(clues) == 2 and all(self._by_clue.get(clue) == [student] for clue in clues)
        return student if agree else None

    def likely(self, account: LmsAccount) -> Student | None:
        """The one student whom its id or address points to, for staff to confirm."""
        found = {each for clue in _unique(account) for each in self._by_clue.get(clue, [])}
        if len(found) != 1 or self._has_rival(account):
            return None
        student = found.pop()
        return student if student.on_roster and student.id not in self._linked else None

    def is_newcomer(self, account: LmsAccount) -> bool:
        """Whether it can be none of the people whom the gradebook knows."""
        unique = dict(_unique(account))
        namesakes = self._by_clue.get(("name", _plain_name(account.name)), [])
        return not (
            self._has_rival(account)
            or any(clue in self._by_clue for clue in unique.items())
            or any(each.id not in self._linked for each in namesakes)
            or any(kinds.isdisjoint(unique) for kinds in self._unlinked_have)
        )

    def _has_rival(self, account: LmsAccount) -> bool:
        return any(self._claims[clue] > 1 for clue in _unique(account))


def _unique(account: LmsAccount) -> list[_Clue]:
    """Those clues that no two people share."""
    return list(_clues(account.number, account.email, "").items())


def _clues(number: str, email: str, name: str) -> dict[str, str]:
    clues = {"id": without_zeros(number), "email": email, "name": _plain_name(name)}
    return {kind: value.casefold() for kind, value in clues.items() if value}


def _plain_name(name: str) -> str:
    return " ".join(sorted(name.casefold().replace(",", " ").split()))
