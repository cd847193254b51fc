"""Each router names who may use it, so that a route added to it is guarded from the start."""

from grader.lms import lti
from grader.server.routes import (
    access,
    account,
    audit,
    documents,
    exports,
    lti_staff,
    own_term,
    reading,
    regrades,
    requests,
    review,
    review_list,
    roster,
    staff_class,
    staff_student,
    starters,
    student_api,
    student_pages,
    teams,
    term,
)

API = [
    account.api,
    student_api.api,
    starters.api,
    own_term.api,
    review.api,
    requests.student_api,
    requests.staff_api,
]
PAGES = [
    account.pages,
    student_pages.pages,
    own_term.pages,
    starters.pages,
    reading.pages,
    staff_class.pages,
    staff_student.pages,
    roster.pages,
    term.pages,
    audit.pages,
    teams.pages,
    regrades.pages,
    access.pages,
    review.pages,
    review_list.pages,
    requests.student_pages,
    requests.staff_pages,
    documents.pages,
    exports.pages,
    lti_staff.pages,
]
if lti.is_installed():
    from grader.server.routes import lti_entry

    PAGES.append(lti_entry.pages)
