"""While a student can still submit, nothing tells a right true/false answer from a wrong one."""

import io
import json
import re
import zipfile
from datetime import timedelta

import pytest

from grader.errors import UserError
from grader.exports.packs import pack_reports
from grader.gradebook import WHOLE
from grader.gradebook.database import now
from grader.operations import Context
from grader.operations.rules import allow, change_rules

DAY = timedelta(days=1)


def everything_seen(student, attempts):
    urls = ["/assignments", "/assignments/tiny", "/api/assignments/tiny"]
    for id in attempts:
        urls += [f"/attempts/{id}", f"/attempts/{id}/report", f"/api/attempts/{id}"]
        urls += [f"/api/attempts/{id}/result", f"/api/attempts/{id}/feedback"]
    text = "\n".join(student.get(url).raise_for_status().text for url in urls)
    text = re.sub(r"\d{4}-\d\d-\d\d[T ][\d:.]+|\b[0-9a-f]{16,64}\b|(Student |s)\d{3}", "", text)
    for order, id in enumerate(attempts):
        text = re.sub(rf'(attempts/|Receipt |"id":|"counts":){id}\b', rf"\1#{order}", text)
    return text


@pytest.mark.parametrize("counts", ["latest", "best"])
@pytest.mark.parametrize("decision", ["none", "late", "override"])
def test_opposite_answers_look_the_same(site, counts, decision):
    site.rules(counts=counts)
    if decision == "late":  # a penalty that only the hidden points could lift above zero
        site.rules(due=now() - DAY / 2, late_percent=60)
    seen = []
    for claims in ([True, False], [False, True]):
        student = site.student()
        attempts = [student.hand_in(claim=claim) for claim in claims]
        if decision == "override":
            work = site.book.grade("tiny", student.name).work
            site.book.marks.save_override(
                "tiny", student.name, WHOLE, work, 77, revision=0, who="test"
            )
        seen.append(everything_seen(student, attempts).splitlines())
    assert seen[0] == seen[1]
    assert "flipped" not in str(seen)


def verdict(student, attempt):
    return student.result(attempt)["items"][1]["status"]


@pytest.mark.parametrize("change", [{}, {"attempt_limit": 1}, {"due": now()}])
def test_only_release_brings_the_verdict(site, change):
    student = site.student()
    attempt = student.hand_in(claim=False)
    site.rules(**change)
    assert verdict(student, attempt) == "hidden"
    site.rules(released=True)
    assert verdict(student, attempt) == "failed"
    assert "The claim is flipped" in student.get(f"/attempts/{attempt}/report").text
    assert student.upload(claim=True).status_code == 403


def test_a_release_before_the_deadline_waits_for_it(site):
    site.rules(due=now() + DAY, released=True)
    student = site.student()
    attempt = student.hand_in()
    assert verdict(student, attempt) == "hidden"
    site.rules(due=now())
    assert verdict(student, attempt) == "passed"


def test_a_running_extension_keeps_it_withheld_after_release(site):
    student = site.student()
    site.rules(due=now() - DAY, released=True)
    site.book.rules.allow("tiny", student.name, who="test", due=now() + DAY)
    assert verdict(student, student.hand_in()) == "hidden"


def test_the_headline_says_why_points_are_not_shown(site):
    student = site.student()
    page = student.get(f"/attempts/{student.hand_in()}").text
    assert "Nothing to fix so far. True/false answers are marked" in page
    assert "hidden checks" not in page


def on_disk(site, student):
    return json.loads((site.book.folder / "tiny" / student.name / "result.json").read_bytes())


def test_reports_that_staff_hand_out_withhold_it_too(site):
    student, archive = site.student(), io.BytesIO()
    student.hand_in(claim=False, writeup="")
    assert on_disk(site, student)["items"][1]["status"] == "hidden"
    outcome = pack_reports(site.book, "tiny", "folders", archive)
    assert "until you release" in str(outcome.notes[0])
    assert b"flipped" not in zipfile.ZipFile(archive).read(f"{student.name}/report.html")
    change_rules(Context(site.book, "test"), "tiny", released=True)
    assert on_disk(site, student)["items"][1]["status"] == "failed"


@pytest.mark.parametrize(
    "reopening",
    [
        lambda staff, id, **more: allow(staff, "tiny", id, due=now() + DAY, **more),
        lambda staff, id, **more: change_rules(staff, "tiny", due=now() + DAY, **more),
        lambda staff, id, **more: change_rules(
            staff, "tiny", released=False, late_percent=1, **more
        ),
    ],
)
def test_whoever_has_seen_it_hands_in_again_only_if_staff_say_so(site, reopening):
    staff, student = Context(site.book, "test"), site.student()
    student.hand_in(claim=False)
    site.rules(due=now(), released=True)
    allow(staff, "tiny", student.name, extra_attempts=3)
    with pytest.raises(UserError, match="--reopen"):
        reopening(staff, student.name)
    assert site.book.grade("tiny", student.name).why_closed(now())
    reopening(staff, student.name, reopen=True)
    assert site.book.grade("tiny", student.name).why_closed(now()) is None


def test_an_extension_after_release_is_free_for_one_who_handed_nothing_in(site):
    student = site.student()
    site.rules(due=now(), released=True)
    allow(Context(site.book, "test"), "tiny", student.name, due=now() + DAY)
    assert verdict(student, student.hand_in()) == "hidden"
