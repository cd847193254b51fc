"""The roster and the staff, as they follow the accounts of an LMS.

The class follows each change in the LMS once. So what staff then do here, such as dropping a
student, changing a role or unlinking an account, is not undone by the next launch.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from itertools import count

from grader.errors import UserError
from grader.gradebook import Gradebook, Student
from grader.gradebook.access import Access, Person
from grader.gradebook.audit import read_differences
from grader.gradebook.lti import LmsAccount, LmsCourse, Members
from grader.gradebook.passback import ScoreQueue
from grader.gradebook.staff import MAX_NAME
from grader.lms.lti.accounts import Matcher, new_id
from grader.operations.context import Context, Permission, require_unchanged
from grader.operations.lti import LMS
from grader.operations.roster import correct_student, drop_student, restore_student
from grader.text import _


def follow_members(context: Context, course: LmsCourse, accounts: Iterable[LmsAccount]) -> None:
    """Take in what the LMS says of these accounts. One with no role has left the course."""
    book, members = context.book, Members(context.book.db)
    context.require(Permission.MANAGE)
    with context.together() as context:
        before: dict[str, LmsAccount | None] = {}
        for account in accounts:
            before.setdefault(account.subject, members.find(course.issuer, account.subject))
            members.save(course.id, account)
        matcher = cache(partial(matcher_for, book, course.issuer))
        for subject, old in before.items():
            new = members.find(course.issuer, subject)
            if new is None or new == old:
                continue
            _fill_in_name(context, new)
            if old is None or old.role != new.role:
                _follow_role(context, new)
            elif new.role != "student" or (old.email, old.number) == (new.email, new.number):
                continue
            if new.role and not Access(book).owner(new.issuer, subject):
                if new.role == "student":
                    _admit_student(context, new, matcher())
                else:
                    _admit_staff(context, new)


def link_account(context: Context, issuer: str, subject: str, person: Person) -> None:
    """Staff, or the person's own token, vouch that the account is theirs."""
    book, access = context.book, Access(context.book)
    with context.change(Permission.MANAGE):
        if Members(book.db).find(issuer, subject) is None:
            raise UserError(_("No connected course has the account `{id}`.", id=subject))
        if person.kind == "student":
            if not book.roster.get(person.name).on_roster:
                raise UserError(_("`{id}` is not on the roster.", id=person.name))
            if access.linked(issuer).get(person.name, subject) != subject:
                raise UserError(_("`{id}` has another account in this LMS.", id=person.name))
            ScoreQueue(book.db).add_student(person.name)
        access.link(person, issuer, subject, who=context.who)


def link_named(context: Context, issuer: str, subject: str, name: str) -> None:
    """`name` is a student's id, or the name of a member of staff."""
    account = Members(context.book.db).find(issuer, subject)
    person = _named(context.book, name, is_student=account is None or account.role == "student")
    link_account(context, issuer, subject, person)


def confirm_likely(context: Context, *, seen: str | None = None) -> None:
    """Link every waiting account to the student whom it is likely to be."""
    with context.change(Permission.MANAGE):
        waiting = waiting_accounts(context.book)
        require_unchanged(seen, waiting)
        for account, student in waiting:
            if student:
                link_account(
                    context, account.issuer, account.subject, Person("student", student.id)
                )


def unlink_named(context: Context, name: str) -> None:
    """Whoever used the account is signed out, and it waits to be linked again."""
    book, access = context.book, Access(context.book)
    with context.change(Permission.MANAGE):
        person = _named(book, name, is_student=True)
        if not (accounts := access.accounts(person)):
            raise UserError(_("`{name}` has no account of an LMS.", name=name))
        if person.kind == "student":
            ScoreQueue(book.db).add_student(name)
        for account in accounts:
            access.unlink(*account, who=context.who)


def admit_account(context: Context, issuer: str, subject: str) -> None:
    """Staff say that a waiting account is nobody whom the class knows yet."""
    book = context.book
    with context.change(Permission.MANAGE):
        account = Members(book.db).find(issuer, subject)
        if account is None or not account.role:
            raise UserError(_("No connected course has the account `{id}`.", id=subject))
        if Access(book).owner(issuer, subject):
            return
        if account.role == "student":
            _enrol(context, account)
        else:
            _admit_staff(context, account)


