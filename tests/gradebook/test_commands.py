"""The commands that read and change the gradebook."""

import json
import re
import shutil
import zipfile

import pytest

from grader.course import load_course

DEADLINE = "--due", "2027-03-01 23:59", "--zone", "Asia/Shanghai", "--late-penalty", 10


def reported(room, student):
    path = room.folder / "hw01" / student / "result.json"
    return json.loads(path.read_text(encoding="utf-8"))["score"]


def test_each_change_reaches_the_grade_the_report_and_the_audit(room):
    room.hand_in("s001", 40, "", at="2027-03-01 16:30")
    assert "2027-03-01 23:59:59 Asia/Shanghai" in room.run("policy", "hw01", *DEADLINE)
    assert reported(room, "s001") == 60
    assert re.search(r"Late penalty +-10 +days late: 1", room.run("gradebook", "hw01", "s001"))

    shown = room.run("adjust", "hw01", "s001", "--due", "2027-03-02 12:00", "--why", "Ill")
    assert "Final grade: 70/100" in shown and reported(room, "s001") == 70
    shown = room.run(
        "adjust", "hw01", "s001", "--item", "code", "--score", "55,5", "--comment", "OK"
    )
    assert "set by teacher; the checks gave 40. OK" in shown and reported(room, "s001") == 85.5
    room.run("policy", "hw01", "--drop", "theory")
    assert reported(room, "s001") == 55.5
    room.run("policy", "hw01", "--restore", "theory")
    assert re.search(r"s001 +Student 001 +85.5/100 +final", room.run("gradebook", "hw01"))

    assert re.search(r"teacher +hw01 +s001 +Extended deadline: none → .*\(Ill\)", room.run("audit"))
    assert "Extended" not in room.run("audit", "--student", "s002")


def test_best_and_a_time_given_by_hand(room):
    room.hand_in("s001", 60, "")
    room.hand_in("s001", 10, "")
    room.hand_in("s002", 60, "", marked_late=True)
    room.run("policy", "hw01", "--count", "best", *DEADLINE)
    assert reported(room, "s001") == 90
    assert "final 1, may be late, time unknown 1, nothing handed in 1" in room.run("gradebook")
    room.run("adjust", "hw01", "s002", "--submitted", "2027-03-03 01:00")
    assert room.outcome("s002") == ("final", 70)


def test_who_has_not_handed_in(room):
    room.hand_in("s001")
    room.run("adjust", "hw01", "s002", "--excuse")
    assert re.findall(r"^s00\d", room.run("roster", "--missing", "hw01"), re.M) == ["s003"]
    room.run("roster", "--remove", "s003")
    assert "Not handed in: 0" in room.run("roster", "--missing", "hw01")


