"""A gradebook of version 1 opens whole. See version_1/README.md for what it holds."""

import csv
import json
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.cli import grade as command_group
from grader.gradebook import Alias, Deduction, Gradebook, student_view
from grader.gradebook.access import Access
from grader.gradebook.database import Database, pack
from grader.gradebook.lti import LmsCourses
from grader.gradebook.lti_members import LmsAccount, Members
from grader.gradebook.passback import LmsColumn, LmsColumns
from grader.gradebook.schema import MIGRATIONS
from grader.intake import Submission
from grader.text import Text

STORED = Path(__file__).parent / "version_1"
LOGINS = json.loads((STORED / "logins.json").read_text("utf-8"))
KILLED = """
import os, pathlib, sys
from grader.gradebook.database import Database
from grader.gradebook.database import pack
from grader.gradebook.schema import MIGRATIONS

def die(connection):
    connection.execute("PRAGMA cache_size = 1")  # so that the changes so far reach the disk
    connection.execute("UPDATE blobs SET content = zeroblob(20000)")
    os.kill(os.getpid(), 9)

first, *later = MIGRATIONS
parts = [part for step in later for part in step]
parts = parts[: round(len(parts) * float(sys.argv[2]))]
Database(pathlib.Path(sys.argv[1]), [first, [*parts, die]])
"""


