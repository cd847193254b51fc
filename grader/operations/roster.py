"""Changes to one student: add, correct, drop and restore them, or say which work is theirs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from grader.errors import UserError
from grader.gradebook import Alias, Student
from grader.gradebook.access import Access, Person
from grader.gradebook.roster import Roster
from grader.gradebook.sheets import require_intact, without_zeros
from grader.intake.values import plain_keyboard
from grader.operations.context import Context, Permission
from grader.operations.platform_sheets import match_named_work, share_matched_work
from grader.text import _


@contextmanager
def _changing_roster(context: Context, *student_ids: str) -> Iterator[Roster]:
    """Name those who may gain decisions of staff. New names and work are noticed unasked."""
    with context.change(Permission.MANAGE) as stale:
        stale.watch_roster()
        yield context.book.roster
        share_matched_work(context.book, stale)
        for assignment_id in context.book.rules.assignments():
            stale.add(assignment_id, *student_ids)


def add_student(context: Context, student: Student, why: str = "") -> Student:
    """Adding the same student twice changes nothing."""
    student = Student(clean_id(student.id), student.name, student.email, student.section)
    with _changing_roster(context) as roster:
        old = roster.find(student.id)
        if old and old.dropped:
            raise UserError(_("`{id}` was dropped. Restore them instead.", id=old.id))
        if old and old.on_roster and _details(old) != _details(student):
            raise UserError(_("`{id}` is on the roster already, with other details.", id=old.id))
        Spellings(roster.students()).claim(student.id)
        student = roster.enrol(student, who=context.who, why=why)
        match_named_work(context, why)
        return student


def correct_student(context: Context, student_id: str, why: str = "", **details: str) -> Student:
    """Set some of `id`, `name`, `email` and `section`. Work and token follow a new id."""
    new_id = details.pop("id", student_id)
    with _changing_roster(context) as roster:
        _require_person(context, student_id)
        if new_id != student_id:
            new_id = clean_id(new_id)
        if new_id != student_id and not _has_become(roster, student_id, new_id):
            Spellings(each for each in roster.students() if each.id != student_id).claim(new_id)
            roster.rename(student_id, new_id, who=context.who, why=why)
        return roster.update(new_id, who=context.who, why=why, **details)


def drop_student(
    context: Context, student_id: str, why: str = "", *, keep_token: bool = False
) -> None:
    """They lose their access, and leave every count and export. Their work is kept.

    A token that is kept works again if they are restored.
    """
    with _changing_roster(context) as roster:
        _require_person(context, student_id)
        roster.update(student_id, who=context.who, why=why, on_roster=False, dropped=True)
        access = Access(context.book)
        (access.sign_out if keep_token else access.end)(Person("student", student_id))


def restore_student(context: Context, student_id: str, why: str = "") -> None:
    """Their work counts again. Their old token stays ended."""
    with _changing_roster(context) as roster:
        _require_person(context, student_id)
        roster.update(student_id, who=context.who, why=why, on_roster=True, dropped=False)


def give_alias(
    context: Context, student_id: str, alias: Alias, why: str = "", *, move: bool = False
) -> None:
    with _changing_roster(context, student_id) as roster:
        roster.add_alias(student_id, alias, who=context.who, why=why, move=move)


def join_work(context: Context, student_id: str, other_id: str, why: str = "") -> None:
    """Give a student all that is filed under an id that is not on the roster."""
    with _changing_roster(context, student_id) as roster:
        _require_person(context, other_id)
        if not _has_become(roster, other_id, student_id):
            roster.join(other_id, student_id, who=context.who, why=why)


def clean_id(typed: str) -> str:
    student_id = " ".join(plain_keyboard(typed).split())
    if not student_id:
        raise UserError(_("A student's id cannot be blank."))
    require_intact(student_id)
    return student_id


class Spellings:
    """Keeps one student from entering twice, under ids that a spreadsheet or a typist changed."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._known = {student.id: student for student in students if not student.is_stranger}
        self._first = {self._plain(id): student for id, student in self._known.items()}

    def claim(self, student_id: str) -> None:
        other = self._first.setdefault(self._plain(student_id), Student(student_id))
        regains_zeros = other.dropped and len(student_id) > len(other.id)
        if other.id != student_id and student_id not in self._known and not regains_zeros:
            message = _(
                "`{id}` and `{other}` differ only in letter case or leading zeros. A "
                "spreadsheet drops zeros unless the column's format is Text.",
                id=student_id,
                other=other.id,
            )
            raise UserError(message)

    @staticmethod
    def _plain(student_id: str) -> str:
        return without_zeros(student_id).casefold()


def _require_person(context: Context, id: str) -> None:
    if context.book.teams.members(id):
        message = _(
            "`{id}` is a team. Change its members with `grade teams`, or under Teams.", id=id
        )
        raise UserError(message)


def _has_become(roster: Roster, old_id: str, student_id: str) -> bool:
    """True when a form that moves an id's work is sent a second time."""
    return roster.find(old_id) is None and old_id in roster.earlier_ids(student_id)


def _details(student: Student) -> tuple[str, str, str]:
    return student.name, student.email, student.section