def test_attempts_and_release(room, book):
    room.run("policy", "hw01", "--attempts", 3, "--release", "--optional")
    room.run("adjust", "hw01", "s001", "--extra-attempts", 2)
    grade = book.grade("hw01", "s001")
    assert (grade.attempt_limit, grade.optional, book.rules.settings("hw01").released) == (5, 1, 1)
    room.run("policy", "hw01", "--attempts", 0)
    assert book.grade("hw01", "s001").attempt_limit is None


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["policy", "hw01", "--due", "2027-03-01 23:59"], "--zone"),
        (["policy", "hw01", "--count", "best", "--drop", "nothing"], "no item `nothing`"),
        (["policy", "hw01", "--late-penalty", "nan"], "percentage"),
        (["policy", "hw99"], "no assignment `hw99`"),
        (["adjust", "hw01", "nobody", "--excuse"], "no student `nobody`"),
        (["adjust", "hw01", "s001", "--excuse", "--score", 101], "0 to 100"),
        (["adjust", "hw01", "s001", "--item", "code", "--score", 1], "no result"),
        (["adjust", "hw01", "s001", "--due", "2027-03-01 23:59"], "set that first"),
        (["roster", "--alias", "s001", "42"], "platform:name"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(room, book, words, reason):
    before = list(book.db.connection.iterdump())
    assert reason in room.run(*words, status=2)
    assert list(book.db.connection.iterdump()) == before


def test_a_class_can_be_set_up_before_any_work_arrives(grade, room, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("id,name\n007,\x1b[31m学生\n", encoding="utf-8")
    folder = tmp_path / "new"
    assert grade("policy", folder, "hw02", *DEADLINE, "--course", room.root).returncode == 0
    assert "Added: 1" in grade("roster", folder, roster).stdout
    listing = grade("gradebook", folder, "hw02", "--lang", "zh").stdout
    assert re.search(r"007 +学生 +- +未提交", listing)


@pytest.mark.parametrize("command", ["policy", "teams"])
def test_looking_at_a_mistyped_folder_makes_no_gradebook(grade, tmp_path, command):
    done = grade(command, tmp_path / "gardes", "hw01")
    assert done.returncode == 2
    assert "holds no gradebook" in done.stderr
    assert not (tmp_path / "gardes").exists()


def test_a_new_gradebook_is_announced_once(grade, tmp_path):
    words = ["policy", tmp_path / "gardes", "hw01", *DEADLINE]
    assert "Started a new gradebook" in grade(*words).stdout
    assert "Started a new gradebook" not in grade(*words).stdout


def test_a_forgotten_course_never_brings_in_the_bundled_checks(grade, room, book, tmp_path):
    room.hand_in("s001", 60, "")
    before = list(book.db.connection.iterdump())
    for words in (
        ["batch", tmp_path, "--assignment", "hw01", "--out", room.folder],
        ["regrade", room.folder, "hw01"],
        ["report", room.folder, "hw01"],
        ["policy", room.folder, "hw09", *DEADLINE],
        ["serve", room.folder, "--port", "0"],
    ):
        done = grade(*words, timeout=120)
        assert done.returncode == 2
        assert "Name its folder with `--course`" in done.stderr
    assert list(book.db.connection.iterdump()) == before


def test_an_edited_copy_of_the_bundled_course_is_not_taken_for_it(grade, tmp_path):
    copy, grades = tmp_path / "copy", tmp_path / "grades"
    for name in ("assignments", "rubrics"):
        shutil.copytree(load_course().root / name, copy / name)
    assert grade("policy", tmp_path / "same", "hw01", *DEADLINE, "--course", copy).returncode == 0
    assert grade("policy", tmp_path / "same", "hw02", *DEADLINE, cwd=copy).returncode == 0
    with (copy / "rubrics/hw01.yaml").open("a") as rubric:
        rubric.write("\n# edited\n")
    assert "Add `--course .`" in grade("policy", grades, "hw01", *DEADLINE, cwd=copy).stderr
    assert grade("policy", grades, "hw01", *DEADLINE, "--course", copy).returncode == 0
    assert "Name its folder" in grade("policy", grades, "hw02", *DEADLINE).stderr


def test_in_another_courses_folder_the_bundled_one_is_not_assumed(grade, room):
    done = grade("list", cwd=room.root)
    assert done.returncode == 2
    assert "Add `--course .`" in done.stderr
    assert grade("list", "--course", ".", cwd=room.root).returncode == 0


def test_a_time_given_by_hand_does_not_revive_earlier_work(room):
    room.hand_in("s001", 10, "")
    room.hand_in("s001", 60, "", marked_late=True)
    room.run("adjust", "hw01", "s001", "--submitted", "2020-01-01 10:00", "--zone", "UTC")
    assert room.outcome("s001") == ("final", 90)


def test_the_files_behind_a_grade_can_be_saved(room, tmp_path):
    room.hand_in("s001", 10, "")
    room.run("gradebook", "hw01", "s001", "--files", tmp_path / "work.zip")
    with zipfile.ZipFile(tmp_path / "work.zip") as archive:
        assert archive.read("hw.py") == b"x = 10"
