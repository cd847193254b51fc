"""What this server asks of an LMS: a course's members and columns, and to take a score."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, cast
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector

from grader.gradebook.lti import LmsAccount, LmsCourse, Registration
from grader.gradebook.passback import LmsScore
from grader.lms.lti import LmsError, LmsOutage
from grader.lms.lti.launch import account_of
from grader.lms.lti.tool import LmsSession, asking_lms, refusal, with_key
from grader.text import _

SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_MOST_PAGES = 2000


class _Member(Struct):
    user_id: str | int  # Moodle's is a number
    roles: list[str] = []
    status: str = "Active"
    name: str | None = None
    email: str | None = None
    lis_person_sourcedid: str | None = None


class _Listed(Struct):
    id: str | int


class _MemberPage(Struct):
    context: _Listed
    members: list[_Member]


class _LineItem(Struct, rename="camel"):
    id: str
    resource_id: str | None = None


class LmsServices(ServiceConnector):
    """One conversation with an LMS. It keeps its access tokens until they expire."""

    def __init__(self, registration: Registration, key: bytes) -> None:
        super().__init__(with_key(registration, key), LmsSession())
        self._tokens: dict[str, tuple[str, float]] = {}

    def close(self) -> None:
        self._requests_session.close()

    def members(self, course: LmsCourse) -> list[LmsAccount]:
        """Those who are active: all of them, or else an error."""
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        with asking_lms():
            pages = [
                msgspec.convert(page, _MemberPage)
                for page in self._pages(MEMBERS, course.members_url, kind)
            ]
        if any(str(page.context.id) != course.context for page in pages):
            raise LmsError(_("The LMS listed the members of another course."))
        return [
            account_of(
                *(course.issuer, str(each.user_id), each.roles),
                *(each.name, each.email, each.lis_person_sourcedid),
            )
            for page in pages
            for each in page.members
            if each.status == "Active"
        ]

    def columns(self, course: LmsCourse) -> dict[str, str]:
        """By address, the id under which each was placed."""
        kind = "application/vnd.ims.lis.v2.lineitemcontainer+json"
        with asking_lms():
            return {
                item.id: item.resource_id or ""
                for page in self._pages(COLUMNS, course.columns_url, kind)
                for item in msgspec.convert(page, list[_LineItem])
            }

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
        with asking_lms():
            service = AssignmentsGradesService(
                self, cast(Any, {"scope": [SCORES], "lineitem": url})
            )
            service.put_grade(grade.set_extra_claims(extra))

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
