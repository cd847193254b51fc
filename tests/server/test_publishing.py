"""What students see of marks, the list of write-ups, and regrade requests, through the server."""

import re
import time
from datetime import UTC, datetime

import pytest

from grader.operations import Context, reviews

QUESTION = "/staff/assignments/tiny/review/why"
REQUESTS = "/api/assignments/tiny/requests"
FAR = datetime(2999, 1, 1, tzinfo=UTC)


def mark(staff, attempt, reason, example, comment="", **more):
    url = f"/api/staff/attempts/{attempt}/review/why"
    revision = staff.post(f"{url}/open").json()["mark"]["revision"]
    scores = {"reason": reason, "example": example}
    change = {"scores": scores, "comment": comment, "revision": revision, **more}
    return staff.put(url, json=change).raise_for_status().json()


def publish(site):
    reviews.publish(Context(site.book, "teacher"), "tiny")


def all_they_see(site, student, attempts):
    urls = ["/assignments", "/assignments/tiny", "/api/assignments/tiny"]
    for id in attempts:
        urls += [f"/attempts/{id}", f"/attempts/{id}/report", f"/api/attempts/{id}"]
        urls += [f"/api/attempts/{id}/result", f"/api/attempts/{id}/feedback"]
    report = site.book.folder / "tiny" / student.name / "result.json"
    while not report.exists():  # it is written after the answer
        time.sleep(0.05)
    return [report.read_text("utf-8"), *(student.get(url).raise_for_status().text for url in urls)]


@pytest.mark.parametrize("released", [False, True])
def test_a_draft_changes_nothing_that_the_student_sees(site, released):
    student, staff = site.student(), site.staff()
    site.rules(counts="best")
    attempts = [student.hand_in(writeup=text) for text in ("First.", "Second.")]
    site.rules(released=released, requests_until=FAR)
    for reason in (1, 2):  # before anything is published, and after
        all_they_see(site, student, attempts)  # what was new to them is so no longer
        before = all_they_see(site, student, attempts)
        mark(staff, attempts[1], reason, 0, f"Draft {reason}")
        assert all_they_see(site, student, attempts) == before
        publish(site)
        shown = student.result(attempts[1])["items"][2]
        assert (shown["score"], shown["comment"]) == (reason, f"Draft {reason}")


def test_an_old_page_publishes_nothing_and_a_marker_cannot_publish(site):
    student, staff = site.student(), site.staff()
    attempt = student.hand_in()
    mark(staff, attempt, 12, 8, "Use `x * 2` or $2x$.")

    def form():
        return {"seen": re.search(r'"seen" value="(\w+)"', staff.get(f"{QUESTION}/list").text)[1]}

    old = form()
    mark(staff, attempt, 11, 8, "Use `x * 2` or $2x$.")
    assert site.marker().post(f"{QUESTION}/publish", data=form()).status_code == 403
    assert staff.post(f"{QUESTION}/publish", data=old).status_code == 409
    assert student.result(attempt)["pending"] == 20
    assert staff.post(f"{QUESTION}/publish", data=form()).status_code == 303
    report = student.get(f"/attempts/{attempt}/report").text
    assert "<code>x * 2</code> or <math" in report


def test_the_list_filters_and_hides_names_until_asked(site):
    students = [site.student("L") for _number in range(3)]
    ann, bo = site.marker("L"), site.marker("L")
    first, second, third = (
        student.hand_in(writeup=student.token[-6:], claim=student is not students[2])
        for student in students
    )
    new = {"text": "Vague.", "criterion": "reason", "points": 2}
    vague = ann.post(f"/api{QUESTION}/deductions", json=new).json()["id"]
    mark(ann, first, 12, 8, deductions=[vague])
    mark(bo, second, 3, 3, "Needs a picture.")
    assert mark(ann, first, 12, 7)["earned"] == {"reason": 10, "example": 7}
    for query, found in [
        ("", {first, second, third}),
        ("state=unmarked", {third}),
        (f"marker={bo.name}", {second}),
        (f"deduction={vague}", {first}),
        ("mistake=flipped", {third}),
        ("least=6&most=16,5", {second}),
        ("q=PICTURE", {second}),
        (f"q={students[0].name}&least=", {first}),
    ]:
        assert {each["attempt"] for each in ann.get(f"/api{QUESTION}?{query}").json()} == found
        links = re.findall(r'review/why\?[^"]*#(\d+)"', ann.get(f"{QUESTION}/list?{query}").text)
        assert set(map(int, links)) == found
    assert students[0].name not in ann.get(f"{QUESTION}/list").text
    assert students[0].name in ann.get(f"{QUESTION}/list?names").text
    history = ann.get("/staff/assignments/tiny/student", params={"id": students[0].name})
    assert f"{QUESTION}?names#{first}" in history.text


