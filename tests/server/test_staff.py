"""Rules, extensions, overrides, exports and the routes behind the review page."""

import io
import json
import re
import time
import zipfile
from datetime import UTC, datetime

import pytest

from grader.gradebook import Student
from grader.operations import Context, reviews
from grader.writeups.anonymise import Anonymiser

HERE = "/staff/assignments/tiny"


def seen(staff, url, which=0):
    return re.findall(r'name="seen" value="(\w+)"', staff.get(url).text)[which]


def change_rules(staff, **fields):
    return staff.post(
        f"{HERE}/settings", data={"seen": seen(staff, HERE), "counts": "latest", **fields}
    )


def test_rules_are_saved_and_an_old_page_cannot_undo_them(site):
    staff = site.staff()
    old_page = seen(staff, HERE)
    change_rules(staff, due="2031-03-01T23:59", zone="asia/shanghai", late_percent="7,5")
    settings = site.book.rules.settings("tiny")
    assert settings.due == datetime(2031, 3, 1, 15, 59, 59, 999_999, UTC)
    assert (settings.late_percent, settings.attempt_limit) == (7.5, None)
    assert change_rules(staff, seen=old_page).status_code == 409


@pytest.mark.parametrize(
    "fields",
    [
        {"due": "2031-03-01T23:59"},
        {"late_percent": "nan"},
        {"attempt_limit": "1.5"},
        {"counts": ""},
    ],
)
def test_bad_rules_change_nothing(site, fields):
    before = site.book.rules.settings("tiny")
    assert change_rules(site.staff(), **fields).status_code == 400
    assert site.book.rules.settings("tiny") == before


def test_extension_and_override_reach_the_student_the_export_and_the_audit(site):
    staff, student = site.staff(), site.student()
    change_rules(staff, due="2001-01-01T12:00", zone="UTC")
    page, whose = f"{HERE}/student?id={student.name}", {"id": student.name}
    extension = {"seen": seen(staff, page), "due": "2999-01-01T12:00", "why": "ill"}
    staff.post(f"{HERE}/allowance", params=whose, data=extension)
    stale = seen(staff, page, 1)
    attempt = student.hand_in()
    for fingerprint, status in ((stale, 409), (seen(staff, page, 1), 303)):
        override = {"seen": fingerprint, "item": "", "score": "91", "comment": "<b>Oral exam</b>"}
        assert staff.post(f"{HERE}/override", params=whose, data=override).status_code == status
    assert student.result(attempt)["score"] == 91
    assert "&lt;b&gt;Oral exam" in student.get(f"/attempts/{attempt}/report").text
    entries = list(site.book.audit.entries(student=student.name))[-2:]
    assert [(each.who, each.why) for each in entries] == [(staff.name, "ill"), (staff.name, "")]

    absent = site.student()
    offer = staff.post(f"{HERE}/export", data={"kind": "reports"}).text
    assert absent.name in offer
    pack = staff.get(re.search(r"/staff/downloads/[\w-]+", offer)[0]).content
    assert zipfile.ZipFile(io.BytesIO(pack)).namelist() == [f"{student.name}/report.html"]


def test_a_canvas_sheet_is_filled_in(site):
    staff, student = site.staff(), site.student()
    student.hand_in(writeup="")
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,tiny (7)\n"
        f"    Points Possible,,,,,100\nStudent,17,{student.name},{student.name},A,\n"
    )
    files = {"sheet": ("canvas.csv", sheet.encode())}
    offer = staff.post(f"{HERE}/export", data={"kind": "canvas"}, files=files).text
    assert ",A,80" in staff.get(re.search(r"/staff/downloads/[\w-]+", offer)[0]).text


def test_any_id_has_its_page(site):
    staff = site.staff()
    staff.post("/staff/students/add", data={"id": "a/b&c#<i>", "name": "学生一"})
    listing = staff.get("/staff/students", params={"q": "学生一"}).text
    page = staff.get(re.search(r'/staff/student\?id=[^"]+', listing)[0])
    assert "a/b&amp;c#&lt;i&gt;" in page.text


def test_two_markers_never_overwrite_each_other_unnoticed(site):
    first, second, student = site.staff(), site.staff(), site.student()
    url = f"/api/staff/attempts/{student.hand_in()}/review/why"
    first.post(f"{url}/open")
    assert second.post(f"{url}/open").json()["others"] == [first.name]
    mark = {"scores": {"reason": 12, "example": 4}, "comment": "", "revision": 0}
    assert first.put(url, json=mark).json()["revision"] == 1
    conflict = second.put(url, json={**mark, "scores": {"reason": 0}})
    assert (conflict.status_code, conflict.json()["who"]) == (409, first.name)
    assert first.put(url, json={**mark, "scores": {"reason": 13}}).status_code == 400
    assert site.book.grade("tiny", student.name).score == 96
    reviews.publish(Context(site.book, "test"), "tiny")
    on_disk = site.book.folder / "tiny" / student.name / "result.json"
    for _try in range(300):  # it is written after the answer
        if not on_disk.exists():
            time.sleep(0.1)
    assert json.loads(on_disk.read_bytes())["score"] == 66  # less the withheld verdict


def test_a_writeup_is_sanitised_and_nameless(site, work):
    staff, student = site.staff(), site.student()
    name, picture = site.book.roster.get(student.name).name, f"{student.name}_fig.svg"
    text = f"# By {name}\n\n<script>x</script> $a^2$ ![{name}]({picture}) ![](http://x.example/i)"
    files = work(writeup=text)
    files[picture] = files.pop("plot.svg")
    files[f"{student.name}_hw.py"] = files.pop("solution.py") + b"def double(x:\n"
    url = f"/api/staff/attempts/{student.hand_in(files)}/review/why"
    hidden = staff.get(url)
    for unwanted in (student.name, name, "<script", "x.example"):
        assert unwanted not in hidden.text
    assert "<msup>" in hidden.json()["writeup"]
    assert 'src="data:image/svg+xml' in hidden.json()["writeup"]
    assert name in staff.get(url, params={"names": True}).json()["writeup"]


@pytest.mark.parametrize(
    ("student", "html", "shown"),
    [
        (Student("s001", "Student One"), "<p>one_student, S001</p>", "<p>▒▒▒, ▒▒▒</p>"),
        (Student("20270001", "学生一"), "姓名学生一学号20270001", "姓名▒▒▒学号▒▒▒"),
        (
            Student("s001"),
            '<a href="https://s001.example"><image href="data:,">',
            '<a><image href="data:,">',
        ),
        (Student("100"), "after 100 steps", "after 100 steps"),
        (Student("code", "amp"), "<code>a &amp; b</code>", "<code>a &amp; b</code>"),
    ],
)
def test_the_veil_covers_names_and_spares_the_work(student, html, shown):
    assert Anonymiser([student], []).over(html) == shown
