from concurrent.futures import CancelledError

import psutil
import pytest

from grader.batch.workers.pool import TRIES, Pool
from grader.errors import CourseError, UserError
from grader.intake import Submission


@pytest.fixture
def work(tiny):
    return Submission({"solution.py": tiny.code().encode()})


def workers():
    children = psutil.Process().children()
    return [
        child for child in children if "grader.batch.workers.process" in " ".join(child.cmdline())
    ]


def test_workers_start_only_when_needed_and_end_with_the_pool(tiny, work):
    with Pool(tiny.course, jobs=3) as pool:
        assert workers() == []
        scores = [pool.submit(id, work, b"key").result().score for id in ("lab1", "lab2")]
        assert scores == [80, 80]
        assert len(workers()) == 1
    assert workers() == []


def test_a_killed_worker_is_replaced_and_its_job_tried_again(tiny, work):
    with Pool(tiny.course, jobs=1) as pool:
        pool.prepare("lab1")
        workers()[0].kill()
        assert pool.submit("lab1", work, b"key").result().score == 80


def test_a_job_that_always_kills_its_worker_is_an_error_and_costs_no_other(tiny, work):
    log = tiny.folder / "tries"
    fatal = f"import os; print(file=open({str(log)!r}, 'a'), flush=True); os._exit(9)"
    tiny.edit_checks("    expect(student.square", f"    {fatal}\n    expect(student.square")
    with Pool(tiny.course, jobs=1) as pool:
        doomed, other = (pool.submit(id, work, b"key") for id in ("lab1", "lab2"))
        assert {item.status for item in doomed.result().items} == {"error"}
        assert "code 9" in doomed.result().items[0].checks[0].staff_feedback.traceback
        assert other.result().score == 80
    assert log.read_text("utf-8").count("\n") == TRIES


@pytest.mark.parametrize("endless", ["while True: pass", "import time; time.sleep(999)"])
def test_a_check_that_never_ends_is_an_error_and_costs_no_other(tiny, work, monkeypatch, endless):
    rubric = tiny.root / "rubrics/lab1.yaml"
    rubric.write_text(rubric.read_text("utf-8") + "limits: {total_seconds: 0.2}", "utf-8")
    tiny.edit_checks("    expect(student.square", f"    {endless}\n    expect(student.square")
    with Pool(tiny.course, jobs=1) as pool:
        pool.prepare("lab1")
        monkeypatch.setattr("grader.batch.workers.pool.CHECK_SECONDS", 0.3)
        stuck = pool.submit("lab1", work, b"key").result()
        assert {item.status for item in stuck.items} == {"error"}
        assert endless in stuck.items[0].checks[0].staff_feedback.traceback
        assert pool.submit("lab2", work, b"key").result().score == 80


def test_checks_that_never_finish_loading_are_refused(tiny, monkeypatch):
    rubric = tiny.root / "rubrics/lab1.yaml"
    rubric.write_text(rubric.read_text("utf-8") + "limits: {total_seconds: 1}", "utf-8")
    tiny.edit_checks('@check("double")', 'while True: pass\n@check("double")')
    monkeypatch.setattr("grader.batch.workers.pool.CHECK_SECONDS", 1)
    with Pool(tiny.course, jobs=1) as pool, pytest.raises(UserError, match="never finished"):
        pool.prepare("lab1")


def test_a_faulty_course_raises_and_is_nobodys_result(tiny, work):
    tiny.edit_checks('@check("square")', '@check("cube")')
    with Pool(tiny.course, jobs=1) as pool:
        with pytest.raises(CourseError, match="cube"):
            pool.prepare("lab1")
        assert isinstance(pool.submit("lab1", work, b"key").exception(), CourseError)


def test_closing_cancels_unfinished_jobs_and_ends_their_processes(tiny, until, ended):
    endless = Submission({"solution.py": tiny.code(double="sum(iter(int, 1))").encode()})
    with Pool(tiny.course, jobs=1) as pool:
        pool.prepare("lab1")
        futures = [pool.submit("lab1", endless, b"key") for _ in range(2)]
        until(lambda: len(workers()[0].children(recursive=True)) >= 2)
        family = workers()[0].children(recursive=True)
    for future in futures:
        with pytest.raises(CancelledError):
            future.result()
    until(lambda: all(map(ended, family)))


def origins():
    return [c for c in psutil.Process().children() if "grader.sandbox.origin" in c.cmdline()]


def test_workers_share_an_origin_and_outlive_it_and_its_templates(tiny, work, until, ended):
    with Pool(tiny.course, jobs=2) as pool:
        pool.prepare("lab1", workers=2)
        score = pool.submit("lab1", work, b"key").result().score
        (origin,) = origins()
        until(lambda: len(origin.children()) == 2)
        assert not any(worker.children() for worker in workers())

        def assert_grades_without(victims):
            for victim in victims:
                victim.kill()
            until(lambda: all(map(ended, victims)))
            futures = [pool.submit("lab1", work, b"key") for _ in range(4)]
            assert [future.result().score for future in futures] == [score] * 4

        assert_grades_without(origin.children())
        templates = [child for child in origin.children() if not ended(child)]
        assert_grades_without([origin])
        assert_grades_without(templates)


def test_closing_ends_the_origin_and_all_that_it_forked(tiny, until, ended, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(temporary := tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    temporary.mkdir()
    endless = Submission({"solution.py": tiny.code(double="sum(iter(int, 1))").encode()})
    with Pool(tiny.course, jobs=2) as pool:
        pool.prepare("lab1", workers=2)
        for _job in range(2):
            pool.submit("lab1", endless, b"key")
        until(lambda: len(origins()[0].children(recursive=True)) >= 4)
        family = [*origins(), *origins()[0].children(recursive=True)]
    until(lambda: all(map(ended, family)) and not any(temporary.iterdir()))
