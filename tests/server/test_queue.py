"""Fair turns, and work that outlasts the server."""

import re
import sqlite3
import time
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from grader.gradebook import Attempt, Gradebook
from grader.gradebook.database import now
from grader.server.scheduler import Scheduler


def queued(students, regrades=""):
    scheduler = Scheduler()
    for id, student in enumerate([*regrades, *students]):
        scheduler.add(Attempt(id, student, "tiny", "", now()), regrade=id < len(regrades))
    return scheduler


@given(st.text("abcd", max_size=20), st.text("xy", max_size=3))
def test_all_is_graded_once_in_each_students_order_and_regrades_last(students, regrades):
    scheduler, served = queued(students, regrades), []
    while attempt := scheduler.take():
        served.append(attempt)
        scheduler.finish(attempt, seconds=1)
    assert sorted(each.id for each in served) == list(range(len(students + regrades)))
    assert "".join(each.student for each in served[len(students) :]) == regrades
    assert {each.student for each in served[: len(set(students))]} == set(students)
    for student in set(students):
        own = [each.id for each in served if each.student == student]
        assert own == sorted(own)


def test_nobody_holds_two_workers():
    scheduler = queued("aaab")
    assert [scheduler.place(id) for id in range(4)] == [1, 3, 4, 2]
    assert [scheduler.take().student, scheduler.take().student, scheduler.take()] == [
        "a",
        "b",
        None,
    ]


def test_slow_submissions_do_not_starve_the_rest(site):
    slow, others = site.student(), [site.student() for _student in range(3)]
    hogs = [slow.upload(returns="time.sleep(1)", note=n).json()["id"] for n in range(4)]
    quick = [other.upload().json()["id"] for other in others]
    slow.wait(hogs[-1])
    order = [id for (id,) in site.book.db.rows("SELECT attempt FROM results ORDER BY id")]
    assert set(order[-2:]) == set(hogs[-2:])
    assert set(quick) < set(order)


def enrolled(server):
    staff = server.user(re.search(r"grade_\w+", server.said)[0])
    staff.post("/staff/students/add", data={"id": "s001"})
    return re.search(r"grade_\w{40}", staff.post("/staff/tokens/missing").text)[0]


def test_an_acknowledged_upload_survives_kill_9(serve, tmp_path):
    server = serve()
    token = enrolled(server)
    slow = "time.sleep(1) or 2 * x"
    receipts = [server.user(token).upload(key=key, note=key, returns=slow).json() for key in "ab"]
    server.kill()
    server.wait()
    with Gradebook(tmp_path / "grades") as book:
        assert receipts[-1]["id"] in [attempt.id for attempt in book.attempts.queue()]

    restarted = serve()
    assert "grade token grades --staff NAME" in restarted.said
    student = restarted.user(token)
    assert student.upload(key="a", note="a", returns=slow).json()["id"] == receipts[0]["id"]
    for receipt in receipts:
        assert student.wait(receipt["id"])["attempts_left"] == 8
        assert student.result(receipt["id"])["score"] == 50


def test_work_is_held_while_the_course_has_changed_under_the_server(serve, tiny, tmp_path, grade):
    server = serve()
    token = enrolled(server)
    checks = tiny / "assignments/tiny/test_hidden.py"
    checks.write_text(checks.read_text("utf-8") + "# changed\n", "utf-8")
    (tmp_path / "none/s002").mkdir(parents=True)
    (tmp_path / "none/s002/solution.py").write_text("x = 1", "utf-8")
    grade(
        "batch", "none", "--assignment", "tiny", "--out", "grades", "--course", tiny, cwd=tmp_path
    )
    student = server.user(token)
    attempt = student.upload().json()["id"]
    assert student.wait(attempt)["stage"] == "held"
    server.terminate()
    assert server.wait() == 0
    assert serve().user(token).wait(attempt)["stage"] == "graded"


def test_a_backup_of_a_running_server_restores_work_and_tokens(serve, tmp_path):
    server = serve()
    token = enrolled(server)
    attempt = server.user(token).upload().json()["id"]
    server.user(token).wait(attempt)
    with (
        closing(sqlite3.connect(tmp_path / "grades/gradebook.sqlite")) as live,
        closing(sqlite3.connect(tmp_path / "backup.sqlite")) as backup,
    ):
        live.backup(backup)
    server.terminate()
    server.wait()
    (tmp_path / "grades").rename(tmp_path / "lost")
    (tmp_path / "grades").mkdir()
    (tmp_path / "backup.sqlite").rename(tmp_path / "grades/gradebook.sqlite")
    student = serve().user(token)
    assert student.result(student.wait(attempt)["id"])["score"] == 50
    report = tmp_path / "grades/tiny/s001/report.html"
    assert any(report.is_file() or time.sleep(0.1) for _try in range(600))
    assert (tmp_path / "grades/tiny").stat().st_mode & 0o077 == 0
