from textwrap import dedent

import pytest

from grader.authoring.tree import write_tree
from grader.course import Course
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import submission_from_files

RUBRIC = """
title: Training
points: 10
imports: [torch]
items:
  - {id: training, title: Training, points: 10, public_points: 10}
"""


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """One course with an assignment for each set of checks, and one Grader for them all."""
    graders = []

    def make(checks, references=None, files=None):
        contents = {"assignments/course.yaml": "title: Toy\nknowledge: {}"}
        for name, text in checks.items():
            header = "import numpy as np\nfrom grader.checks import *\n"
            contents[f"assignments/{name}/test_public.py"] = header + dedent(text)
            contents[f"rubrics/{name}.yaml"] = RUBRIC
        for name, text in (references or {}).items():
            contents[f"reference/{name}/solution.py"] = text
        root = tmp_path_factory.mktemp("course")
        write_tree({name: text.encode() for name, text in (contents | (files or {})).items()}, root)
        graders.append(ToyGrader(Course(root), own_work=True))
        return graders[-1]

    yield make
    for grader in graders:
        grader.close()


class ToyGrader(Grader):
    def result(self, assignment, code, key=PRACTICE_KEY, file="solution.py"):
        result = self.grade(assignment, submission_from_files({file: code.encode()}), key)
        for check in result.items[0].checks:
            assert check.status != "error", check.staff_feedback.traceback
        return result

    def named(self, assignment, code, **options):
        """Each mistake of work that fails, with the text of its line."""
        result = self.result(assignment, code, **options)
        assert result.score < 10
        findings = [f for check in result.items[0].checks for f in check.feedback.findings]
        return {f.mistake: f.where and f.where.source for f in findings if f.mistake}
