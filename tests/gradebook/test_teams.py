"""Teams that staff make and change. No change loses anybody's work."""

import random

import pytest

from grader.exports.review_sheet import tasks
from grader.gradebook.teams import original_work
from grader.operations import Context, reviews, roster
from grader.operations.teams import set_teams

TEAM = "team-hw01-red"


def scores(room):
    return [room.outcome(id)[1] for id in ("s001", "s002", "s003")]


def teams(room, *words, **options):
    return room.run("teams", "hw01", *words, **options)


def test_work_and_marks_from_before_become_the_teams(room, book):
    room.hand_in("s001", 50)
    room.review("s001", idea=6, proof=1)
    teams(room, "s001", "S002@example.edu", "--team", "Red")
    assert scores(room) == [87, 87, 0]
    room.review("s002", idea=6, proof=4, revision=1)
    room.run("adjust", "hw01", "s002", "--item", "code", "--score", "10")
    assert scores(room) == [90, 50, 0]
    teams(room, "s001", "--leave")
    assert scores(room) == [90, 50, 0]


def test_whoever_leaves_keeps_the_work_and_is_not_flagged_for_it(room, book):
    teams(room, "s001", "s002", "s003", "--team", "Red")
    room.hand_in(TEAM, 50, writeup="")
    room.run("adjust", "hw01", TEAM, "--item", "theory", "--score", "20")
    teams(room, "s003", "--leave")
    assert scores(room) == [70, 70, 70]
    assert len(list(original_work(book.grades("hw01")))) == 1
    room.hand_in(TEAM, 60, writeup="")
    assert scores(room) == [80, 80, 70]
    teams(room, "s003", "--team", "red")
    assert scores(room) == [80, 80, 80]
    teams(room, "s001", "s002", "s003", "--leave")
    assert scores(room) == [80, 80, 80]
    assert [grade.student.id for grade in book.grades("hw01")] == ["s001", "s002", "s003"]


def test_a_mistake_is_undone(room):
    room.hand_in("s001", 50, writeup="")
    teams(room, "s001", "s002", "--team", "Red")
    teams(room, "s002", "--leave", "--mistake")
    assert (room.outcome("s001"), room.outcome("s002")) == (("final", 80), ("missing", 0))


def test_the_right_sheet_after_a_wrong_one(room, tmp_path):
    room.hand_in("s001", 10, writeup="")
    room.hand_in("s002", 20, writeup="")
    sheet = tmp_path / "teams.csv"
    for rows, expected in (("AAB", [50, 50, 0]), ("ABA", [40, 50, 40]), ("ABA", [40, 50, 40])):
        lines = [f"s00{number},{team}组" for number, team in enumerate(rows, 1)]
        sheet.write_text("\n".join(["学号,小组", *lines]), "utf-8-sig")
        teams(room, "--from", sheet)
        assert scores(room) == expected


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("s001,A\ns009,A", "not on the roster"),
        ("s001,A\ns001,B", "two teams"),
        ("s001,A\ns002,\ns003,B", "merged cells"),
        ("", "lists no student"),
    ],
)
def test_a_faulty_sheet_changes_nothing(room, book, tmp_path, rows, reason):
    (sheet := tmp_path / "teams.csv").write_text(f"id,team\n{rows}", "utf-8")
    assert reason in teams(room, "--from", sheet, status=2)
    assert book.teams.all("hw01") == []


def test_one_members_extension_costs_no_teammate_a_penalty(room):
    room.run("policy", "hw01", "--due", "2020-03-01 12:00", "--zone", "UTC", "--late-penalty", "10")
    teams(room, "s001", "s002", "--team", "Red")
    room.run("adjust", "hw01", "s001", "--due", "2020-03-05 12:00")
    room.hand_in(TEAM, 60, writeup="", at="2020-03-04 12:00")
    assert scores(room) == [90, 90, 0]
    teams(room, "s002", "--leave")
    assert scores(room) == [90, 90, 0]


