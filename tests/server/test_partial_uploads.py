"""No upload loses work: parts are kept, receipts say what counts, and late work asks first."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from grader.gradebook.database import now


def only(files, *names):
    return {name: files[name] for name in names}


def make_late(site, **rules):
    site.rules(due=now(), late_percent=10, **rules)


def upload_late(student, files):
    url = "/api/assignments/tiny/attempts?late=true"
    response = student.post(url, files=[("files", file) for file in files.items()])
    return student.wait(response.json()["id"])


def test_fixed_code_keeps_the_answers_and_the_writeup_that_was_marked(site, work):
    student = site.student()
    student.hand_in(returns="x")
    marked = site.book.grade("tiny", student.name).counted.items[-1].work
    receipt = student.wait(student.hand_in(only(work(), "solution.py")))
    assert receipt["taken"] == ["solution.py"]
    assert receipt["kept"] == ["answers.yaml", "plot.svg", "writeup.md"]
    assert receipt["counts"] == receipt["id"]
    grade = site.book.grade("tiny", student.name)
    assert (grade.score, grade.counted.items[-1].work) == (80, marked)


@pytest.mark.parametrize("name", ["mine.pdf", "mine.docx", "IMG_1.jpg", "实验报告.md", "why.txt"])
def test_a_writeup_in_any_form_waits_for_a_marker_and_outlasts_new_code(site, work, name):
    student = site.student()

    def writeup_after(files):
        student.hand_in(files)
        return site.book.grade("tiny", student.name).counted.items[-1]

    assert writeup_after(only(work(), "solution.py")).status == "failed"
    first = writeup_after({name: b"Because."})
    assert first.status == "pending"
    assert writeup_after(only(work(note="new"), "solution.py")).work == first.work
    assert writeup_after({name: b"Because of this."}).work != first.work


def test_a_retried_part_counts_once_whatever_came_between(site, work):
    student, code = site.student(), only(work(note="new"), "solution.py")
    student.upload()
    first = student.upload(code, key="one").json()
    assert student.upload(code, key="two").json()["repeated"]
    student.upload(note="newest", claim=False)
    for key in ("one", "two"):
        again = student.upload(code, key=key).json()
        assert (again["id"], again["attempts_left"]) == (first["id"], 7)


def test_parts_that_arrive_together_are_all_in_the_attempt_that_counts(site, work):
    for _round in range(3):
        student, files = site.student(), only(work(), "solution.py", "answers.yaml", "writeup.md")
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(student.upload, [only(files, name) for name in files]))
        counted = site.book.grade("tiny", student.name).counted.attempt
        assert site.book.attempts.submission(counted.id).files == files


def test_a_late_upload_asks_before_it_replaces_work_on_time(site, work):
    student = site.student()
    on_time = student.hand_in()
    make_late(site)
    asked = student.upload(note="late")
    assert asked.status_code == 409
    assert "10%" in asked.json()["late"] and "--late" in asked.json()["error"]
    assert student.wait(on_time)["attempts_left"] == 9

    late = upload_late(student, work(note="late"))
    assert student.wait(on_time)["counts"] == late["counts"] == late["id"]
    student.hand_in(note="no later than the last")

    again = student.wait(student.hand_in())
    assert again["counts"] == student.get("/api/assignments/tiny").json()["counts"] == on_time
    assert student.result(again["id"])["score"] == student.result(on_time)["score"] == 50


def test_the_page_that_asks_holds_the_files(site, work):
    student = site.student()
    student.hand_in()
    make_late(site)
    form = {"csrf": student.sign_in()}
    files = [("files", ("solution.py", work(note="late")["solution.py"]))]
    asked = student.post("/assignments/tiny/attempts", data=form, files=files)
    assert len(site.book.attempts.history("tiny", student.name)) == 1
    form["key"] = re.search(r'name="key" value="(\w+)"', asked.text)[1]
    for _click in range(2):
        page = student.post("/assignments/tiny/confirm", data=form, follow_redirects=True)
        assert "Kept from before" in page.text
    assert len(site.book.attempts.history("tiny", student.name)) == 2


def test_a_held_upload_cannot_be_confirmed_after_release(site, work):
    student = site.student()
    student.hand_in()
    make_late(site)
    form = {"csrf": student.sign_in()}
    files = [("files", file) for file in work(note="late").items()]
    asked = student.post("/assignments/tiny/attempts", data=form, files=files)
    form["key"] = re.search(r'name="key" value="(\w+)"', asked.text)[1]
    site.rules(released=True)
    assert student.post("/assignments/tiny/confirm", data=form).status_code == 403


def test_under_best_nobody_is_asked_and_receipts_give_no_verdict_away(site):
    site.rules(counts="best", due=now() + timedelta(days=1))
    for claims in [(True, False), (False, True)]:
        student = site.student()
        first, second = (student.hand_in(claim=claim) for claim in claims)
        assert student.wait(first)["counts"] == student.wait(second)["counts"] == second
    make_late(site)
    assert student.wait(student.hand_in(note="late"))["counts"] == second


def test_signing_in_leads_to_a_receipt_only_if_it_is_ones_own(site):
    first, second = site.student(), site.student()
    receipt = f"/attempts/{first.hand_in()}"
    for student, place in [(first, receipt), (second, "/")]:
        reply = site.user().post("/signin", params={"next": receipt}, data={"token": student.token})
        assert reply.headers["location"] == place


def test_a_part_that_was_added_late_can_be_taken_back(site, work):
    student, files = site.student(), only(work(), "solution.py", "answers.yaml")
    on_time = student.hand_in(files)
    make_late(site)
    late = upload_late(student, only(work(), "writeup.md"))
    assert late["counts"] == late["id"]
    assert student.upload(only(files, "solution.py")).json()["repeated"]
    again = student.wait(student.hand_in(files))
    assert (again["counts"], again["removed"], again["kept"]) == (on_time, ["writeup.md"], [])
