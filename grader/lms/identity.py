"""Who a student is: the owner of a part of a download, or of a row in a platform's sheet."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grader.errors import UserError
from grader.gradebook import Alias, Allowance, Gradebook, Student
from grader.gradebook.sheets import without_zeros
from grader.gradebook.teams import team_id
from grader.lms import BY_ALIAS, FOLDERS, Delivery, Platform, StudentRow
from grader.text import Text, _, advice, listed

_WORD = re.compile(r"[a-z0-9]+")
_WORDS_IN_AN_ID = 4
_NUMBER_BY_A_NAME = re.compile(r"(?<=[a-z]{3})[0-9]{6,}|(?<![a-z0-9])[0-9]{6,}(?=[a-z]{2})")


@dataclass(frozen=True, slots=True)
class Claim:
    """`student` is the id under which the work is filed, and may be that of a `team`."""

    delivery: Delivery
    student: str
    is_new: bool = False
    team: str | None = None


class Directory:
    """Goes by a platform's id, a student id or an address.

    Never by a person's name: a namesake may be in the class, and not on the roster.
    """

    def __init__(self, book: Gradebook, assignment_id: str = "") -> None:
        self._book, self._assignment_id = book, assignment_id
        self._by_id = {student.id: student for student in book.roster.students()}
        self._by_folded_id: dict[str, list[str]] = defaultdict(list)
        self._by_email: dict[str, list[str]] = defaultdict(list)
        for student in self._by_id.values():
            self._by_email[(student.email or student.id).casefold()].append(student.id)
            if not student.is_stranger:
                self._by_folded_id[folded(student.id)].append(student.id)

    def ids_in(self, name: str) -> list[str]:
        """The roster's ids that stand in a name such as `2027001_林小舟` or `hw1 s001`."""
        text = folded(name)
        words = list(_WORD.finditer(text))
        spans = [
            text[first.start() : last.end()]
            for at, first in enumerate(words)
            for last in words[at : at + _WORDS_IN_AN_ID]
        ]
        # A plain word could be anybody's name, and a short number a count.
        likely = [
            span
            for span in (*spans, *_NUMBER_BY_A_NAME.findall(text))
            if re.search("[0-9]", span) and len(span) > (2 if span.isdigit() else 1)
        ]
        return sorted({id for span in likely for id in self._by_folded_id.get(span, [])})

    def claim(self, delivery: Delivery) -> Claim:
        """Whose work this is. Someone who cannot be told is new."""
        alias = delivery.alias
        platform = BY_ALIAS[alias.platform]
        owner = self._book.roster.owner(alias)
        known = self._by_id[owner] if owner and not self._by_id[owner].is_stranger else None
        team = platform.team_of(delivery.original_names, self._teams, known.name if known else "")
        if team is not None and not (known and self._is_theirs(delivery, known, team)):
            id = team_id(self._assignment_id, team)
            return Claim(delivery, id, id not in self._by_id, team)
        if owner:
            return Claim(delivery, owner)
        if platform.has_own_ids:
            return Claim(delivery, newcomer_id(alias), is_new=True)
        if student_id := self._named(delivery, platform):
            if platform.has_accounts and self._has_account(student_id, platform):
                return Claim(delivery, f"{alias.platform}-{alias.value}", is_new=True)
            return Claim(delivery, student_id)
        return Claim(delivery, alias.value, is_new=True)

    def identify(self, person: StudentRow) -> Student | Text:
        """The student whose row this is, or why there is none."""
        ids = [id for id in (person.number, person.login) if id in self._by_id]
        by_email = self._by_email.get(person.email.casefold(), [])
        owner = self._book.roster.owner(person.alias)
        named = dict.fromkeys(filter(None, [owner, *(ids[:1] or by_email)]))
        found = [self._by_id[id] for id in named]
        working = [student for student in found if student.id in self._authors]
        enrolled = [student for student in found if not student.is_stranger]
        # A platform id that nobody has joined to the roster yet is the same person, if only one
        # of the two has work.
        if len(working) > 1 or len(enrolled) > 1:
            return _("could be any of {ids}", ids=listed(named))
        if working and enrolled and working != enrolled and self._has_exception(enrolled[0]):
            return _(
                "staff made an exception for `{id}`, whose work is filed under `{other}`; {advice}",
                advice=advice(
                    _("use `grade roster --join`"), page=_("give it to them on the page of that id")
                ),
                id=enrolled[0].id,
                other=working[0].id,
            )
        if found:
            return (working or enrolled or found)[0]
        for id in filter(None, (person.number, person.login)):
            if full := self._by_stripped_id.get(id):
                return _("`{id}` may be `{full}` without its leading zeros", id=id, full=full)
        return _("not in the gradebook")

    def roster_id(self, person: StudentRow) -> str:
        """The id under which to enrol them: the one they have, or else the sheet's best."""
        owner = self._book.roster.owner(person.alias)
        candidates = [
            person.number,
            owner,
            *self._by_email.get(person.email.casefold(), []),
            person.login,
        ]
        known = (id for id in candidates if id in self._by_id and not self._by_id[id].is_stranger)
        own = "" if person.alias.assignment else person.alias.value
        return next(known, None) or person.number or person.login or person.email or own

    @cached_property
    def _teams(self) -> set[str]:
        return self._book.teams.keys(self._assignment_id)

    @cached_property
    def _authors(self) -> set[str]:
        return self._book.attempts.authors(self._assignment_id)

    @cached_property
    def _by_stripped_id(self) -> dict[str, str]:
        return {without_zeros(id): id for id in self._by_id}

    def _named(self, delivery: Delivery, platform: Platform) -> str | None:
        name = delivery.alias.value
        if name in self._by_id:
            return name
        if len(alike := self._by_folded_id.get(folded(name), [])) == 1:
            return alike[0]
        if platform is not FOLDERS:
            return None
        for other in BY_ALIAS.values():
            if not other.has_own_ids and (owner := self._book.roster.owner(other.alias(name))):
                return owner
        found = self._by_email.get(name.casefold()) or self.ids_in(name)
        return found[0] if len(found) == 1 else None

    def _is_theirs(self, delivery: Delivery, student: Student, team: str) -> bool:
        """Staff joined this folder to them, or their name has been corrected since it came."""
        if team_id(self._assignment_id, team) in self._book.roster.earlier_ids(student.id):
            return True
        before = self._book.attempts.handed_in_by(self._assignment_id, student.id)
        return team not in self._teams and any(
            each.original_names == delivery.original_names for each in before
        )

    def _has_account(self, student_id: str, platform: Platform) -> bool:
        aliases = self._book.roster.aliases(student_id)
        return any(alias.platform == platform.alias_name for alias in aliases)

    def _has_exception(self, student: Student) -> bool:
        place = self._assignment_id, student.id
        is_overridden = self._book.grade(*place).override is not None
        return is_overridden or self._book.rules.allowance(*place) != Allowance()


