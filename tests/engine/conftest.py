from textwrap import dedent

import pytest

from grader.course import Course
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import submission_from_files

RUBRIC = """
title: Tiny
points: 20
items:
  - {id: first, title: First, points: 10}
  - {id: second, title: Second, points: 10}
mistakes:
  slip: {title: A slip, hint: Look again., items: [first]}
"""
IMPORTS = "import pytest\nfrom grader.checks import *\nfrom grader.figures import Flow\n"
ALWAYS_PASSES = '\n@check("{0}")\ndef test_{0}_passes():\n    """Passes."""\n'


@pytest.fixture
def tiny_course(tmp_path):
    """Write a course whose `hw` has these checks, and a passing one for an item with none."""

    def write(checks="", rubric=RUBRIC, files=None):
        filler = [ALWAYS_PASSES.format(i) for i in ("first", "second") if f'k("{i}"' not in checks]
        contents = {
            "assignments/course.yaml": "title: Tiny\nknowledge: {idea: {title: Idea}}",
            "assignments/hw/test_hidden.py": IMPORTS + dedent(checks) + "".join(filler),
            "rubrics/hw.yaml": rubric,
            **(files or {}),
        }
        for name, content in contents.items():
            (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "course" / name).write_text(dedent(content), "utf-8")
        return Course(tmp_path / "course")

    return write


@pytest.fixture
def run_checks(tiny_course):
    def run(checks, code="pass", key=PRACTICE_KEY):
        with Grader(tiny_course(checks)) as grader:
            work = submission_from_files({"solution.py": dedent(code).encode()})
            return grader.grade("hw", work, key)

    return run
