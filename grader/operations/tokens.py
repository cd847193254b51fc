"""Issuing and revoking tokens.

`request` is a secret that comes again if a form is sent twice. The second time issues nothing,
and returns those of the first time's tokens that still work.
"""

from __future__ import annotations

from collections.abc import Iterable

from grader.errors import UserError
from grader.gradebook import Student
from grader.gradebook.access import Access, Person
from grader.operations.context import Context, Permission
from grader.text import _


def issue_missing(context: Context, request: str = "") -> list[tuple[Student, str]]:
    """A token for each student on the roster who has none, unless theirs was revoked."""
    access = Access(context.book)
    with context.change(Permission.MANAGE):
        if access.is_repeat(request):
            return [
                (student, token)
                for student in context.book.roster.students()
                if (token := access.issued_by(request, Person("student", student.id)))
            ]
        return [
            (student, access.issue(Person("student", student.id), who=context.who, request=request))
            for student in access.waiting()
        ]


def issue_token(
    context: Context,
    person: Person,
    *,
    replace: bool,
    role: str = "",
    sections: Iterable[str] = (),
    request: str = "",
    session: str = "",
) -> str:
    """With a `role`, it appoints them too.

    Staff who replace their own token keep the `session` in which they did it.
    """
    access = Access(context.book)
    request = request and f"{request} {person.kind} {person.name}"
    with context.change(Permission.MANAGE):
        if access.is_repeat(request):
            if token := access.issued_by(request, person):
                return token
            message = _(
                "The token that this form issued has since been ended. To issue another, open "
                "the page afresh."
            )
            raise UserError(message)
        if not replace and person.name in access.holders(person.kind):
            raise UserError(_("`{name}` has a token already.", name=person.name))
        if role:
            context.book.staff.appoint(person.name, role, sections, who=context.who)
        is_own = access.by_session(session) == person
        token = access.issue(person, who=context.who, request=request)
        if is_own:
            access.begin_session(token, session)
        return token


def revoke_token(context: Context, person: Person) -> bool:
    """False if the person had none."""
    with context.change(Permission.MANAGE):
        return Access(context.book).revoke(person, who=context.who)