def settle(
    deliveries: Sequence[Delivery], book: Gradebook | None, assignment_id: str = ""
) -> list[Claim]:
    """Changes nothing. Raises UserError if two parts would be one student's."""
    if book:
        claims = list(map(Directory(book, assignment_id).claim, deliveries))
    else:
        claims = [Claim(each, newcomer_id(each.alias), is_new=True) for each in deliveries]
    by_student = defaultdict(list)
    for claim in claims:
        by_student[folded(claim.student)].append(claim)
    collisions = [
        _(
            "\n  `{id}`: {names}",
            id=group[0].student,
            names=listed(f"`{claim.delivery.label}`" for claim in group),
        )
        for group in by_student.values()
        if _collide(group)
    ]
    if collisions:
        message = _(
            "Nothing was graded, because more than one submission has the same id. "
            "Remove or rename all but one of each.{collisions}",
            collisions="".join(map(str, collisions)),
        )
        raise UserError(message)
    return claims


def newcomer_id(alias: Alias) -> str:
    if not BY_ALIAS[alias.platform].has_own_ids:
        return alias.value
    return "-".join(filter(None, (alias.platform, alias.assignment, alias.value)))


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _collide(group: list[Claim]) -> bool:
    """Ids that differ only in letter case are two students only if the gradebook says so."""
    distinct = len({claim.student for claim in group}) == len(group)
    return len(group) > 1 and not (distinct and not any(claim.is_new for claim in group))