def waiting_accounts(book: Gradebook) -> list[tuple[LmsAccount, Student | None]]:
    """Each with the student whom it is likely to be."""
    matcher = cache(partial(matcher_for, book))
    return [
        (each, matcher(each.issuer).likely(each) if each.role == "student" else None)
        for each in Members(book.db).waiting()
    ]


def matcher_for(book: Gradebook, issuer: str) -> Matcher:
    accounts = [each for each in Members(book.db).all() if each.issuer == issuer]
    return Matcher(book.roster.people(), set(Access(book).linked(issuer)), accounts)


def _named(book: Gradebook, name: str, *, is_student: bool) -> Person:
    """`is_student` decides only if a student and a member of staff are both called so."""
    student, staff = book.roster.find(name), book.staff.find(name)
    if not (student or staff):
        raise UserError(_("No student has the id `{name}`, and nobody on the staff.", name=name))
    return Person("student" if student and (is_student or not staff) else "staff", name)


def _fill_in_name(context: Context, account: LmsAccount) -> None:
    """Open edX lists its members without names, and tells each one's at their launch."""
    person = Access(context.book).owner(account.issuer, account.subject)
    is_student = person and person.kind == "student"
    if person and is_student and account.name and not context.book.roster.get(person.name).name:
        correct_student(context, person.name, name=account.name)


def _follow_role(context: Context, account: LmsAccount) -> None:
    book, access = context.book, Access(context.book)
    person = access.owner(account.issuer, account.subject)
    if person is None:
        return
    if person.kind == "staff":
        _follow_staff_role(context, account, person)
    elif account.role == "student":
        if _was_dropped_by_lms(book, person.name):
            restore_student(context, person.name)
        ScoreQueue(book.db).add_student(person.name)
    else:
        drop_student(context, person.name)
        if account.role:
            access.unlink(account.issuer, account.subject, who=context.who)


def _follow_staff_role(context: Context, account: LmsAccount, person: Person) -> None:
    """Staff who hold a token were appointed here, so the LMS decides only its own way in."""
    staff, access = context.book.staff, Access(context.book)
    instructors = [each.name for each in staff.all() if each.role == "instructor"]
    is_kept = person.name in access.holders("staff") or instructors == [person.name]
    if account.role == staff.get(person.name).role:
        return
    if is_kept:
        if account.role in ("", "student"):
            access.unlink(account.issuer, account.subject, who=context.who)
    elif account.role in ("marker", "instructor"):
        staff.appoint(person.name, account.role, who=context.who)
    else:
        staff.remove(person.name, who=context.who)


def _was_dropped_by_lms(book: Gradebook, student_id: str) -> bool:
    drops = [
        entry.who
        for entry in book.audit.entries(student=student_id)
        if entry.action == "roster" and "dropped" in read_differences(entry.what)
    ]
    return book.roster.get(student_id).dropped and drops[-1:] == [LMS]


def _admit_student(context: Context, account: LmsAccount, matcher: Matcher) -> None:
    if student := matcher.certain(account):
        link_account(context, account.issuer, account.subject, Person("student", student.id))
    elif matcher.is_newcomer(account):
        _enrol(context, account)


def _enrol(context: Context, account: LmsAccount) -> None:
    """Under an id that nothing is filed under."""
    roster = context.book.roster
    id = new_id(account)
    if roster.find(id):
        id = new_id(LmsAccount(account.issuer, account.subject, account.role))
    roster.enrol(Student(id, account.name, account.email), who=context.who)
    link_account(context, account.issuer, account.subject, Person("student", id))


def _admit_staff(context: Context, account: LmsAccount) -> None:
    """Under a name of their own: a namesake on the staff is somebody else."""
    staff = context.book.staff
    label = "".join(filter(str.isprintable, account.label))[: MAX_NAME - 6].strip() or LMS
    names = (label if number == 1 else f"{label} ({number})" for number in count(1))
    name = next(name for name in names if name != LMS and not staff.find(name))
    staff.appoint(name, account.role, who=context.who)
    link_account(context, account.issuer, account.subject, Person("staff", name))
