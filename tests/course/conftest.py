"""Grades edited copies of the course's sample submissions with one warm grader."""

import sys

import pytest

from grader.course import load_course
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import submission_from_files

sys.path.append(str(load_course().folder))  # for `common` and `oracles`


@pytest.fixture(scope="session")
def grader(course):
    with Grader(course) as grader:
        yield grader


@pytest.fixture(scope="session")
def graded(grader, sample_files):
    """`graded("hw01", edits=[("solution.py", old, new)], files={"answers.yaml": None})`.

    `base` is a sample under reference/, by default the full-marks one. `None` removes a file.
    """

    def run(assignment, base=None, edits=(), files=None, key=PRACTICE_KEY):
        work = sample_files(base or assignment)
        for name, old, new in edits:
            assert old.encode() in work[name], f"{name} does not contain {old!r}"
            work[name] = work[name].replace(old.encode(), new.encode())
        for name, content in (files or {}).items():
            work[name] = content.encode() if isinstance(content, str) else content
        kept = {name: content for name, content in work.items() if content is not None}
        return grader.grade(assignment, submission_from_files(kept), key)

    return run