def test_a_request_needs_an_open_window_a_reason_and_a_score_that_was_shown(site):
    student = site.student()
    mark(site.staff(), student.hand_in(), 1, 1)

    def refusal(item, reason="Look again."):
        return student.post(REQUESTS, json={"item": item, "reason": reason}).json().get("error")

    assert "not opened" in refusal("double")
    site.rules(requests_until=datetime(2020, 1, 1, tzinfo=UTC))
    assert "closed at" in refusal("double")
    site.rules(requests_until=FAR)
    assert "Say why" in refusal("double", " ")
    assert "at most" in refusal("double", "x" * 5000)
    assert "no score" in refusal("claim") and "no score" in refusal("why")
    assert "no item" in refusal("other")
    assert refusal("double") is refusal("double") is None
    assert "awaits an answer" in refusal("double", "And again.")
    assert len(student.get(REQUESTS).json()) == 1


def test_an_automatic_score_is_answered_once_beside_the_code(site):
    student, staff = site.student("R"), site.staff()
    student.hand_in(returns="x + x + 1")
    site.rules(requests_until=FAR)
    id = student.post(REQUESTS, json={"item": "double", "reason": "A slip."}).json()["id"]
    url = f"/staff/requests/{id}"
    page = staff.get(url).text
    assert "A slip." in page and "solution.py" in page and "not twice the number" in page
    site.student("other")
    outsider, marker = site.marker("other"), site.marker("R")
    assert outsider.get(url).status_code == 404
    assert url not in outsider.get("/staff/requests").text
    assert outsider.post(f"{url}/answer", data={"text": "No."}).status_code == 403
    answer = {"text": "Half.", "score": "25"}
    assert marker.post(f"{url}/answer", data=answer).status_code == 403
    assert staff.post(f"{url}/answer", data={**answer, "score": "51"}).status_code == 400
    for _twice in range(2):
        assert staff.post(f"{url}/answer", data=answer).status_code == 303
    assert marker.post(f"{url}/answer", data={"text": "No."}).status_code == 409
    [outcome] = student.get(REQUESTS).json()
    assert (outcome["score"], outcome["new_score"], outcome["answer"]) == (0, 25, "Half.")
    audit = [(each.action, each.why) for each in site.book.audit.entries(student=student.name)]
    assert audit[-3:] == [
        ("regrade request", "A slip."),
        ("override", f"regrade request #{id}"),
        ("regrade request", "Half."),
    ]


def test_requests_on_the_command_line(site, grade):
    student = site.student()
    student.hand_in()
    folder, login = site.book.folder, {"GRADE_SERVER": site.url, "GRADE_TOKEN": student.token}
    assert "--zone" in grade("requests", folder, "tiny", "--until", "2999-01-01 12:00").stderr
    grade("requests", folder, "tiny", "--until", "2999-01-01 12:00", "--zone", "UTC")
    asked = grade("appeal", "tiny", "double", "--reason", "More?", env=login)
    assert "Open, at 50 / 50" in asked.stdout, asked.stderr
    number = re.search(rf"#(\d+) tiny {student.name} double", grade("requests", folder).stdout)[1]
    grade("requests", folder, "--answer", number, "--reply", "That is all there is.")
    outcome = grade("appeal", "tiny", env=login).stdout
    assert "Stays at 50 / 50" in outcome and "That is all there is." in outcome
