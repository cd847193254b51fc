"""Scoring one's own write-up, and who may see what a good one covers."""

import os
import subprocess
import sys
import zipfile

import msgspec
import pytest

from grader.authoring.release import released_course
from grader.authoring.tree import write_tree
from grader.platforms.bundles import classroom50_files, write_gradescope_zip
from grader.progress.history import Graded, history_file

SECRET = "A table of sample inputs or a plot is not a proof"


@pytest.fixture
def written(course):
    title = course.outline.title.source
    event = Graded(
        course=title, assignment="hw10", score=0, out_of=85, passed=[], fresh=False,
        written=["discussion"],
    )  # fmt: skip
    history_file().write_bytes(msgspec.json.encode(event))


def test_the_guide_shows_only_after_the_write_up_is_written(grade, put_sample, tmp_path):
    work = tmp_path / "hw10"
    grade("start", "hw10", work, "--lang", "zh")
    assert "grade mark" not in grade("submit", work).stdout
    early = grade("mark", "hw10", "--write-up")
    assert (early.returncode, early.stdout) == (2, "")
    assert "First write your own answer" in early.stderr
    assert "grade mark hw10 --write-up" in grade("submit", put_sample("hw10", work)).stdout
    assert not any(SECRET in path.read_text("utf-8") for path in (work / "feedback").iterdir())
    assert SECRET in grade("mark", "hw10", "--write-up").stdout
    assert "都不算证明" in grade("mark", "hw10", "--write-up", "--lang", "zh").stdout


def test_scores_add_up_over_several_commands_and_the_latest_counts(grade, written):
    first = grade("mark", "hw10", "--score", "proof=2", "--score", "method=4.5")
    assert "6.5 / 10" in first.stdout and "--score=generalisation=N" in first.stdout
    grade("mark", "hw10", "--score", "proof = 5", "--score", "generalisation=0")
    assert "9.5 / 15" in grade("progress").stdout


@pytest.mark.parametrize("bad", ["method=6", "method=-1", "method=nan", "method", "other=1"])
def test_one_bad_score_saves_none(grade, written, bad):
    before = history_file().read_bytes()
    run = grade("mark", "hw10", "--score", "proof=2", "--score", bad)
    assert run.returncode == 2 and "method" in run.stderr
    assert history_file().read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_for_each_score(written):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"9\n4\n\n5\n")
    command = [sys.executable, "-P", "-m", "grader", "mark", "hw10", "--write-up"]
    run = subprocess.run(command, stdin=terminal, capture_output=True, encoding="utf-8")
    os.close(keyboard)
    os.close(terminal)
    assert "from 0 to 5" in run.stderr
    assert "9 / 10" in run.stdout


def test_a_student_in_a_class_is_refused(grade, course, written, tmp_path):
    write_tree(released_course([course.assignment("hw10")]), tmp_path)
    login = {"GRADE_SERVER": "http://localhost:1", "GRADE_TOKEN": "grade_x"}  # never contacted
    for env in (login, {"GRADE_COURSE": str(tmp_path)}):
        run = grade("mark", "hw10", "--write-up", env=env)
        assert (run.returncode, run.stdout) == (2, "")
        assert "your teacher marks" in run.stderr


def test_no_release_or_bundle_holds_the_guide(course, tmp_path):
    assignment = course.assignment("hw10")
    write_gradescope_zip(assignment, tmp_path / "a.zip", "en", 768, None)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    for files in (zipped, released_course([assignment]), classroom50_files(assignment, "zh")):
        for words in (SECRET, "都不算证明"):
            assert [name for name, data in files.items() if words.encode() in data] == []
