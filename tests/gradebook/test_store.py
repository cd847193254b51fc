"""The file itself: versions, privacy, durability and sharing."""

import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.errors import UserError
from grader.gradebook import Gradebook, Move, Student
from grader.gradebook.database import Database
from grader.gradebook.schema import MIGRATIONS
from grader.intake import Submission
from grader.result import Note
from grader.text import _

UPLOADER = """
import os, sys, pathlib
from grader.gradebook import Gradebook
from grader.intake import Submission
book = Gradebook(pathlib.Path(sys.argv[1]))
for number in range(10):
    book.attempts.add("hw01", "s001", Submission({"a.py": os.urandom(9)}), source="server")
with book.transaction():
    book.attempts.add("hw01", "s002", Submission({}), source="server")
    os._exit(9)
"""


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_its_owner_can_read_it(book):
    files = list(book.folder.glob("gradebook.sqlite*"))
    assert len(files) == 3
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert book.db.value("PRAGMA journal_mode") == "wal"


def test_racing_creators_agree_on_one_key(tmp_path):
    def key(folder):
        with Gradebook(folder, create=True) as book:
            return book.key

    with ThreadPoolExecutor(6) as pool:
        keys = set(pool.map(key, [tmp_path / "a"] * 6))
    assert keys == {key(tmp_path / "a")}
    assert key(tmp_path / "b") not in keys


def test_migration_keeps_data_and_older_code_refuses_the_result(book):
    newer = Database(book.path, [*MIGRATIONS, ["ALTER TABLE students ADD nickname DEFAULT 'x';"]])
    assert newer.rows("SELECT id, nickname FROM students LIMIT 1") == [("s001", "x")]
    newer.close()
    with pytest.raises(UserError, match=rf"has format .*up to {len(MIGRATIONS)}"):
        Gradebook(book.folder)


def test_a_failed_migration_changes_nothing(book):
    with pytest.raises(UserError, match="no such table"):
        Database(book.path, [*MIGRATIONS, ["DELETE FROM students;"], ["DROP TABLE absent;"]])
    assert book.db.value("PRAGMA user_version") == len(MIGRATIONS)
    assert len(book.roster.students()) == 3


def test_other_files_are_refused_and_left_alone(tmp_path):
    path = tmp_path / "gradebook.sqlite"
    with pytest.raises(UserError, match="holds no gradebook"):
        Gradebook(tmp_path)
    other = sqlite3.connect(path)
    other.execute("CREATE TABLE recipes (name)")
    other.close()
    for content in (path.read_bytes(), b"id,name\n" * 100):
        path.write_bytes(content)
        with pytest.raises(UserError, match="a gradebook"):
            Gradebook(tmp_path, create=True)
        assert path.read_bytes() == content


def test_writers_that_die_lose_nothing_acknowledged_and_leave_nothing_half_done(book):
    writers = [subprocess.Popen([sys.executable, "-c", UPLOADER, book.folder]) for _n in range(2)]
    assert [writer.wait() for writer in writers] == [9, 9]
    assert [attempt.student for attempt in book.attempts.queue()] == ["s001"] * 20
    assert book.db.value("PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE audit SET who = 'x'",
        "DELETE FROM audit",
        "REPLACE INTO audit VALUES (1, '', '', '', '', '', '', '')",
    ],
)
def test_the_audit_record_is_append_only(book, sql):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        book.db.execute(sql)


def test_a_failed_part_of_a_transaction_spares_the_rest(book):
    with book.transaction():
        book.roster.enrol(Student("kept"), who="staff")
        with pytest.raises(UserError), book.transaction():
            book.roster.enrol(Student("lost"), who="staff")
            book.roster.get("nobody")
    assert book.roster.find("kept") and not book.roster.find("lost")


def test_files_and_notes_come_back_and_are_stored_once(book):
    work = Submission(
        {"a.py": b"\xff\x00", "数据/b.py": b""}, (Note(_("best")),), {"big.pt": _("no")}
    )
    for student in ("s001", "s002"):
        attempt = book.attempts.add("hw01", student, work, source="folder")
    again = book.attempts.submission(attempt.id)
    assert again == work and again.hash == attempt.hash
    assert again.notes[0].message.render("zh") == "最高分"
    assert book.db.value("SELECT count(*) FROM blobs") == 2


def test_the_queue_follows_the_version_and_a_regrade_lists_who_moved(room, book):
    first, second = room.hand_in("s001", 40), room.hand_in("s002", 60)
    broken = room.hand_in("s003", "error")
    assert book.attempts.queue() == []
    assert book.attempts.queue(with_errors=True) == [broken]
    room.revise()
    assert book.attempts.queue("hw01") == [first, second, broken]
    assert book.results.load(first.id).score == 70
    room.check(first, 60)
    room.check(second, 60)
    assert book.results.moved("hw01") == [Move("s001", first.id, 70, 90)]
    assert book.results.load(first.id).score == 90


def test_saving_a_result_again_replaces_it(room, book):
    attempt = room.hand_in("s001", "error")
    room.check(attempt, 60)
    assert book.results.load(attempt.id).score == 90
    assert book.db.value("SELECT count(*) FROM result_bodies") == 1


def test_grades_cross_pages_with_everyone_once(room, book):
    with book.transaction():
        for number in range(450):
            book.roster.enrol(Student(f"{number:04}"), who="staff")
    for id in ("0199", "0200", "s003"):
        room.hand_in(id, writeup="")
    grades = list(book.grades("hw01"))
    assert [grade.student for grade in grades] == book.roster.students()
    assert [grade.student.id for grade in grades if grade.is_final] == ["0199", "0200", "s003"]
    assert len(list(book.audit.entries())) == 455
