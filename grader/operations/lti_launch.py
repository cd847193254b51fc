"""Entering the class from an LMS."""

from __future__ import annotations

from datetime import timedelta

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.access import Access, Person
from grader.gradebook.database import now
from grader.gradebook.lti import LmsCourse, LmsCourses, Members, Registrations, Tickets
from grader.lms.lti.launch import LOGIN_LENGTH, Launch, used_up, verify
from grader.lms.lti.tool import new_key
from grader.operations.context import Context, NotPermitted
from grader.operations.lti import adopt_column
from grader.operations.lti_people import follow_members, link_account
from grader.text import _

_CLAIM_LENGTH = timedelta(minutes=30)
_PLACING_LENGTH = timedelta(minutes=2)  # after which the new column is looked for


def tool_key(book: Gradebook) -> bytes:
    return Registrations(book.db).private_key(new_key)


def take_launch(context: Context, id_token: str, state: str, *, began_here: bool) -> Launch:
    """Check a launch, use it up, and take in what it says. It is refused unless it may enter.

    `began_here` says that this browser began the login. Without that, somebody could have another
    person's browser finish their launch, and hand work in under their name. Placing an assignment
    signs nobody in, so it does without, and works in a frame that has no cookies.
    """
    book = context.book
    launch = verify(id_token, state, tool_key(book), Registrations(book.db).find)
    account = launch.account
    with context.together() as context:
        if not Tickets(book.db, "nonce").add(launch.nonce, LOGIN_LENGTH):
            raise used_up()
        if not (began_here or launch.is_placing):
            message = _(
                "This launch did not begin in this browser, or the browser refuses cookies. Open "
                "the link in the LMS again."
            )
            raise NotPermitted(message)
        course = _course_of(book, launch)
        if course and course.is_connected:
            follow_members(context, course, [account])
            column = launch.client_id, launch.grades.lineitem or "", launch.assignment
            adopt_column(context, course, *column, move=account.role == "instructor")
    if course is None:
        raise NotPermitted(_("This course of the LMS is not connected to this class."))
    if not course.is_connected:
        message = _(
            "This course is not connected to the class yet. An instructor of the class can "
            "connect it on the server's LMS page. Then open this link again."
        )
        raise NotPermitted(message)
    if not account.role:
        raise NotPermitted(_("Only the course's students and teachers can enter."))
    access = Access(book)
    if access.owner(launch.iss, launch.sub) and not access.by_identity(launch.iss, launch.sub):
        raise NotPermitted(_("You are not on this class's roster. Ask your teacher."))
    return launch


def offer_claim(book: Gradebook, launch: Launch) -> str:
    """A ticket with which an account that is nobody's yet can be claimed."""
    with book.transaction():
        return Tickets(book.db, "claim").issue(_CLAIM_LENGTH, launch.iss, launch.sub)


def claim_account(book: Gradebook, ticket: str, person: Person) -> tuple[str, str]:
    """`person` has shown their token. It gives the account's issuer and subject."""
    tickets = Tickets(book.db, "claim")
    with book.transaction():
        if not (found := tickets.meaning(ticket)):
            raise used_up()
        issuer, subject = found
        account = Members(book.db).find(issuer, subject)
        if account is None or (account.role == "student") != (person.kind == "student"):
            raise UserError(_("This token is for another role than you have in the LMS."))
        tickets.spend(ticket)
        link_account(Context(book, person.name), issuer, subject, person)
    return issuer, subject


def _course_of(book: Gradebook, launch: Launch) -> LmsCourse | None:
    """A tool may be offered to a whole school, so a course only asks to be connected."""
    courses, account = LmsCourses(book.db), launch.account
    course = courses.find(launch.iss, launch.context.id)
    if course is None and account.role == "instructor":
        course = courses.add(launch.iss, launch.context.id, launch.client_id, account.details)
    if course is None:
        return None
    told = {
        "title": launch.context.title,
        "members_url": launch.membership.context_memberships_url,
        "columns_url": launch.grades.lineitems,
    }
    # Open edX has a client for each component, with addresses that only it may use.
    if launch.client_id == course.client_id or (told["members_url"] and not course.members_url):
        if launch.client_id != course.client_id:
            courses.update(course.id, client_id=launch.client_id, columns_url="")
        news = {name: new for name, new in told.items() if new and new != getattr(course, name)}
        if news or launch.is_placing:
            courses.update(course.id, next_sync=None if news else now() + _PLACING_LENGTH, **news)
    return courses.get(course.id)
