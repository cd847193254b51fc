"""Reports of what the engine really gives, whose wording the reports partly rely on."""

import pytest

from grader.disclosure import Audience
from grader.grading import Grader, crashed
from grader.intake import submission_from_files
from grader.reports import render_report
from grader.reports.plain import summary_text
from grader.reports.wording import is_unstarted


def test_a_crash_is_no_thing_to_fix_and_staff_get_its_traceback_once(course):
    result = crashed(course.assignment("hw01"), "ZeroDivisionError")
    student = render_report(result, Audience.STUDENT, "en")
    assert "not your fault" in student
    assert "First thing to fix" not in student
    assert "ZeroDivisionError" not in student
    assert render_report(result, Audience.STAFF, "en").count("ZeroDivisionError") == 1


@pytest.mark.parametrize("assignment_id", ["hw01", "hw03", "hw05"])
def test_a_real_starter_reads_as_next_steps(course, assignment_id):
    starter = submission_from_files(course.assignment(assignment_id).starter("en"))
    with Grader(course, own_work=True) as grader:
        result = grader.grade(assignment_id, starter)
    assert is_unstarted(result)
    assert "Start here" in summary_text(result, Audience.STUDENT, "en")