def test_the_last_to_leave_takes_no_work_into_another_team(room):
    teams(room, "s001", "--team", "Blue")
    teams(room, "s002", "s003", "--team", "Red")
    room.hand_in("team-hw01-blue", 10, writeup="")
    room.hand_in(TEAM, 60, writeup="")
    teams(room, "s002", "--team", "Green")
    teams(room, "s003", "--team", "Blue")
    assert scores(room) == [40, 90, 40]
    teams(room, "s003", "--leave", "--mistake")
    assert scores(room) == [40, 90, 90]


@pytest.mark.parametrize(
    "words", [("--join", "s003", TEAM), ("--restore", TEAM), ("--correct", TEAM, "--id", "x")]
)
def test_a_team_is_not_taken_for_a_student(room, words):
    teams(room, "s001", "s002", "--team", "Red")
    room.hand_in(TEAM, 50, writeup="")
    assert "is a team" in room.run("roster", *words, status=2)
    assert scores(room) == [80, 80, 0]


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 26, 44])
def test_random_changes_of_teams_lose_no_work_and_no_mark(room, book, seed):
    rng, ids = random.Random(seed), ["s001", "s002", "s003"]
    staff = Context(book, "staff", later=lambda _write_reports: None)
    marks, have_work = {}, set()
    for step in range(30):
        id = rng.choice(ids)
        counted = book.grade("hw01", id).counted
        event = rng.choice(["upload", "download", "mark", "mark", "move", "move", "move", "rename"])
        if event == "upload":
            at = f"2020-01-01 10:{step:02}"
            book.teams.share(room.hand_in(id, step, f"Words {step}.", at=at, source="server"))
            assert book.grade("hw01", id).counted.items[0].score == step
        elif event == "download":
            room.hand_in(id, step, f"Words {step}.")
            book.teams.gather("hw01", id)
        elif event == "mark" and counted:
            place = "hw01", id, "writeup", counted.items[-1].work
            points = {"idea": rng.randint(0, 6), "proof": 0}
            reviews.save_review(staff, *place, points, revision=book.marks.review(*place).revision)
            marks[id, place[-1]] = points["idea"]
            marks = {key: old for key, old in marks.items() if key[1] != place[-1] or key[0] == id}
        elif event == "move":
            set_teams(staff, "hw01", {id: rng.choice(["Red", "Red", "Blue", ""])})
        elif event == "rename":
            ids[ids.index(id)] = roster.correct_student(staff, id, id=f"{id}x").id

        grades = {each.student.id: each for each in book.grades("hw01")}
        assert list(grades) == ids
        assert have_work <= (have_work := {id[:4] for id in ids if grades[id].counted})
        for (id, work), points in marks.items():
            if id in grades and grades[id].work_of("writeup") == work:
                item = grades[id].counted.items[-1]
                assert (item.decided_by, item.score) == ("review", points)
        for team in book.teams.all("hw01"):
            if book.attempts.handed_in_by("hw01", team.id):
                assert len({grades[id].score for id in team.members}) == 1


def test_one_members_override_leaves_the_writeup_to_be_marked(room):
    room.hand_in("s001", 50)
    teams(room, "s001", "s002", "--team", "Red")
    room.run("adjust", "hw01", "s001", "--item", "writeup", "--score", "0")
    assert [task.student for task in tasks(room.book, "hw01")] == [TEAM]


def test_a_sheet_from_before_the_team_was_made_is_taken(room, tmp_path):
    room.hand_in("s001", 50)
    room.run("review", "hw01", "--out", tmp_path / "marking")
    teams(room, "s001", "s002", "--team", "Red")
    sheet = tmp_path / "marking/review.csv"
    sheet.write_bytes(sheet.read_bytes().replace(b"writeup,,", b"writeup,6,1"))
    room.run("review", "hw01", "--from", sheet)
    assert scores(room) == [87, 87, 0]
