"""Which student each part of a download belongs to. All of it is settled before any grading."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from grader.batch.layouts import Delivery
from grader.errors import UserError
from grader.gradebook import Alias, Gradebook, Student
from grader.text import _, listed

_NUMBERED = ("canvas", "moodle")
"""Platforms whose ids are their own, and never a student's number."""


@dataclass(frozen=True, slots=True)
class Claim:
    delivery: Delivery
    student: str
    how: Literal["alias", "id", "name", "new"]


def settle(deliveries: Sequence[Delivery], book: Gradebook | None) -> list[Claim]:
    """Changes nothing. Raises UserError if two parts would be one student's."""
    directory = _Directory(book, deliveries)
    claims = [directory.claim(delivery) for delivery in deliveries]
    by_student = defaultdict(list)
    for claim in claims:
        by_student[_folded(claim.student)].append(claim)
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


def enter(claims: Sequence[Claim], book: Gradebook, who: str) -> None:
    """Record who is new, and the aliases that were matched, all or none."""
    with book.transaction():
        for claim in claims:
            delivery = claim.delivery
            if claim.how == "new":
                book.roster.admit(claim.student, delivery.alias, name=delivery.name)
            elif claim.how == "name":
                why = f"{delivery.label}: the only student on the roster with this name"
                book.roster.add_alias(claim.student, delivery.alias, who=who, why=why)


def _collide(group: list[Claim]) -> bool:
    """Ids that differ only in letter case are two students only if the gradebook says so."""
    distinct = len({claim.student for claim in group}) == len(group)
    return len(group) > 1 and not (distinct and all(claim.how != "new" for claim in group))


class _Directory:
    def __init__(self, book: Gradebook | None, deliveries: Sequence[Delivery]) -> None:
        self._book = book
        students = book.roster.students() if book else []
        self._ids = {student.id for student in students}
        self._by_folded_id: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for student in students:
            if student.on_roster:
                self._by_folded_id[_folded(student.id)].append(student.id)
                for spelling in _spellings(student):
                    self._by_name[spelling].append(student.id)
        self._namesakes = Counter(_squashed(delivery.name) for delivery in deliveries)

    def claim(self, delivery: Delivery) -> Claim:
        alias = delivery.alias
        if self._book and (owner := self._book.roster.owner(alias)):
            return Claim(delivery, owner, "alias")
        if alias.platform in _NUMBERED:
            if named := self._named(delivery):
                return Claim(delivery, named, "name")
            parts = (alias.platform, alias.assignment, alias.value)
            return Claim(delivery, "-".join(filter(None, parts)), "new")
        alike = self._by_folded_id.get(_folded(alias.value), [])
        if alias.value in self._ids or len(alike) == 1:
            student_id = alias.value if alias.value in self._ids else alike[0]
            if alias.platform == "github" and self._has_another(student_id, alias):
                return Claim(delivery, f"github-{alias.value}", "new")
            return Claim(delivery, student_id, "id")
        if self._book and alias.platform == "folder":
            for platform in ("github", "chaoxing"):
                if owner := self._book.roster.owner(Alias(platform, alias.value)):
                    return Claim(delivery, owner, "id")
        return Claim(delivery, alias.value, "new")

    def _named(self, delivery: Delivery) -> str | None:
        """A name counts only if one student on the roster has it, and one in the download."""
        name = _squashed(delivery.name)
        found = self._by_name.get((delivery.alias.platform, name), [])
        if name and len(found) == self._namesakes[name] == 1:
            return None if self._has_another(found[0], delivery.alias) else found[0]
        return None

    def _has_another(self, student_id: str, alias: Alias) -> bool:
        aliases = self._book.roster.aliases(student_id) if self._book else []
        return any(
            (other.platform, other.assignment) == (alias.platform, alias.assignment)
            for other in aliases
        )


def _spellings(student: Student) -> list[tuple[str, str]]:
    """Canvas puts the family name first, and Moodle last."""
    family, comma, given = student.name.partition(",")
    if not comma:
        given, _space, family = student.name.strip().rpartition(" ")
    return [("canvas", _squashed(family + given)), ("moodle", _squashed(given + family))]


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", _folded(name))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
