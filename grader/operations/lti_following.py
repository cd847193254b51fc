"""The roster and the staff, as they follow the accounts of an LMS.

The class follows each change in the LMS once. So what staff then do here, such as dropping a
student, changing a role or unlinking an account, is not undone by the next launch.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial

from grader.gradebook import Gradebook
from grader.gradebook.access import Access, Person
from grader.gradebook.audit import read_differences
from grader.gradebook.lti import LmsCourse
from grader.gradebook.lti_members import EarlierLink, EarlierLinks, LmsAccount, LmsRole, Members
from grader.gradebook.passback import ScoreQueue
from grader.operations.context import Context, Permission
from grader.operations.lti import LMS
from grader.operations.lti_details import follow_details
from grader.operations.lti_people import (
    admit_staff,
    admit_student,
    limit_of,
    link_account,
    matcher_for,
)
from grader.operations.roster import drop_student, restore_student

_STAFF = ("marker", "instructor")


def follow_members(context: Context, course: LmsCourse, accounts: Iterable[LmsAccount]) -> None:
    """Take in what the LMS says of these accounts. One with no role has left the course."""
    book, members = context.book, Members(context.book.db)
    context.require(Permission.MANAGE)
    with context.together() as context:
        before: dict[str, LmsAccount] = {}
        for account in accounts:
            known = members.find(course.issuer, account.subject)
            before.setdefault(account.subject, known or LmsAccount(course.issuer, "", ""))
            members.save(course.id, account)
        matcher = cache(partial(matcher_for, book, course.issuer))
        for subject, old in before.items():
            new = members.find(course.issuer, subject)
            if new is None or new == old:
                continue
            person = Access(book).owner(new.issuer, subject)
            if person and person.kind == "student":
                _follow_student(context, person.name, old, new)
            elif person:
                _follow_staff(context, person.name, old, new)
            elif old.role and not _is_like(old.role, new.role):
                EarlierLinks(book.db).keep(new, EarlierLink(old.role))
            if not new.role or Access(book).owner(new.issuer, subject):
                continue
            has_come = not _is_like(old.role, new.role)
            if has_come and (earlier := EarlierLinks(book.db).take(new)):
                _link_again(context, new, earlier)
            elif new.role != "student":
                if has_come:
                    admit_staff(context, new)
            elif has_come or (old.email, old.number) != (new.email, new.number):
                admit_student(context, new, matcher())


def _is_like(one: LmsRole, other: LmsRole) -> bool:
    return one == other or (one in _STAFF and other in _STAFF)


def _follow_student(context: Context, student_id: str, old: LmsAccount, new: LmsAccount) -> None:
    if new.role == "student":
        follow_details(context, student_id, new, old)
    if new.role == old.role:
        return
    if new.role == "student":
        _restore(context, student_id)
        ScoreQueue(context.book.db).add_student(student_id)
    else:
        drop_student(context, student_id, keep_token=True)
        if new.role:
            _set_aside(context, new, EarlierLink("student", student=student_id))


def _follow_staff(context: Context, name: str, old: LmsAccount, new: LmsAccount) -> None:
    """Staff who hold a token were appointed here, so the LMS decides only its own way in."""
    staff = context.book.staff
    member = staff.get(name)
    instructors = [each.name for each in staff.all() if each.role == "instructor"]
    is_kept = name in Access(context.book).holders("staff") or instructors == [name]
    is_as_told = (member.role, member.sections) == (old.role, limit_of(old))
    if new.role in _STAFF:
        is_new_role = new.role not in (old.role, member.role)
        if not is_kept and (is_as_told or is_new_role):
            staff.appoint(name, new.role, limit_of(new), who=context.who, typed=False)
    elif new.role != old.role:
        if is_as_told and not is_kept:
            staff.remove(name, who=context.who)
        else:
            _set_aside(context, new, EarlierLink(old.role or member.role, staff=name))


def _set_aside(context: Context, account: LmsAccount, link: EarlierLink) -> None:
    Access(context.book).unlink(account.issuer, account.subject, who=context.who)
    EarlierLinks(context.book.db).keep(account, link)


def _link_again(context: Context, account: LmsAccount, earlier: EarlierLink) -> None:
    book, identity = context.book, (account.issuer, account.subject)
    if earlier.staff:
        link_account(context, *identity, Person("staff", earlier.staff))
        if earlier.role != account.role:
            _follow_staff(context, earlier.staff, LmsAccount(*identity, earlier.role), account)
    elif earlier.student and earlier.student not in Access(book).linked(account.issuer):
        _restore(context, earlier.student)
        if book.roster.get(earlier.student).on_roster:
            link_account(context, *identity, Person("student", earlier.student))


def _restore(context: Context, student_id: str) -> None:
    if _was_dropped_by_lms(context.book, student_id):
        restore_student(context, student_id)


def _was_dropped_by_lms(book: Gradebook, student_id: str) -> bool:
    drops = [
        entry.who
        for entry in book.audit.entries(student=student_id)
        if entry.action == "roster" and "dropped" in read_differences(entry.what)
    ]
    return book.roster.get(student_id).dropped and drops[-1:] == [LMS]
