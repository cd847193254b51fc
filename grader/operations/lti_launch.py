"""Entering the class from an LMS."""

from __future__ import annotations

from datetime import timedelta

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.access import Access, Person
from grader.gradebook.database import now
from grader.gradebook.lti import LmsCourse, LmsCourses, Registrations, Tickets
from grader.gradebook.lti_members import LmsAccount, Members
from grader.gradebook.passback import LmsColumns
from grader.lms.lti.launch import LOGIN_LENGTH, Launch, used_up, verify
from grader.lms.lti.tool import new_key
from grader.operations.context import Context, NotPermitted
from grader.operations.lti import adopt_column
from grader.operations.lti_following import follow_members
from grader.operations.lti_people import link_account
from grader.text import _, listed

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
    account: LmsAccount | None = launch.account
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
        # Only the list drops anyone: Canvas sends no role for a student whose term has ended.
        if course and course.is_connected and launch.account.role:
            if account := _as_listed(book, course, launch):
                follow_members(context, course, [account])
                _follow_link(context, course, launch, account)
            else:
                LmsCourses(book.db).update(course.id, next_sync=now())
    if course is None:
        raise NotPermitted(_("This course of the LMS is not connected to this class."))
    if not course.is_connected:
        message = _(
            "This course is not connected to the class yet. An instructor of the class can "
            "connect it on the server's LMS page. Then open this link again."
        )
        raise NotPermitted(message)
    if account is None:
        message = _(
            "Moodle lists you as a teacher, but sent you as a student. Return to your normal role, "
            "and open the link again. If you have just become a student, try again in a minute."
        )
        raise NotPermitted(message)
    if not account.role:
        raise NotPermitted(_("Only the course's students and teachers can enter."))
    access = Access(book)
    if access.owner(launch.iss, launch.sub) and not access.by_identity(launch.iss, launch.sub):
        raise NotPermitted(_("You are not on this class's roster. Ask your teacher."))
    if account.role == "instructor" and launch.assignment not in ("", *book.rules.assignments()):
        message = _(
            "This link names the assignment `{id}`, so it gets no grades. The class has: {ids}.",
            id=launch.assignment,
            ids=listed(book.rules.assignments()),
        )
        raise UserError(message)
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


def _as_listed(book: Gradebook, course: LmsCourse, launch: Launch) -> LmsAccount | None:
    """Moodle's links call a non-editing teacher an instructor, and its list a student.

    None for a teacher who has switched to a student's role, to see how things look.
    """
    account = launch.account
    if course.product != "moodle" or course.synced_at is None or launch.is_placing:
        return account
    if Members(book.db).role_in(course.id, launch.sub) == "instructor":
        return account if account.role == "instructor" else None
    return replace(account, role="marker") if account.role == "instructor" else account


def _follow_link(context: Context, course: LmsCourse, launch: Launch, account: LmsAccount) -> None:
    """Only a teacher's launch gives a column that has one assignment to another."""
    book, url, opens = context.book, launch.grades.lineitem, launch.assignment
    if not url or opens not in book.rules.assignments():
        return
    old = LmsColumns(book.db).find(course.id, url)
    if old is None or (old.assignment != opens and account.role == "instructor"):
        adopt_column(context, course, launch.client_id, url, opens)
        LmsCourses(book.db).update(course.id, next_sync=now())  # to learn its maximum
    else:
        LmsColumns(book.db).note(old, launch.client_id, "" if opens == old.assignment else opens)


def _course_of(book: Gradebook, launch: Launch) -> LmsCourse | None:
    """A tool may be offered to a whole school, so a course only asks to be connected."""
    courses, account = LmsCourses(book.db), launch.account
    course = courses.find(launch.iss, launch.context.id)
    if course is None and account.role == "instructor":
        course = courses.add(launch.iss, launch.context.id, launch.client_id, account.details)
    if course is None:
        return None
    told = {
        "product": launch.platform.product_family_code,
        "title": launch.context.name,
        "members_url": launch.membership.context_memberships_url,
        "columns_url": launch.grades.lineitems,
    }
    # Open edX has a client for each component, with addresses that only it may use.
    # Another takes over from one that fails, which may have been deleted.
    is_needed = told["members_url"] and (course.trouble or not course.members_url)
    if launch.client_id == course.client_id or is_needed:
        if launch.client_id != course.client_id:
            courses.update(course.id, client_id=launch.client_id, columns_url="", next_sync=None)
        news = {name: new for name, new in told.items() if new and new != getattr(course, name)}
        if news or launch.is_placing:
            courses.update(course.id, next_sync=None if news else now() + _PLACING_LENGTH, **news)
    return courses.get(course.id)
