"""Keeping an LMS and the class in step: its roster comes in, and final grades go out."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from functools import cache, partial

from filelock import FileLock
from msgspec.structs import replace

from grader.errors import UserError
from grader.exports.zeros import Zeros
from grader.gradebook import Gradebook
from grader.gradebook.database import now
from grader.gradebook.feedback import shown_grade
from grader.gradebook.lti import LmsCourse, LmsCourses, Registrations
from grader.gradebook.lti_members import LmsAccount, Members
from grader.gradebook.passback import LmsColumn, LmsColumns, LmsScore, QueuedGrade, ScoreQueue
from grader.gradebook.policy import Grade
from grader.lms.lti import LmsError, LmsOutage
from grader.lms.lti.services import LmsServices
from grader.operations.context import Context, Permission
from grader.operations.lti import LMS, adopt_column
from grader.operations.lti_following import follow_members
from grader.operations.lti_launch import tool_key
from grader.text import _

SYNC_EVERY = timedelta(hours=1)
_SYNC_AGAIN = timedelta(minutes=5)
_FIRST_PAUSE = timedelta(seconds=5)
_FEW = 5
_PAGE = 100


def exchange(
    context: Context, *, drop_many: bool = False, stopping: Callable[[], bool] = bool
) -> None:
    """Do all that is due. What fails is recorded for staff, and tried again later."""
    context.require(Permission.MANAGE)
    book, context = context.book, Context(context.book, LMS, later=context.later)
    # With a command and the server both at it, an older grade could overtake a newer.
    with FileLock(book.folder / ".lti.lock"):
        for course in LmsCourses(book.db).connected():
            if drop_many or course.next_sync is None or course.next_sync <= now():
                _sync(context, course, drop_many)
        for column in LmsColumns(book.db).all():
            rules = book.rules.settings(column.assignment), book.rules.term()
            ScoreQueue(book.db).follow_rules(column.id, rules)
            if not column.trouble and ScoreQueue(book.db).due(column.id, now(), 1):
                _deliver(book, column, stopping)


def _services(book: Gradebook, course: LmsCourse, client_id: str) -> closing[LmsServices]:
    registration = Registrations(book.db).find(course.issuer, client_id)
    return closing(LmsServices(registration, tool_key(book)))


def _sync(context: Context, course: LmsCourse, drop_many: bool) -> None:
    book, courses, troubles = context.book, LmsCourses(context.book.db), []
    with _services(book, course, course.client_id) as lms:
        for step in (partial(_read_roster, drop_many=drop_many), _read_columns):
            try:
                step(context, course, lms)
            except UserError as error:
                troubles.append(error.message)
    with book.transaction():
        courses.update(course.id, trouble=troubles[0] if troubles else None)
        courses.update(course.id, next_sync=now() + (_SYNC_AGAIN if troubles else SYNC_EVERY))
        if not troubles:
            ScoreQueue(book.db).add_all()  # for what no change announces, such as an upgrade


def _read_roster(context: Context, course: LmsCourse, lms: LmsServices, drop_many: bool) -> None:
    if not course.members_url:
        return
    book, began = context.book, now()
    found = {each.subject: each for each in lms.members(course) if each.role}
    if any(each.subject not in found for each in Members(book.db).of(course.id, began)):
        # Pages shift when somebody leaves while they are read, and a list may break off.
        found |= {each.subject: each for each in lms.members(course) if each.role}
    with context.together() as context:
        LmsCourses(book.db).get(course.id)  # it may have been disconnected meanwhile
        known = Members(book.db).of(course.id, seen_before=began)
        listed = [_as_launched(book, course, each) for each in found.values()]
        gone = [each for each in known if each.subject not in found]
        is_empty = not _students(listed) and bool(_students(known) or not listed)
        is_exodus = _students(gone) > max(_FEW, _students(known) / 2) and not drop_many
        leavers = [] if is_empty or is_exodus else [replace(each, role="") for each in gone]
        follow_members(context, course, listed + leavers)
        LmsCourses(book.db).update(course.id, synced_at=began)
    if is_empty:
        raise LmsError(_("The LMS lists no students, so nobody was dropped."))
    if is_exodus:
        message = _(
            "{count} students are missing from the LMS's list, so nobody was dropped. If they have "
            "left, run `grade lti DIR --sync --drop-many`.",
            count=_students(gone),
        )
        raise LmsError(message)


def _as_launched(book: Gradebook, course: LmsCourse, account: LmsAccount) -> LmsAccount:
    """Moodle lists a non-editing teacher as a student. Only their launch tells them apart."""
    may_teach = course.product == "moodle" and account.role == "student"
    if may_teach and Members(book.db).role_in(course.id, account.subject) == "marker":
        return replace(account, role="marker")
    return account


def _students(accounts: list[LmsAccount]) -> int:
    return sum(each.role == "student" for each in accounts)


def _read_columns(context: Context, course: LmsCourse, lms: LmsServices) -> None:
    book, columns = context.book, LmsColumns(context.book.db)
    items = lms.columns(course) if course.columns_url else []
    with context.together() as context:
        LmsCourses(book.db).get(course.id)  # it may have been disconnected meanwhile
        for item in items:
            assignment_id = item.resource_id or ""
            if assignment_id in book.rules.assignments() and not columns.find(course.id, item.id):
                adopt_column(context, course, course.client_id, item.id, assignment_id)
            if column := columns.find(course.id, item.id):
                columns.note(column, course.client_id, column.opens)
                if item.score_maximum is not None:
                    columns.set_maximum(column, item.score_maximum)


def _deliver(book: Gradebook, column: LmsColumn, stopping: Callable[[], bool]) -> None:
    queue, began = ScoreQueue(book.db), now()
    course = LmsCourses(book.db).get(column.course)
    outage: LmsOutage | None = None
    with _services(book, course, column.client_id) as lms:
        while not stopping() and (page := queue.due(column.id, began, _PAGE)):
            zeros = cache(partial(Zeros, book, column.assignment, by_name=False))
            settled: list[Callable[[], None]] = []
            for queued in page:
                if stopping():
                    break
                score, look_at = _look(book, column, queued.student, zeros)
                settle = partial(queue.settle, queued)
                if score is None:
                    has_one = queued.stamped_at and _subject(book, column, queued.student)
                    settled.append(partial(settle, "outdated" if has_one else "held", look_at))
                elif score == queued.sent and queued.progress == "sent":
                    settled.append(partial(settle, "sent", look_at))
                elif outage:  # each would wait out its own time-out
                    settled.append(
                        partial(settle, "failed", _retry(queued), trouble=outage.message)
                    )
                else:
                    outage = _send(queue, lms, column, queued, score, look_at)
            with book.transaction():
                for each in settled:
                    each()


def _subject(book: Gradebook, column: LmsColumn, student_id: str) -> str | None:
    return Members(book.db).students_in(column.course, student_id).get(student_id)


def _send(
    queue: ScoreQueue,
    lms: LmsServices,
    column: LmsColumn,
    queued: QueuedGrade,
    score: LmsScore,
    look_at: datetime | None,
) -> LmsOutage | None:
    at = now()
    if queued.stamped_at:  # Moodle takes a score only in a later whole second than the last
        at = max(at, queued.stamped_at.replace(microsecond=0) + timedelta(seconds=1))
    queue.begin(queued, at)
    last_work = queued.sent and queued.sent.submitted_at
    try:
        lms.send(column.url, score, at, is_new_work=score.submitted_at not in (None, last_work))
    except LmsError as error:
        queue.settle(queued, "failed", _retry(queued), trouble=error.message)
        return error if isinstance(error, LmsOutage) else None
    queue.settle(queued, "sent", look_at, sent=score)
    return None


def _retry(queued: QueuedGrade) -> datetime:
    return now() + min(_FIRST_PAUSE * (1 << min(queued.tries, 10)), SYNC_EVERY / 2)


def _look(
    book: Gradebook, column: LmsColumn, student_id: str, zeros: Callable[[], Zeros]
) -> tuple[LmsScore | None, datetime | None]:
    """The score that may be sent, if any, and when the clock may next change that."""
    at = now()
    with book.db.snapshot():
        if (subject := _subject(book, column, student_id)) is None:
            return None, None
        grade = book.grade(column.assignment, student_id)
        shown = shown_grade(book, grade, grade.audience(at))
        if column.missing_zero and grade.state == "missing":
            grade = shown = zeros().apply(grade)
    is_seen = grade.terms.settings.has_opened(at) and shown.is_final and shown.score == grade.score
    if not (grade.is_final and grade.is_published and is_seen and grade.max_score > 0):
        return None, _next_change(grade, at)
    submitted_at = shown.counted.attempt.submitted_at if shown.counted else None
    return LmsScore(subject, grade.score, grade.max_score, submitted_at), _next_change(grade, at)


def _next_change(grade: Grade, at: datetime) -> datetime | None:
    """An assignment opens, a release comes into force, or late days run out."""
    moments = [grade.terms.settings.opens, grade.due]
    if grade.due:
        moments.append(grade.due + timedelta(days=grade.terms.free_days))
    return min((each for each in moments if each and each >= at), default=None)
