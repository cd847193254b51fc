"""`grade batch` through the real command line."""

import json
import signal

import psutil
import pytest

from grader.gradebook import Gradebook
from grader.intake import Submission


@pytest.fixture
def small(tiny):
    files = {
        "s1/solution.py": tiny.code(),
        "s1/writeup.md": "Because.",
        "s2/solution.py": tiny.code(double="x + 2"),
        "s3.zip": "cut short",
        "s4/solution.py": tiny.code(double="x + 2"),
        "stray.txt": "",
    }
    return tiny.write("class", files)


def result_json(tiny, student):
    return json.loads((tiny.out / "lab1" / student / "result.json").read_text("utf-8"))


def test_everyone_gets_a_result_and_the_rest_is_listed(tiny, small):
    printed = tiny.batch(small).stdout
    assert tiny.scores() == {"s1": 80, "s2": 30, "s3": 0, "s4": 30}
    assert len(tiny.reports()) == 4
    assert result_json(tiny, "s1")["pending"] == 20
    assert result_json(tiny, "s4")["items"][0]["mistakes"] == ["adds-two"]
    assert "stray.txt" in printed
    assert "s3.zip: The zip file is damaged" in printed
    page = (tiny.out / "lab1-class-report.html").read_text("utf-8")
    assert "Students by automatic points" in page
    assert "A write-up is missing" in page
    assert "No scores yet" in page  # missing write-ups alone make no pass rate
    with Gradebook(tiny.out) as book:
        kept = book.attempts.submission(book.attempts.history("lab1", "s3")[0].id)
    assert kept.files == {"s3.zip": b"cut short"}


