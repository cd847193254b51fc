"""Receipts, retries, limits and deadlines."""

import base64
import io
import json
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import nbformat
import pytest
from PIL import Image

from grader.course import FileRules
from grader.gradebook import write_report
from grader.gradebook.database import now
from grader.intake import submission_from_files

HOUR = timedelta(hours=1)


def test_a_receipt_has_the_hash_and_the_servers_time(site, work):
    student, before = site.student(), now()
    receipt = student.upload().json()
    assert receipt["hash"] == submission_from_files(work()).hash
    assert before <= datetime.fromisoformat(receipt["received_at"]) <= now()
    assert receipt["attempts_left"] == 9
    student.wait(receipt["id"])
    assert student.result(receipt["id"])["score"] == 50


def test_a_zip_is_the_same_work(site, work):
    student, packed = site.student(), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in work().items():
            archive.writestr(f"作业/{name}", content)
    assert student.hand_in({"作业.zip": packed.getvalue()}) == student.hand_in()


def test_a_retry_counts_once_even_after_other_work_and_the_deadline(site):
    student = site.student()
    first = student.upload(key="one").json()
    student.upload(key="two", note="changed")
    site.rules(due=now())
    again = student.upload(key="one").json()
    assert (again["id"], again["repeated"]) == (first["id"], True)
    assert site.book.grade("tiny", student.name).attempts_left == 8
    assert student.upload(key="one", note="other files").status_code == 409


@pytest.mark.parametrize(("distinct", "stored"), [(True, 3), (False, 1)])
def test_uploads_at_the_same_moment(site, distinct, stored):
    site.rules(attempt_limit=3)
    student = site.student()
    with ThreadPoolExecutor(12) as threads:
        replies = list(threads.map(lambda n: student.upload(note=n * distinct), range(12)))
    assert len(site.book.attempts.history("tiny", student.name)) == stored
    assert sum(reply.status_code == 202 for reply in replies) == (3 if distinct else 12)


def test_a_grader_error_uses_no_attempt_and_shows_no_verdict(site):
    site.rules(attempt_limit=1)
    student = site.student()
    attempt = student.hand_in(returns='"break the grader"')
    assert [item["status"] for item in student.result(attempt)["items"][:2]] == ["error", "hidden"]
    assert "a slip in the check" not in student.get(f"/api/attempts/{attempt}/feedback").text
    assert student.wait(attempt)["attempts_left"] == 1
    assert "Grade these again" in site.staff().get("/staff/queue").text
    assert student.result(student.hand_in())["score"] == 50  # the verdict waits for release


@pytest.mark.parametrize(
    "files", [{"work.zip": b"no zip"}, {"../solution.py": b""}, {".DS_Store": b"x"}]
)
def test_what_cannot_be_read_is_refused_and_uses_no_attempt(site, files):
    student = site.student()
    response = student.upload(files)
    assert (response.status_code, list(response.json())) == (400, ["error"])
    assert student.get("/api/assignments/tiny").json()["attempts_left"] == 10


@pytest.mark.parametrize(
    "files",
    [
        {"handout.md": b"# Doubling"},
        {"solution.py": b"", "data.bin": b"x"},
        {"work.zip": b"no zip", "README.md": b"My work."},
    ],
)
def test_an_upload_with_no_work_in_it_does_not_replace_a_grade(site, files):
    student = site.student()
    good = student.hand_in()
    assert "nothing to grade" in student.upload(files).json()["error"]
    progress = student.get("/api/assignments/tiny").json()
    assert (progress["counts"], progress["attempts_left"]) == (good, 9)


def test_part_of_the_work_is_taken(site, work):
    student = site.student()
    assert student.result(student.hand_in({"solution.py": work()["solution.py"]}))["score"] == 50


def test_saved_outputs_do_not_stop_an_upload(site, work):
    source, outputs = work()["solution.py"].decode(), [{"text": "x" * 45_000_000}]
    cells = [{"cell_type": "code", "source": source, "outputs": outputs}]
    student, notebook = site.student(), json.dumps({"cells": cells}).encode()
    assert student.result(student.hand_in({"hw.ipynb": notebook}))["score"] == 50


def test_size_limits(site, monkeypatch):
    monkeypatch.setattr(FileRules, "upload_bytes", 1_000_000)
    student = site.student()
    assert student.upload({"big.bin": bytes(1_000_000)}).status_code == 413
    assert student.upload({f"{n}.txt": b"" for n in range(1001)}).status_code == 400
    unannounced = (b"token=" + b"x" * 50_000 for _chunk in range(10))
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert site.user().post("/signin", content=unannounced, headers=headers).status_code == 413


def test_one_students_flood_is_refused(site):
    student = site.student()
    last = [student.upload() for _try in range(30)][-1]
    assert last.status_code == 429
    assert int(last.headers["retry-after"]) > 0
    assert site.student().upload().status_code == 202


@pytest.mark.parametrize(
    ("rules", "score"),
    [
        ({}, None),
        ({"late_percent": 10}, 40),
        ({"late_percent": 100}, None),
        ({"late_percent": 10, "released": True}, None),
    ],
)
def test_late_work(site, rules, score):
    site.rules(due=now() - HOUR, **rules)
    student = site.student()
    if score is None:
        assert "deadline has passed" in student.upload().json()["error"]
    else:
        attempt = student.hand_in()
        assert (student.result(attempt)["score"], student.wait(attempt)["late"]) == (score, True)


def test_refusals_speak_the_students_language(site):
    site.rules(due=now() - HOUR)
    student = site.student()
    student.headers["Accept-Language"] = "zh-CN,zh;q=0.9,en;q=0.8"
    assert "截止" in student.upload().json()["error"]


def test_a_notebooks_pictures_are_stored_once_and_shown_in_every_report(site, work):
    png = io.BytesIO()
    Image.frombytes("L", (500, 500), random.Random(0).randbytes(250_000)).save(png, "PNG")
    picture = base64.b64encode(png.getvalue()).decode()
    plot = nbformat.v4.new_output("display_data", {"image/png": picture})
    student, sizes = site.student(), []
    for note in ("first", "second", "third"):
        files = work(note=note)
        cell = nbformat.v4.new_code_cell(files.pop("solution.py").decode(), outputs=[plot])
        notebook = nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode()
        attempt = student.hand_in({**files, "solution.ipynb": notebook})
        assert picture in site.staff().get(f"/staff/attempts/{attempt}/report").text
        sizes.append(site.book.db.value("SELECT * FROM pragma_page_count") * 4096)
    assert sizes[-1] - sizes[0] < len(picture) / 4
    report = write_report(site.book, "tiny", student.name) / "report.html"
    assert picture in report.read_text("utf-8")
