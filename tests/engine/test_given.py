import os
import time
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from grader.authoring.starter import starter_files
from grader.authoring.tree import write_tree
from grader.course import Course
from grader.errors import CourseError
from grader.grading import Grader
from grader.insights.code import code_lines
from grader.intake import Submission, read_submission, submission_from_files
from grader.platforms.bundles import classroom50_files
from grader.platforms.template import template_files

RUBRIC = """
title: Tiny
points: 20
items:
  - {id: first, title: First, points: 10}
  - {id: second, title: Second, points: 10}
"""
GIVEN = {
    "assignments/hw/given/lm/tools.py": "def double(x):\n    return 2 * x\n",
    "assignments/hw/given/scale.py": "SCALE = 3\n",
    "assignments/hw/given/data/numbers.csv": "7",
    "assignments/hw/given/notes.md": "How the data was made.",
    "assignments/other/given/later.txt": "not yet",
    "assignments/other/handout.md": "",
}
CHECKS = '''
@check("first")
def test_first(student):
    """Uses what is given."""
    expect(student.answer(), 42)

@check("second")
def test_second(student):
    """And again."""
    expect(student.answer(), 42)
'''
SOLUTION = """
from lm.mine import read
from lm.tools import double
from scale import SCALE
def answer():
    return double(read()) * SCALE
"""
MINE = b"def read():\n    return int(open('data/numbers.csv').read())\n"
WORK = {"solution.py": SOLUTION.encode(), "lm/mine.py": MINE}
EDITED = {"lm/tools.py": b"double = abs", "data/numbers.csv": b"0", "scale.py": b"SCALE = 3\r\n"}


@pytest.fixture
def course(tiny_course):
    return tiny_course(CHECKS, RUBRIC, GIVEN)


def test_given_files_lie_over_the_work(course):
    in_folder = {f"code/{name}": data for name, data in (WORK | EDITED).items()}
    with Grader(course) as grader:
        for files in (
            WORK,
            WORK | EDITED,
            WORK | {"scale/__init__.py": b"SCALE = 0", "data": b"a file"},
            in_folder | {"writeup.md": b"Mine."},
        ):
            assert grader.grade("hw", Submission(files)).score == 20


def test_a_released_copy_of_the_course_has_them_too(tiny_course, tmp_path):
    public = {"assignments/hw/test_public.py": "from grader.checks import *\n" + CHECKS}
    rubric = RUBRIC.replace("points: 10", "points: 10, public_points: 5")
    hw = tiny_course(CHECKS, rubric, GIVEN | public).assignment("hw")
    write_tree(template_files([hw], "en", notebook=False), released := tmp_path / "released")
    write_tree(WORK, released / "hw")
    course = Course(released)
    work = read_submission(released / "hw", course.assignment("hw").file_rules)
    with Grader(course) as grader:
        assert (dict(work.files), grader.grade("hw", work).score) == (WORK, 10)


@pytest.mark.parametrize("spawn", ["", "1"])
def test_given_data_cannot_be_changed_and_opens_nothing_else(course, monkeypatch, spawn):
    monkeypatch.setenv("GRADE_SPAWN", spawn)
    meddling = f"""
import os
def answer():
    value = double(read()) * SCALE
    for path, mode in [("data/numbers.csv", "w"), ({str(course.folder / "other/given/later.txt")!r}, "r")]:
        try:
            open(path, mode)
            return path
        except PermissionError:
            os.remove("data/numbers.csv") if mode == "w" else open("data/numbers.csv", "w").write("0")
    return value
"""  # noqa: E501
    with Grader(course) as grader:
        work = Submission(WORK | {"solution.py": (SOLUTION + meddling).encode()})
        assert grader.grade("hw", work).score == 20


def test_an_error_in_given_code_points_at_the_students_line(course):
    work = Submission(WORK | {"lm/mine.py": b"def read():\n    return None\n"})
    with Grader(course) as grader:
        where = grader.grade("hw", work).items[0].checks[0].feedback.findings[0].where
    assert (where.file, where.line) == ("solution.py", 6)


@pytest.mark.parametrize("is_zipped", [False, True])
def test_copies_are_not_handed_in(course, is_zipped):
    files = WORK | EDITED | {"notes.md": b"x" * 21 * 2**20}
    if is_zipped:
        with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
            for name, data in files.items():
                archive.writestr(f"hw/{name}", data)
        files = {"hw.zip": packed.getvalue()}
    work = submission_from_files(files, course.assignment("hw").file_rules)
    assert dict(work.files) == WORK
    assert [note.where.file for note in work.notes] == ["lm/tools.py"]


def test_copies_are_not_compared(course):
    lines = code_lines(Submission(WORK | EDITED), course.assignment("hw"))
    assert {line.file for line in lines} == set(WORK)


def test_they_go_out_with_the_starter_and_releases(course):
    hw = course.assignment("hw")
    assert starter_files(hw, "en")["data/numbers.csv"] == b"7"
    template = template_files([hw], "en", notebook=False)
    assert {"hw/lm/tools.py", "assignments/hw/given/lm/tools.py"} <= template.keys()
    assert "course/assignments/hw/given/scale.py" in classroom50_files(hw, "en")


def test_a_file_cannot_be_both_given_and_handed_in(tiny_course):
    course = tiny_course(CHECKS, RUBRIC + "files: [scale.py]", GIVEN)
    with Grader(course) as grader, pytest.raises(CourseError, match="would replace"):
        grader.grade("hw", Submission(WORK))


def test_large_data_is_read_for_the_version_only_when_it_changes(course, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADE_DATA", str(tmp_path / "user"))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 60)
    data = course.folder / "hw/given/big.bin"
    data.write_bytes(bytes(5 * 2**20))
    first = Course(course.root).assignment("hw").version
    opened, real_open = [], Path.open
    monkeypatch.setattr(Path, "open", lambda p, *a, **k: opened.append(p) or real_open(p, *a, **k))
    assert Course(course.root).assignment("hw").version == first
    assert data not in opened
    data.write_bytes(b"1" * 5 * 2**20)
    os.utime(data, (1, 1))
    assert Course(course.root).assignment("hw").version != first


def test_a_missing_package_stops_grading_with_the_command(tiny_course):
    course = tiny_course(CHECKS, RUBRIC + "requires: [numpy>=1, 'numpy<1', no-such-package]", GIVEN)
    with Grader(course) as grader, pytest.raises(CourseError) as refusal:
        grader.grade("hw", Submission(WORK))
    assert str(refusal.value).endswith("-m pip install 'numpy<1' no-such-package")


def test_releases_and_bundles_install_what_is_required(tiny_course):
    hw = tiny_course(CHECKS, RUBRIC + "requires: [tqdm>=4]", GIVEN).assignment("hw")
    bundle, template = classroom50_files(hw, "en"), template_files([hw], "en", notebook=False)
    assert bundle["engine/course-requirements.txt"] == b"tqdm>=4\n"
    assert b"tqdm==" in bundle["engine/constraints.txt"]
    assert b"-r .grader/course-requirements.txt" in template["README.md"]


def test_an_option_for_pip_is_no_requirement(tiny_course):
    with pytest.raises(CourseError, match=r"requires\[0\]"):
        tiny_course(CHECKS, RUBRIC + "requires: ['--pre']").assignment("hw")