def test_unchanged_work_starts_no_worker_and_missing_reports_come_back(tiny, small):
    tiny.batch(small)
    results, report = tiny.results(), (tiny.out / "lab1/s2/report.html")
    page = report.read_bytes()
    report.unlink()
    # Child processes inherit this too, so their imports would show.
    again = tiny.batch(small, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert "grader.batch.workers.pool" in imported
    assert not imported & {"pytest", "torch", "matplotlib", "distributed"}
    assert "Unchanged: 4" in again.stdout
    assert (tiny.results(), report.read_bytes()) == (results, page)

    tiny.batch(small, "--lang", "zh")
    tiny.batch(small)
    assert 'lang="zh-Hans"' in report.read_text("utf-8")
    assert tiny.results() == results


def test_new_work_is_another_attempt_and_an_old_download_displaces_no_upload(tiny, small):
    tiny.batch(small)
    tiny.write("class", {"s2/solution.py": tiny.code()})
    with Gradebook(tiny.out) as book:
        upload = Submission({"solution.py": tiny.code().encode()})
        book.attempts.add("lab1", "s4", upload, source="server")
    assert "New work: 1" in tiny.batch(small).stdout
    assert tiny.scores() == {"s1": 80, "s2": 80, "s3": 0, "s4": 80}
    assert result_json(tiny, "s2")["score"] == 80
    assert tiny.count("attempts") == 6


@pytest.mark.parametrize("kind", ["", ".zip"])
def test_an_earlier_download_named_again_displaces_no_later_work(tiny, kind):
    wrong = {"s1/solution.py": tiny.code(double="x"), "s2/solution.py": tiny.code()}
    first = tiny.write(f"first{kind}", wrong)
    tiny.batch(first)
    tiny.batch(tiny.write(f"second{kind}", {**wrong, "s1/solution.py": tiny.code()}))
    assert "newer work from s1," in tiny.batch(first).stdout
    assert tiny.scores() == {"s1": 80, "s2": 80}
    tiny.batch(tiny.write(f"third{kind}", wrong))  # the student did go back
    assert tiny.scores() == {"s1": 30, "s2": 80}


def test_a_text_entry_or_a_document_waits_for_a_marker_and_displaces_no_work(tiny):
    tiny.batch(tiny.write("first.zip", {"one_11_901_solution.py": tiny.code()}))
    entries = {"one_11_text.html": "<p>Sorry.</p>", "two_12_902_work.docx": "x"}
    printed = tiny.batch(tiny.write("second.zip", entries)).stdout
    assert "awaiting review  2" in printed
    assert tiny.scores() == {"canvas-11": 80, "canvas-12": 0}


def test_a_changed_check_regrades_stored_work_and_so_does_changing_it_back(tiny, small):
    tiny.batch(small)
    only_one = tiny.write("late", {"s1/solution.py": tiny.code(), "s1/writeup.md": "Because."})
    tiny.edit_checks("x**2", "x**3")
    printed = tiny.batch(only_one).stdout
    assert tiny.scores() == {"s1": 50, "s2": 0, "s3": 0, "s4": 0}
    moved = [line.split() for line in printed.splitlines() if "->" in line]
    assert moved == [["s1", "80", "->", "50"], ["s2", "30", "->", "0"], ["s4", "30", "->", "0"]]
    assert "->" not in tiny.batch(only_one).stdout

    tiny.edit_checks("x**3", "x**2")
    assert "0 -> 30" in tiny.batch(only_one).stdout
    assert result_json(tiny, "s2")["score"] == 30


def test_replaced_work_is_not_listed_as_a_score_that_moved(tiny):
    tiny.batch(tiny.write("class", {"s1/solution.py": tiny.code(square="x")}))
    path = tiny.write("class", {"s1/solution.py": tiny.code()})
    tiny.batch(path)
    tiny.edit_checks("x**2", "x")
    moved = [line.split() for line in tiny.batch(path).stdout.splitlines() if "->" in line]
    assert moved == [["s1", "80", "->", "50"]]


def test_the_graders_own_failure_is_no_grade_and_is_tried_again(tiny, small):
    needed = tiny.folder / "needed"
    tiny.edit_checks("x**2", f"x ** int(open({str(needed)!r}).read())")
    assert "s1, s2, s4" in tiny.batch(small, code=3).stdout
    assert "FileNotFoundError" in (tiny.out / "lab1-class-report.html").read_text("utf-8")
    needed.write_text("2", "utf-8")
    tiny.batch(small)
    assert tiny.scores() == {"s1": 80, "s2": 30, "s3": 0, "s4": 30}


def test_a_faulty_course_is_refused_before_anything_is_recorded(tiny, small):
    tiny.edit_checks('"square")', '"cube")')
    assert "cube" in tiny.batch(small, code=2).stderr
    assert not tiny.out.exists()

    tiny.edit_checks('"cube")', '"square")')
    tiny.batch(small)
    before = tiny.scores(), tiny.results(), tiny.count("audit")
    tiny.edit_checks('"square")', '"cube")')
    tiny.write("class", {"s5/solution.py": tiny.code()})
    tiny.batch(small, code=2)
    assert (tiny.scores(), tiny.results(), tiny.count("audit")) == before
    assert len(tiny.reports()) == 4


def test_bad_input_is_refused_and_writes_nothing(tiny, small):
    (tiny.folder / "empty").mkdir()
    assert "no student's work" in tiny.batch(tiny.folder / "empty", code=2).stderr
    assert "neither a folder nor a zip" in tiny.batch(small / "stray.txt", code=2).stderr
    assert "damaged" in tiny.batch(small / "s3.zip", code=2).stderr
    assert "another `--out`" in tiny.batch(small, out=small, code=2).stderr
    tiny.write("class", {"S1.zip": tiny.zipped({"solution.py": tiny.code()})})
    assert "`S1.zip`, `s1`" in tiny.batch(small, code=2).stderr
    assert not tiny.out.exists()


def test_student_code_reads_neither_the_download_nor_the_gradebook(tiny):
    path = tiny.write("class", {"s1/solution.py": tiny.code()})
    for student, target in [("s2", path / "s1/solution.py"), ("s3", tiny.out / "gradebook.sqlite")]:
        reads = f"open({str(target)!r}, 'rb').read() and 2 * x"
        tiny.write("class", {f"{student}/solution.py": tiny.code(double=reads)})
    tiny.batch(path)
    assert tiny.scores() == {"s1": 80, "s2": 30, "s3": 30}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_batch_stopped_half_way_ends_as_one_left_alone(tiny, until, ended, how):
    path = tiny.slow_class(40)
    tiny.batch(path, "--jobs", "4", out=tiny.folder / "alone")
    with tiny.start_batch(path, "--jobs", "2") as run:
        until(lambda: len(tiny.reports()) >= 10)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(how)
        assert "Traceback" not in run.communicate()[0]
    until(lambda: all(map(ended, family)))
    finished = tiny.results()
    assert 10 <= len(finished) < 40

    tiny.batch(path, "--jobs", "4")
    assert tiny.scores() == tiny.scores(tiny.folder / "alone")
    assert set(finished) < set(tiny.results())
    assert tiny.count("attempts") == len(tiny.reports()) == 40


def test_two_runs_at_once_record_and_grade_everything_once(tiny):
    path = tiny.slow_class(12)
    runs = [tiny.start_batch(path, "--jobs", "1") for _ in range(2)]
    printed = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], printed
    assert sorted("Unchanged: 12" in text for text in printed) == [False, True]
    assert tiny.count("attempts") == tiny.count("results") == 12
    assert tiny.scores() == {f"s{n:03}": 80 if n % 3 else 30 for n in range(12)}
