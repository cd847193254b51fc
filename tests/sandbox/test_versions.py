"""Choosing between versions of a program, with checks that make it harder."""

import pytest

from grader.course import load_course
from grader.disclosure import Audience, to_json
from grader.grading import Grader
from grader.intake import Submission

RUBRIC = """
title: Tiny
points: 100
items:
  - {id: open, title: Open, points: 50}
  - {id: other, title: Other, points: 50}
"""
CHECKS = '''
from grader.checks import check, expect, expect_error


@check("open")
def test_open(student):
    """It takes small numbers."""
    expect(student.take(5), 5)


@check("other"{options})
def test_other(student):
    """The other goal."""
    {body}
'''
OTHERS = {
    "raises": ("", "with expect_error(ValueError): student.take(50)"),
    "by-string": ("", "expect(getattr(student, 'rewsna'[::-1]), 42)"),
    "guessable": (", guessable=True", "expect(student.guess(), 42)"),
}
TAKE = "def take(n):\n    if n > N: raise ValueError\n    return n\n"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {"assignments/course.yaml": "title: Tiny\n"}
    for name, (options, body) in OTHERS.items():
        files[f"rubrics/{name}.yaml"] = RUBRIC
        files[f"assignments/{name}/test_hidden.py"] = CHECKS.format(options=options, body=body)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    with Grader(load_course(root)) as grader:
        yield lambda name, code: grader.grade(name, Submission({"solution.py": code.encode()}))


@pytest.mark.parametrize("code", [f"N = 100\nN = 10\n{TAKE}", f"N = 100\n{TAKE}N = 10"])
def test_an_expected_error_is_not_cured_by_an_older_value(grade, code):
    assert grade("raises", code).score == 100


def test_a_name_that_was_not_foreseen(grade):
    assert grade("by-string", f"N = 9\n{TAKE}answer = 42\nanswer = None").score == 100


def test_a_withheld_verdict_shows_nowhere(grade):
    code = "N, LATER = 9, {}\n" + TAKE + "G = 0\ndef guess(): print(G); return G\nG = LATER"
    right, wrong = (grade("guessable", code.format(guess)) for guess in (42, 41))
    assert (right.score, wrong.score) == (100, 50)
    shown = [to_json(result, Audience.STUDENT_WITH_ATTEMPTS, "en") for result in (right, wrong)]
    for document in shown:
        del document["submission_hash"], document["code_hash"]
    assert shown[0] == shown[1]
