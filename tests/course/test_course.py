"""What holds for every bundled assignment. `grade validate` covers its sample submissions."""

import ast
import json

import pytest

from grader.authoring.starter import starter_files
from grader.course import load_course
from grader.disclosure import Audience
from grader.intake import submission_from_files
from grader.reports import render_json
from grader.reports.terminal import print_summary
from grader.samples import samples_of
from grader.text import current_language

IDS = load_course().ids

# Replaces one name of a right solution, so that the checks get as far as they can with the rest.
SPOIL = """
import torch as _torch
_junk = {junk}
{name} = lambda *arguments, **options: _junk
"""
JUNK = [
    "None",
    "float('nan')",
    "'text'",
    "[]",
    "[None, 1e300]",
    "[10**400] * 5",
    "{}",
    "_torch.zeros(2, 0, 3)",
    "_torch.nn.Identity()",
    "type('Equal', (), {'__eq__': lambda a, b: True})()",
]


def crashes(result):
    checks = [check for item in result.items for check in item.checks]
    return [check.staff_feedback.traceback for check in checks if check.status == "error"]


def test_the_course_has_a_warm_up_and_ten_assignments(course):
    assert course.ids == ["warmup", *(f"hw{number:02}" for number in range(1, 11))]


def test_no_rubric_gives_a_submission_more_time_than_it_needs(course):
    seconds = {each.id: each.rubric.limits.total_seconds for each in course.assignments()}
    # These two watch the student's whole training, which makes it several times slower.
    assert max(seconds.pop("hw07"), seconds.pop("hw09")) <= 120
    assert max(seconds.values()) <= 50


@pytest.mark.parametrize("assignment_id", IDS)
def test_each_has_three_right_samples_and_a_drawing(course, graded, assignment_id):
    samples = samples_of(course.assignment(assignment_id))
    assert sum(sample.kind == "right" for sample in samples) >= 3
    result = graded(assignment_id)
    assert result.score + result.pending == 100
    assert any(check.feedback.figures for item in result.items for check in item.checks)


@pytest.mark.parametrize("assignment_id", IDS)
@pytest.mark.parametrize(("language", "heading"), [("en", "Score"), ("zh", "得分")])
def test_the_starter_gets_0_and_next_steps(
    course, grader, capsys, assignment_id, language, heading
):
    current_language.set(language)
    files = starter_files(course.assignment(assignment_id), language, notebook=language == "zh")
    result = grader.grade(assignment_id, submission_from_files(files))
    shown = json.loads(render_json(result, Audience.STUDENT, language))
    assert (shown["score"], shown["pending"], shown["notes"]) == (0, 0, [])
    assert all(item["message"] for item in shown["items"])
    print_summary(result, Audience.STUDENT, None)
    printed = capsys.readouterr().out
    assert heading in printed
    assert "✗" not in printed  # nothing is wrong yet, only still to do


def test_a_new_learner_can_start_and_submit(grade, tmp_path):
    grade("start", "hw05", "--lang", "zh", "--notebook", cwd=tmp_path)
    run = grade("submit", "hw05", "--lang", "zh", cwd=tmp_path)
    result = json.loads((tmp_path / "hw05/feedback/result.json").read_bytes())
    assert (run.returncode, result["score"], result["pending"], result["notes"]) == (1, 0, 0, [])
    assert "得分" in run.stdout


@pytest.mark.slow
@pytest.mark.parametrize("assignment_id", IDS)
def test_junk_from_student_code_loses_points_and_crashes_no_check(
    course, graded, checkout, assignment_id
):
    code = (checkout / "reference" / assignment_id / "solution.py").read_text("utf-8")
    starter = ast.parse(course.assignment(assignment_id).starter("en")["solution.py"])
    asked_for = [node.name for node in starter.body if isinstance(node, ast.FunctionDef)]
    for number, name in enumerate(asked_for):
        for junk in JUNK[number % 2 :: 2]:
            spoilt = code.replace(f"def {name}(", "def _replaced(") + SPOIL.format(
                name=name, junk=junk
            )
            result = graded(assignment_id, files={"solution.py": spoilt})
            assert crashes(result) == [], (name, junk)
            assert result.lost_automatic_points, (name, junk)


@pytest.mark.parametrize("assignment_id", IDS)
def test_junk_in_answers_crashes_no_check(course, grader, assignment_id):
    starter = course.assignment(assignment_id).starter("en")
    for junk in (b"0", b"-1e99", b"[]", b"[0, 0]", b"{a: inf}"):
        files = {name: content.replace(b"TODO", junk) for name, content in starter.items()}
        assert crashes(grader.grade(assignment_id, submission_from_files(files))) == [], junk
