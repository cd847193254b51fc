"""A rubric's `files` and `limits.file_mb`, from the folder to the grade."""

import pytest

from grader.errors import CourseError
from grader.grading import Grader
from grader.intake import read_submission

RUBRIC = """
title: Tiny
points: 10
files: [solution.py, lm/model.py, lm/optim.py, model.pt]
limits: {file_mb: 100}
items:
  - {id: first, title: First, points: 5}
  - {id: second, title: Second, points: 5}
"""
CHECK = '''
@check("first")
def test_size(student):
    """The checkpoint is whole."""
    expect(student.size(), 70_000_000)
'''


def test_a_package_and_a_large_checkpoint_are_graded(tiny_course, tmp_path):
    course, work = tiny_course(CHECK, RUBRIC), tmp_path / "work/wrapper"
    (work / "lm").mkdir(parents=True)
    (work / "solution.py").write_text("from lm.model import size")
    (work / "lm/model.py").write_text("import os\ndef size(): return os.path.getsize('model.pt')")
    with (work / "model.pt").open("wb") as checkpoint:
        checkpoint.truncate(70_000_000)
    submission = read_submission(work.parent, course.assignment("hw").file_rules)
    with Grader(course) as grader:
        result = grader.grade("hw", submission)
    assert result.score == 10
    assert [str(note.message) for note in result.notes] == [
        "`lm/optim.py` is missing. Add it to your submission."
    ]


@pytest.mark.parametrize("path", ["../a.py", "/a.py", "lm/"])
def test_a_path_outside_the_submission_is_the_course_s_fault(tiny_course, path):
    with pytest.raises(CourseError, match="Write a path inside the submission"):
        tiny_course(CHECK, RUBRIC.replace("model.pt", path)).assignment("hw")
