"""Which student each part of a download belongs to. All of it is settled before any grading."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.batch.layouts import Delivery
from grader.errors import UserError
from grader.gradebook import Alias, Gradebook
from grader.gradebook.roster import NUMBERED
from grader.text import _, listed


@dataclass(frozen=True, slots=True)
class Claim:
    delivery: Delivery
    student: str
    is_new: bool = False


def settle(deliveries: Sequence[Delivery], book: Gradebook | None) -> list[Claim]:
    """Changes nothing. Raises UserError if two parts would be one student's."""
    directory = _Directory(book)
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


def enter(claims: Sequence[Claim], book: Gradebook) -> None:
    """Record who is new, all or none."""
    with book.transaction():
        for claim in claims:
            if claim.is_new:
                book.roster.admit(claim.student, claim.delivery.alias, name=claim.delivery.name)


def _collide(group: list[Claim]) -> bool:
    """Ids that differ only in letter case are two students only if the gradebook says so."""
    distinct = len({claim.student for claim in group}) == len(group)
    return len(group) > 1 and not (distinct and not any(claim.is_new for claim in group))


class _Directory:
    """Never goes by a person's name: a namesake may be in the class, and not on the roster."""

    def __init__(self, book: Gradebook | None) -> None:
        self._book = book
        students = book.roster.students() if book else []
        self._ids = {student.id for student in students}
        self._by_folded_id: dict[str, list[str]] = defaultdict(list)
        for student in students:
            if student.on_roster:
                self._by_folded_id[_folded(student.id)].append(student.id)

    def claim(self, delivery: Delivery) -> Claim:
        alias = delivery.alias
        if self._book and (owner := self._book.roster.owner(alias)):
            return Claim(delivery, owner)
        if alias.platform in NUMBERED:
            parts = (alias.platform, alias.assignment, alias.value)
            return Claim(delivery, "-".join(filter(None, parts)), is_new=True)
        alike = self._by_folded_id.get(_folded(alias.value), [])
        if alias.value in self._ids or len(alike) == 1:
            student_id = alias.value if alias.value in self._ids else alike[0]
            if alias.platform == "github" and self._has_another(student_id, alias):
                return Claim(delivery, f"github-{alias.value}", is_new=True)
            return Claim(delivery, student_id)
        if self._book and alias.platform == "folder":
            for platform in ("github", "chaoxing"):
                if owner := self._book.roster.owner(Alias(platform, alias.value)):
                    return Claim(delivery, owner)
        return Claim(delivery, alias.value, is_new=True)

    def _has_another(self, student_id: str, alias: Alias) -> bool:
        aliases = self._book.roster.aliases(student_id) if self._book else []
        return any(
            (other.platform, other.assignment) == (alias.platform, alias.assignment)
            for other in aliases
        )


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()
