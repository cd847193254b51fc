"""What this server asks of an LMS: a course's members and columns, and to take a score."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, cast
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Struct, field
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector

from grader.gradebook.lti import LmsCourse, Registration
from grader.gradebook.lti_members import LmsAccount
from grader.gradebook.passback import LmsScore
from grader.lms.lti import LmsError, LmsOutage
from grader.lms.lti.accounts import account_of
from grader.lms.lti.tool import LmsSession, asking_lms, refusal, with_key
from grader.text import _

SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
_MOST_PAGES = 2000


class _Message(Struct):
    custom: Any = field(name="https://purl.imsglobal.org/spec/lti/claim/custom", default=None)


class _Member(Struct):
    user_id: str | int  # Moodle's is a number
    roles: list[str] = []
    status: str = "Active"
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None
    message: list[_Message] = []


class _Listed(Struct):
    id: str | int


class _MemberPage(Struct):
    context: _Listed
    members: list[_Member]


class LineItem(Struct, rename="camel"):
    id: str  # its address
    resource_id: str | None = None  # the assignment for which it was placed
    score_maximum: float | None = None


class LmsServices(ServiceConnector):
    """One conversation with an LMS. It keeps its access tokens until they expire."""

    def __init__(self, registration: Registration, key: bytes) -> None:
        super().__init__(with_key(registration, key), LmsSession())
        self._tokens: dict[str, tuple[str, float]] = {}

    def close(self) -> None:
        self._requests_session.close()

    def members(self, course: LmsCourse) -> list[LmsAccount]:
        """Those who are active, but not Canvas's test student: all of them, or else an error."""
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        url = course.members_url
        if course.product == "canvas":
            # It fills in custom parameters only for a link. The course's own id leaves nobody out.
            url += ("&" if "?" in url else "?") + urlencode({"rlid": course.context})
        with asking_lms():
            pages = [msgspec.convert(page, _MemberPage) for page in self._pages(MEMBERS, url, kind)]
        if any(str(page.context.id) != course.context for page in pages):
            raise LmsError(_("The LMS listed the members of another course."))
        return [
            account_of(
                *(course.issuer, str(each.user_id), each.roles),
                each.message[0].custom if each.message else None,
                *(each.name, each.email, each.lis_person_sourcedid),
            )
            for page in pages
            for each in page.members
            if each.status == "Active" and _TEST_USER not in each.roles
        ]

    def columns(self, course: LmsCourse) -> list[LineItem]:
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        with asking_lms():
            return [
                item
                for page in self._pages(COLUMNS, course.columns_url, kind)
                for item in msgspec.convert(page, list[LineItem], strict=False)
            ]

    def send(self, url: str, score: LmsScore, at: datetime, *, is_new_work: bool) -> None:
        """Always a score, and fully graded: Canvas and Moodle clear the grade for anything else."""
        grade = (
            Grade()
            .set_user_id(score.subject)
            .set_score_given(score.points)
            .set_score_maximum(score.maximum)
            .set_activity_progress("Completed")
            .set_grading_progress("FullyGraded")
            .set_timestamp(_time(at))
        )
        extra: dict[str, Any] = {_CANVAS_SUBMISSION: {"new_submission": is_new_work}}
        if score.submitted_at:
            extra["submission"] = {"submittedAt": _time(score.submitted_at)}
        service = AssignmentsGradesService(self, cast(Any, {"scope": [SCORES], "lineitem": url}))
        try:
            with asking_lms():
                service.put_grade(grade.set_extra_claims(extra))
        except LmsError as error:
            # Canvas's own limit on attempts must not keep a grade out.
            if not (is_new_work and "allowed attempts" in str(error.message)):
                raise
            self.send(url, score, at, is_new_work=False)

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:
            raise LmsOutage(refusal(error.response).message) from error

    def _pages(self, scope: str, url: str, kind: str) -> Iterator[object]:
        for page in islice(self.get_paginated_data([scope], url, accept=kind), _MOST_PAGES):
            yield page["body"]
            if not page["next_page_url"]:
                return
            if urlsplit(page["next_page_url"]).netloc != urlsplit(url).netloc:
                break  # our access token would go with the request
        raise LmsError(_("The LMS's list does not come to an end."))

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, good_until = self._tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < good_until else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in) / 2


def _time(at: datetime) -> str:
    return at.isoformat(timespec="milliseconds")
