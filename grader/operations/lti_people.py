"""Which person of the class each account of an LMS is."""

from __future__ import annotations

from functools import cache, partial
from itertools import count

from grader.errors import UserError
from grader.gradebook import Gradebook, Student
from grader.gradebook.access import Access, Person
from grader.gradebook.lti_members import LmsAccount, Members
from grader.gradebook.passback import ScoreQueue
from grader.gradebook.staff import MAX_NAME
from grader.lms.lti.accounts import Matcher, new_id
from grader.operations.context import Context, Permission, require_unchanged
from grader.operations.lti import LMS
from grader.operations.lti_details import follow_details, take_back_details
from grader.text import _


def link_account(context: Context, issuer: str, subject: str, person: Person) -> None:
    """Staff, or the person's own token, vouch that the account is theirs."""
    book, access = context.book, Access(context.book)
    with context.change(Permission.MANAGE):
        if (account := Members(book.db).find(issuer, subject)) is None:
            raise UserError(_("No connected course has the account `{id}`.", id=subject))
        if person.kind == "student":
            if not book.roster.get(person.name).on_roster:
                raise UserError(_("`{id}` is not on the roster.", id=person.name))
            if access.linked(issuer).get(person.name, subject) != subject:
                raise UserError(_("`{id}` has another account in this LMS.", id=person.name))
        access.link(person, issuer, subject, who=context.who)
        if person.kind == "student":
            ScoreQueue(book.db).take_over(person.name, issuer, subject)
            follow_details(context, person.name, account)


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
            take_back_details(context, name)
        for account in accounts:
            if person.kind == "student":
                ScoreQueue(book.db).part_from(name, *account)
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
            admit_staff(context, account)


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


def limit_of(account: LmsAccount) -> tuple[str, ...]:
    """The only sections that it may mark."""
    return account.sections or () if account.role == "marker" else ()


def _named(book: Gradebook, name: str, *, is_student: bool) -> Person:
    """`is_student` decides only if a student and a member of staff are both called so."""
    student, staff = book.roster.find(name), book.staff.find(name)
    if not (student or staff):
        raise UserError(_("No student has the id `{name}`, and nobody on the staff.", name=name))
    return Person("student" if student and (is_student or not staff) else "staff", name)


def admit_student(context: Context, account: LmsAccount, matcher: Matcher) -> None:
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


def admit_staff(context: Context, account: LmsAccount) -> None:
    """Under a name of their own: a namesake on the staff is somebody else."""
    staff = context.book.staff
    label = "".join(filter(str.isprintable, account.label))[: MAX_NAME - 6].strip() or LMS
    names = (label if number == 1 else f"{label} ({number})" for number in count(1))
    name = next(name for name in names if name != LMS and not staff.find(name))
    staff.appoint(name, account.role, limit_of(account), who=context.who, typed=False)
    link_account(context, account.issuer, account.subject, Person("staff", name))
