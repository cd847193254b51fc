"""Adding, correcting, dropping and restoring one student, and what that does to their token."""

import csv
import sqlite3
from contextlib import closing

from grader.gradebook import Alias, Gradebook
from grader.gradebook.access import Access, Person
from grader.gradebook.database import Database
from grader.gradebook.schema import MIGRATIONS


def issued(room, path):
    room.run("token", "--out", path)
    with path.open(encoding="utf-8-sig") as file:
        return {row["id"]: row["token"] for row in csv.DictReader(file)}


def test_dropping_ends_access_across_imports_and_new_tokens(room, book, tmp_path):
    token = issued(room, tmp_path / "first.csv")["s001"]
    session = Access(book).begin_session(token)
    room.run("roster", "--drop", "s001")
    (tmp_path / "roster.csv").write_text("id\ns001\ns002\ns003\nlate\n")
    assert "still so until you restore them: s001" in room.run("roster", tmp_path / "roster.csv")
    assert list(issued(room, tmp_path / "second.csv")) == ["late"]
    assert "not on the roster" in room.run("token", "--student", "s001", status=2)
    assert "Restore them" in room.run("roster", "--add", "s001", status=2)
    assert "letter case" in room.run("roster", "--add", "S001", status=2)

    room.run("roster", "--restore", "s001")
    assert Access(book).by_token(token) is Access(book).by_session(session) is None
    assert list(issued(room, tmp_path / "third.csv")) == ["s001"]


def test_a_revoked_token_comes_back_only_by_name(room, book, tmp_path):
    issued(room, tmp_path / "first.csv")
    room.run("token", "--student", "s002", "--revoke")
    assert "New tokens: 0.\nRevoked" in room.run("token", "--out", tmp_path / "second.csv")
    assert Access(book).by_token(room.run("token", "--student", "s002")).name == "s002"


def test_a_dropped_student_leaves_counts_and_exports_and_keeps_their_work(room, book, tmp_path):
    room.hand_in("s001", 60, "")
    book.roster.add_alias("s001", Alias("canvas", "41"), who="staff")
    room.run("roster", "--drop", "s001", "--drop", "s002")
    assert "Not handed in: 1." in room.run("roster", "--missing", "hw01")
    out = tmp_path / "out.csv"
    assert "dropped students, which is left out: s001" in room.run(
        "export", "hw01", "--missing-zero", "--out", out
    )
    assert [line[:4] for line in out.read_text("utf-8-sig").splitlines()[1:]] == ["s003"]
    assert "belongs to `s001`" in room.run("roster", "--alias", "s003", "canvas:41", status=2)
    room.run("roster", "--restore", "s001")
    assert [grade.score for grade in book.grades("hw01")] == [90, 0]


def test_a_corrected_id_keeps_work_marks_and_token(room, book):
    room.hand_in("s001")
    room.review("s001", idea=6, proof=2)
    token = room.run("token", "--student", "s001")
    room.run("roster", "--correct", "s001", "--id", "s100", "--name", "Renamed", "--email", "")
    assert room.outcome("s100") == ("final", 98)
    assert (book.roster.get("s100").name, book.roster.get("s100").email) == ("Renamed", "")
    assert Access(book).by_token(token) == Person("student", "s100")
    assert [path.name for path in (book.folder / "hw01").iterdir()] == ["s100"]
    assert "Another student" in room.run("roster", "--correct", "s100", "--id", "s002", status=2)


def test_adding_twice_is_harmless_and_overwrites_nobody(room, book):
    for _twice in range(2):
        room.run("roster", "--add", "s004", "--name", "Student 004")
    assert "other details" in room.run("roster", "--add", "s004", "--name", "Other", status=2)
    room.run("roster", "--add", "s005", "--drop", "nobody", status=2)
    assert [student.name for student in book.roster.students()][3:] == ["Student 004"]


def test_removals_and_revocations_of_version_1_still_hold(tmp_path):
    Database(tmp_path / "gradebook.sqlite", MIGRATIONS[:1]).close()
    with closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db, db:
        for id, on_roster in [("removed", 0), ("revoked", 1), ("stranger", 0), ("new", 1)]:
            db.execute(
                "INSERT INTO students VALUES (?, '', '', '', ?, ?, ?)", (id, on_roster, id, id)
            )
        db.execute("INSERT INTO tokens VALUES ('hash', 'removed', NULL, '2027-01-01')")
        db.executemany(
            "INSERT INTO audit VALUES (NULL, '2027-01-01', 'staff', ?, '', ?, ?, '')",
            [
                ("roster", "removed", "on_roster: true -> false"),
                ("token", "revoked", "revoked: student revoked"),
            ],
        )
    with Gradebook(tmp_path) as book:
        assert book.roster.dropped() == ["removed"]
        assert Access(book).holders("student") == {}
        assert [student.id for student in Access(book).waiting()] == ["new"]
