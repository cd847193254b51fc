"""What instructors decide about an LMS: its registration, its courses and its columns."""

from __future__ import annotations

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.access import Access
from grader.gradebook.database import now
from grader.gradebook.lti import (
    INVITATION_LENGTH,
    LmsCourse,
    LmsCourses,
    Registration,
    Registrations,
    Tickets,
)
from grader.gradebook.lti_members import Members
from grader.gradebook.passback import LmsColumns, ScoreQueue
from grader.lms.lti import REGISTER, require_secure
from grader.operations.context import Context, Permission
from grader.text import _

LMS = "LMS"
"""In the audit record, who made the changes that follow from an LMS."""


def invite(context: Context, server: str) -> str:
    """An address at which one LMS can register itself."""
    require_secure(server)
    with context.change(Permission.MANAGE):
        code = Tickets(context.book.db, "invitation").issue(INVITATION_LENGTH, context.who)
        _record(context, "invited")
    return f"{server.rstrip('/')}{REGISTER}/{code}"


def inviter(book: Gradebook, code: str) -> str:
    if found := Tickets(book.db, "invitation").meaning(code):
        return found[0]
    raise UserError(_("This address is used up, or has expired. Ask the instructor for a new one."))


def accept_invitation(book: Gradebook, code: str, registration: Registration) -> None:
    """Whoever has a code can add an LMS, but cannot take the place of one."""
    with book.transaction():
        context = Context(book, inviter(book, code))
        known = {(each.issuer, each.client_id) for each in Registrations(book.db).all()}
        if (registration.issuer, registration.client_id) in known:
            raise UserError(_("This LMS is registered already."))
        Tickets(book.db, "invitation").spend(code)
        register_lms(context, registration)


def register_lms(context: Context, registration: Registration) -> None:
    """Add an LMS, or correct its addresses."""
    if not (registration.issuer and registration.client_id):
        raise UserError(_("Give the LMS's issuer and the client id."))
    for url in (registration.login_url, registration.token_url, registration.keys_url):
        require_secure(url)
    with context.change(Permission.MANAGE):
        registrations = Registrations(context.book.db)
        if registration not in registrations.all():
            registrations.save(registration)
            _record(context, "registered", f"{registration.issuer} ({registration.client_id})")


def remove_lms(context: Context, issuer: str, client_id: str) -> None:
    """With its columns, and the courses that no other registration reaches."""
    db = context.book.db
    with context.change(Permission.MANAGE):
        old = Registrations(db).find(issuer, client_id)
        Registrations(db).remove(old)
        for course in LmsCourses(db).all():
            if course.issuer != issuer:
                continue
            clients = set()
            for column in LmsColumns(db).all():
                if (column.course, column.client_id) == (course.id, old.client_id):
                    LmsColumns(db).remove(column.id)
                elif column.course == course.id:
                    clients.add(column.client_id)
            if course.client_id == old.client_id and clients:
                LmsCourses(db).update(
                    course.id, client_id=min(clients), members_url="", columns_url=""
                )
            elif course.client_id == old.client_id:
                disconnect_course(context, course.id)
        _record(context, "unregistered", f"{issuer} ({old.client_id})")


def connect_course(context: Context, course_id: int) -> None:
    """From here on its members can enter, and the roster follows it."""
    courses = LmsCourses(context.book.db)
    with context.change(Permission.MANAGE):
        course = courses.get(course_id)
        if not course.is_connected:
            courses.update(course.id, is_connected=True, next_sync=now())
            _record(context, "connected", course.label)


def disconnect_course(context: Context, course_id: int) -> None:
    """Its members are signed out. They stay on the roster, and the LMS keeps its grades."""
    db, access = context.book.db, Access(context.book)
    with context.change(Permission.MANAGE):
        course = LmsCourses(db).get(course_id)
        for account in Members(db).of(course.id):
            if person := access.by_identity(account.issuer, account.subject):
                access.sign_out(person)
        LmsCourses(db).remove(course.id)
        _record(context, "disconnected", course.label)


def send_zeros(context: Context, assignment_id: str, chosen: bool) -> None:
    """Whether required work that is missing after its deadline goes to the LMS as a 0."""
    columns = LmsColumns(context.book.db)
    with context.change(Permission.MANAGE):
        found = {each.missing_zero for each in columns.all() if each.assignment == assignment_id}
        if not found:
            raise UserError(_("`{id}` has no column in an LMS.", id=assignment_id))
        if found != {chosen}:
            columns.set_missing_zero(assignment_id, chosen)
            _record(context, "zeros" if chosen else "no-zeros", assignment=assignment_id)


def forget_column(context: Context, column_id: int) -> None:
    """For one that was deleted in the LMS. One that is still there is found again."""
    columns = LmsColumns(context.book.db)
    with context.change(Permission.MANAGE):
        _record(context, "forgot", assignment=columns.get(column_id).assignment)
        columns.remove(column_id)


def hurry(context: Context) -> None:
    """Read the rosters and try every grade at the next turn, however long they were to wait."""
    courses = LmsCourses(context.book.db)
    with context.change(Permission.MANAGE):
        for course in courses.connected():
            courses.update(course.id, next_sync=now())
        ScoreQueue(context.book.db).add_all()


def adopt_column(
    context: Context, course: LmsCourse, client_id: str, url: str, assignment_id: str
) -> None:
    """Give an assignment a new column, or one that another had."""
    with context.change(Permission.MANAGE):
        LmsColumns(context.book.db).assign(course.id, client_id, url, assignment_id)
        _record(context, "placed", course.label, assignment=assignment_id)


def _record(context: Context, change: str, name: str = "", *, assignment: str = "") -> None:
    context.book.audit.add("lti", f"{change}: {name}", assignment=assignment, who=context.who)
