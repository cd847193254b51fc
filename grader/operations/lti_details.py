"""A student's name, address and sections follow their account, unless staff have set others."""

from __future__ import annotations

from grader.gradebook.audit import read_differences
from grader.gradebook.lti_members import LmsAccount
from grader.gradebook.staff import same_sections
from grader.operations.context import Context, Permission
from grader.operations.lti import LMS


def follow_details(
    context: Context, student_id: str, new: LmsAccount, old: LmsAccount | None = None
) -> None:
    """A detail follows if the roster has what the LMS said before. With no `old`, blanks do."""
    book, old = context.book, old or LmsAccount(new.issuer, new.subject, "")
    student, changes = book.roster.get(student_id), {}
    if new.name and _letters(old.name) == _letters(student.name) != _letters(new.name):
        changes["name"] = new.name
    if new.email and old.email.casefold() == student.email.casefold() != new.email.casefold():
        # Sheets find students by address, so nobody may take on a classmate's.
        query = "SELECT 1 FROM students WHERE id != ? AND lower(?) IN (lower(email), lower(id))"
        if not book.db.value(query, student_id, new.email):
            changes["email"] = new.email
    was, section = ("; ".join(each.sections or ()) for each in (old, new))
    if section and any(same_sections(student.section, each) for each in (was, section)):
        changes["section"] = section
    _change(context, student_id, changes)


def take_back_details(context: Context, student_id: str) -> None:
    """Undo what followed from the account that was last linked, which was somebody else's."""
    before: dict[str, str] = {}
    for entry in context.book.audit.entries(student=student_id):
        if entry.action == "token" and entry.what.startswith("linked"):
            before = {}
        changes = read_differences(entry.what) if entry.action == "roster" else {}
        for detail in changes.keys() & {"name", "email", "section"}:
            if entry.who == LMS:
                before.setdefault(detail, changes[detail][0])
            else:
                before.pop(detail, None)
    _change(context, student_id, before)


def _change(context: Context, student_id: str, details: dict[str, str]) -> None:
    """Unlike `correct_student`, it does not look over the whole class."""
    if details:
        with context.change(Permission.MANAGE) as stale:
            context.book.roster.update(student_id, who=LMS, **details)
            for assignment_id in context.book.rules.assignments() if "name" in details else ():
                stale.add(assignment_id, student_id)


def _letters(name: str) -> list[str]:
    """A launch, a list and a sheet may each put the parts of one name in another order."""
    return sorted(filter(str.isalnum, name.casefold()))
