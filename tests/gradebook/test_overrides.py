"""What staff decided stands until staff change it."""

import json

import pytest


def adjust(room, *words, student="s001", status=0):
    return room.run("adjust", "hw01", student, *words, status=status)


def exported(room):
    room.run("export", "hw01", "--out", room.root / "grades.csv")
    return (room.root / "grades.csv").read_text("utf-8-sig")


@pytest.mark.parametrize("counts", ["latest", "best"])
@pytest.mark.parametrize(
    ("words", "score"),
    [(["--score", 98], 98), (["--score", 0], 0), (["--item", "code", "--score", 5], 35)],
)
def test_new_work_waits_for_staff_to_keep_or_remove(room, book, counts, words, score):
    room.run("policy", "hw01", "--count", counts)
    room.hand_in("s001", 40, "")
    adjust(room, *words)
    room.hand_in("s001", 41, "")
    assert room.outcome("s001") == ("unconfirmed", score)
    assert [grade.student.id for grade in book.unconfirmed("hw01")] == ["s001"]
    assert json.loads((room.folder / "hw01/s001/result.json").read_bytes())["score"] == score
    assert f",{score}," not in exported(room)

    adjust(room, "--keep")
    adjust(room, "--keep")
    assert room.outcome("s001") == ("final", score)
    assert f",{score}," in exported(room)

    room.hand_in("s001", 42, "")
    assert room.outcome("s001") == ("unconfirmed", score)
    adjust(room, *words[:-1], "none")
    assert room.outcome("s001") == ("final", 72)


@pytest.mark.parametrize("item", [[], ["--item", "code"]])
@pytest.mark.parametrize("points", [0, 55])
def test_with_best_a_worse_upload_changes_nothing(room, item, points):
    room.run("policy", "hw01", "--count", "best")
    room.hand_in("s001", 40, "")
    adjust(room, *item, "--score", points)
    room.hand_in("s001", 39, "")
    assert room.outcome("s001") == ("final", points + 30 * bool(item))


@pytest.mark.parametrize("item", [[], ["--item", "code"]])
def test_with_best_work_that_beats_an_overridden_error_is_noticed(room, item):
    room.run("policy", "hw01", "--count", "best")
    room.hand_in("s001", "error", "")
    adjust(room, *item, "--score", 40)
    room.hand_in("s001", 50, "")
    assert room.outcome("s001")[0] == "unconfirmed"
    adjust(room, "--keep")
    assert room.outcome("s001")[0] == "final"


def test_first_work_after_a_grade_for_nothing_waits_too(room):
    adjust(room, "--score", 0)
    room.hand_in("s001", 60, "")
    assert room.outcome("s001") == ("unconfirmed", 0)


def test_the_same_files_or_the_same_writeup_are_not_new_work(room):
    room.hand_in("s001", 40)
    adjust(room, "--item", "writeup", "--score", 7)
    room.hand_in("s001", 50)
    assert room.outcome("s001") == ("final", 87)
    adjust(room, "--score", 98)
    room.hand_in("s001", 50)
    assert room.outcome("s001") == ("final", 98)


def test_an_override_comes_back_with_its_dropped_item(room):
    room.hand_in("s001", 40, "")
    adjust(room, "--item", "code", "--score", 55)
    room.run("policy", "hw01", "--drop", "code")
    assert room.outcome("s001") == ("final", 30)
    room.run("policy", "hw01", "--restore", "code")
    assert room.outcome("s001") == ("final", 85)


def test_a_comment_alone_rewords_and_neither_removes_nor_keeps(room, book):
    room.hand_in("s001", 40, "")
    assert "Nothing was changed" in adjust(room, "--comment", "Hello", status=2)
    adjust(room, "--score", 98)
    room.hand_in("s001", 41, "")
    adjust(room, "--comment", "After the appeal.")
    assert room.outcome("s001") == ("unconfirmed", 98)
    assert book.grade("hw01", "s001").override.comment == "After the appeal."


def test_removing_the_wrong_override_names_the_right_one(room):
    room.hand_in("s001", 40, "")
    adjust(room, "--item", "code", "--score", 55)
    assert "They have: code" in adjust(room, "--score", "none", status=2)


def test_a_refused_command_leaves_the_report(room):
    room.hand_in("s001", 40, "")
    adjust(room, "--excuse", "--score", 101, status=2)
    assert room.outcome("s001") == ("final", 70)
    assert "excused" not in (room.folder / "hw01/s001/report.html").read_text("utf-8")


@pytest.fixture
def stranger(room, book):
    room.hand_in(book.roster.admit("other").id, 40, "")


def test_a_join_keeps_the_decisions_on_both(room, book, stranger):
    room.run("policy", "hw01", "--due", "2027-03-01 23:59", "--zone", "UTC")
    adjust(room, "--due", "2027-03-05 23:59", "--item", "code", "--score", 55, student="other")
    adjust(room, "--extra-attempts", 2)
    room.run("roster", "--join", "s001", "other")
    grade = book.grade("hw01", "s001")
    assert (grade.state, grade.score, grade.due.day, grade.attempt_limit) == ("final", 85, 5, 12)


def test_a_join_that_brings_two_overrides_together_waits_for_staff(room, stranger):
    adjust(room, "--score", 0)
    adjust(room, "--score", 98, student="other")
    room.run("roster", "--join", "s001", "other")
    assert room.outcome("s001") == ("unconfirmed", 98)
    adjust(room, "--keep")
    assert room.outcome("s001") == ("final", 98)


def test_a_join_is_refused_while_two_scores_for_one_work_disagree(room, stranger):
    room.hand_in("s001", 40, "")
    adjust(room, "--score", 0)
    adjust(room, "--score", 98, student="other")
    assert "different scores" in room.run("roster", "--join", "s001", "other", status=2)
    adjust(room, "--score", "none")
    room.run("roster", "--join", "s001", "other")
    assert room.outcome("s001") == ("final", 98)


def test_a_teams_override_is_kept_and_removed_through_any_member(room, book):
    team = book.roster.admit(book.teams.add("hw01", "red")).id
    for member in ("s001", "s002"):
        book.teams.place("hw01", member, team, who="staff")
    room.hand_in(team, 40, "")
    adjust(room, "--score", 98, student=team)
    room.hand_in(team, 41, "")
    assert room.outcome("s002") == ("unconfirmed", 98)
    adjust(room, "--keep")
    assert room.outcome("s002") == ("final", 98)
    adjust(room, "--score", "none")
    assert room.outcome("s002") == ("final", 71)