def restore(folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as db:
        db.executescript((STORED / "gradebook.sql").read_text("utf-8"))
    return folder


def query(folder, sql):
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as db:
        return db.execute(sql).fetchall()


def run(*words):
    ran = CliRunner().invoke(command_group, map(str, words))
    assert ran.exit_code in (0, 1), ran.output
    return ran.output


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def assert_same_grades(folder):
    for name, word in [("tiny", "tiny"), ("twice", "twice"), ("course", "--missing-zero")]:
        run("export", folder, word, "--out", folder / f"{name}.csv")
        then, now = rows(STORED / f"{name}.csv"), rows(folder / f"{name}.csv")
        assert [{column: row[column] for column in then[0]} for row in now] == then


@pytest.fixture
def folder(tmp_path):
    return restore(tmp_path / "grades")


@pytest.fixture
def book(folder):
    with Gradebook(folder) as book:
        yield book


def test_it_exports_the_same_grades(folder):
    assert_same_grades(folder)
    assert query(folder, "PRAGMA user_version") == [(len(MIGRATIONS),)]
    assert query(folder, "PRAGMA foreign_key_check") == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("share", [0.5, 1])
def test_a_kill_during_the_upgrade_loses_nothing(folder, share):
    tables = query(folder, "SELECT sql FROM sqlite_master")
    command = [sys.executable, "-c", KILLED, folder / "gradebook.sqlite", str(share)]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    assert query(folder, "PRAGMA user_version") == [(1,)]
    assert query(folder, "SELECT sql FROM sqlite_master") == tables
    assert_same_grades(folder)
    with Gradebook(folder) as book:
        assert book.attempts.submission(1).hash == book.attempts.find(1).hash


def test_version_2_keeps_its_lms(folder):
    old = Database(folder / "gradebook.sqlite", MIGRATIONS[:2])
    for statement in (
        "lti_courses (issuer, context, client_id, opened_by) VALUES ('lms', 'c', 'tool', 'T')",
        "lti_members VALUES (1, '7', 'student', 'Ann', '', '007', '2027-01-01T00:00:00+00:00')",
        "lti_columns VALUES (1, 1, 'tool', 'url', 'tiny', 1, NULL)",
    ):
        old.execute(f"INSERT INTO {statement}")
    old.close()
    assert query(folder, "PRAGMA user_version") == [(2,)]
    with Gradebook(folder) as book:
        assert LmsCourses(book.db).get(1).context == "c"
        assert Members(book.db).all() == [LmsAccount("lms", "7", "student", "Ann", "", "007")]
        assert LmsColumns(book.db).all() == [LmsColumn(1, 1, "tool", "url", "tiny", True, "", None)]
    assert_same_grades(folder)


def test_tokens_and_sessions_still_work(book):
    access = Access(book)
    for name, token in LOGINS["tokens"].items():
        person = access.by_token(token)
        assert (person.kind, person.name) == ("staff" if name == "marker" else "student", name)
    for name, session in LOGINS["sessions"].items():
        assert access.by_session(session).name == name
    assert access.by_token(LOGINS["revoked"]) is None
    roles = {each.name: each.role for each in book.staff.all()}
    assert roles == {"marker": "instructor", "teacher": "instructor"}


def test_all_else_is_there(book, tmp_path):
    old = restore(tmp_path / "old")
    assert [(book.key,)] == query(old, "SELECT value FROM secrets")
    audit = [(each.id, each.who, each.what, each.why) for each in book.audit.entries()]
    assert audit == query(old, "SELECT id, who, what, why FROM audit")
    for id, assignment, student, hash in query(
        old, "SELECT id, assignment, student, hash FROM attempts"
    ):
        assert book.attempts.submission(id).hash == hash
        assert student_view(book, book.grade(assignment, student), id).result.items
    assert book.roster.owner(Alias("github", "user2")) == "s02"
    assert book.grade("tiny", "s02").counted.items[2].comment == "写得很好。"
    half_marked = book.grade("tiny", "s04").counted.items[2]
    assert book.marks.review("tiny", "s04", "why", half_marked.work).scores == {"reason": 3}
    assert book.grade("tiny", "s09").attempts_left == 6


@pytest.mark.parametrize(
    ("student", "state"),
    [("s02", "unconfirmed"), ("s06", "unconfirmed"), ("s11", "unconfirmed"), ("s03", "final")],
)
def test_an_override_that_held_stands_against_new_work(book, student, state):
    result = book.results.load(book.grade("tiny", "s09").counted.attempt.id)
    work = Submission({"solution.py": b"# new"})
    book.results.save(book.attempts.add("tiny", student, work, source="folder"), result)
    assert book.grade("tiny", student).state == state


def test_a_lapsed_override_is_shown_and_can_be_brought_back(folder, book):
    assert "no longer applies" in run("gradebook", folder, "tiny", "s03")
    run("adjust", folder, "tiny", "s03", "--keep")
    assert (book.grade("tiny", "s03").state, book.grade("tiny", "s03").score) == ("final", 0)


def test_kept_comments_keep_their_keys_and_marks_stay_published(folder):
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as db, db:
        db.execute("INSERT INTO stock_comments VALUES (4, 'twice', 'why', 'Elsewhere.')")
        db.execute("INSERT INTO stock_comments VALUES (7, 'tiny', 'why', 'Say why.')")
    with Gradebook(folder) as book:
        assert book.deductions.all("tiny", "why") == [
            Deduction(1, "Give an example.", key="q"),
            Deduction(7, "Say why.", key="w"),
        ]
        assert book.deductions.all("twice", "why") == [Deduction(4, "Elsewhere.", key="q")]
        shown = student_view(book, book.grade("tiny", "s02")).result.items[2]
        assert (shown.score, shown.comment) == (18, "写得很好。")


def test_the_keys_of_uploads_are_still_known(tmp_path):
    with Gradebook(restore(tmp_path / "grades")) as book:
        attempt_id, contents = book.uploads.by_key("twice", "s06", "key-15")
        work = book.attempts.submission(attempt_id)
        assert (contents.upload_hash, sorted(contents.taken)) == (work.hash, sorted(work.files))


def test_documents_alone_are_graded_again_unless_they_would_displace_work(folder):
    why = Text("None of its files is of a kind that is graded: {names}.", {"names": "`a.pdf`"})
    with closing(sqlite3.connect(folder / "gradebook.sqlite")) as db, db:
        last = "SELECT max(id) FROM attempts WHERE assignment = 'tiny' AND student = ?"
        alone, beside = (db.execute(last, [id]).fetchone()[0] for id in ("s01", "s03"))
        db.execute("UPDATE attempts SET problem = ? WHERE id IN (?, ?)", (pack(why), alone, beside))
    with Gradebook(folder) as book:
        assert not book.attempts.find(alone).problem and book.attempts.find(beside).problem


def test_marks_hold_when_results_are_saved_again(book, folder):
    for attempt in book.attempts.after(0):
        book.results.save(attempt, book.results.load(attempt.id))


def test_no_grade_is_lost_or_moved_by_a_new_engine(book, folder):
    """Whether the work is closed or not: open work keeps its results until new ones come."""
    for id in book.rules.assignments():
        outline = replace(book.rules.outline(id), version="newer")
        query = "UPDATE assignments SET (next_version, next_outline) = ('newer', ?) WHERE id = ?"
        book.db.execute(query, pack(outline), id)
    assert book.attempts.queue() == []
    assert_same_grades(folder)
    for id in book.rules.assignments():
        book.versions.adopt(id, who="test")
    assert len(book.attempts.queue()) == book.db.value("SELECT count(*) FROM attempts")
    assert_same_grades(folder)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_its_audit_record_reads_as_sentences(folder, language):
    said = run("audit", folder, "--lang", language)
    assert len(said.splitlines()) == 1 + query(folder, "SELECT count(*) FROM audit")[0][0]
    assert not re.search(r'->|null|true|false|["{}]', said)
    assert "reason 12 + example 6.5" in said
