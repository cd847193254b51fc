"""`grade submit`, as a student runs it."""

import json
import shutil

import pytest


@pytest.fixture
def work(checkout, tmp_path):
    return shutil.copytree(checkout / "reference/hw01", tmp_path / "hw01")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_right_work_exits_0_and_is_left_unchanged(grade, work):
    with (work / "solution.py").open("a") as file:
        file.write("print('noise'); open('answers.yaml', 'w').close()\n")
    before = contents(work)
    first, again = (grade("submit", ".", "--json", cwd=work) for _ in range(2))
    result = json.loads(first.stdout)
    assert (first.returncode, result["schema"], result["score"]) == (0, 1, 100)
    assert again.stdout == first.stdout == (work / "feedback/result.json").read_text("utf-8")
    assert contents(work) == before


def test_the_report_may_be_written_beside_the_work(grade, work):
    assert [grade("submit", work, "--out", work).returncode for _ in range(2)] == [0, 0]


def test_a_missing_file_costs_only_its_own_items(grade, work):
    (work / "answers.yaml").unlink()
    run = grade("submit", work, "--fresh")
    assert run.returncode == 1
    assert "50 / 100" in run.stdout
    assert "answers.yaml" in run.stdout


def test_nothing_to_grade_exits_2_with_a_report(grade, tmp_path):
    (tmp_path / "hw01.zip").write_bytes(b"PK\x03\x04 cut short")
    assert grade("submit", tmp_path / "hw01.zip").returncode == 2
    assert json.loads((tmp_path / "feedback/result.json").read_bytes())["problem"]


def test_a_fault_in_a_check_exits_3(grade, tiny_course, work):
    course = tiny_course('@check("first")\ndef test_it():\n    "Crashes."\n    1 / 0')
    assert grade("--course", course.root, "submit", work, "--assignment", "hw").returncode == 3


def test_an_unknown_assignment_is_named_in_the_users_language(grade, work):
    run = grade("submit", work, "--assignment", "hw99", "--lang", "zh")
    assert run.returncode == 2
    assert "没有作业 `hw99`" in run.stderr


def test_optimised_python_is_refused_rather_than_skipping_asserts(grade, work):
    run = grade("submit", work, env={"PYTHONOPTIMIZE": "1"})
    assert run.returncode == 2
    assert "-O" in run.stderr


def test_output_that_is_redirected_is_utf_8_whatever_the_locale(grade):
    legacy = {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "LC_ALL": "C"}
    assert grade("list", "--lang", "zh", env=legacy).stdout == grade("list", "--lang", "zh").stdout
