"""While a student can still submit, nothing tells a right true/false answer from a wrong one."""

import re
from datetime import timedelta

import pytest

from grader.gradebook import WHOLE
from grader.gradebook.database import now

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
