"""A small term in a real browser, from Open edX's roster to its grades, across a restart."""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture
def open_edx(tmp_path):
    with ExitStack() as stack:

        def start(tool):
            command = [sys.executable, Path(__file__).with_name("open_edx.py"), tmp_path, tool]
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.terminate)
            return json.loads(process.stdout.readline())

        yield start


def until(is_so):
    deadline = time.monotonic() + 90
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def test_a_term_from_the_roster_to_the_grades_in_the_lms(
    serve, open_edx, browser, work, grade, tiny, tmp_path
):
    expect.set_options(timeout=60_000)
    server = serve()
    registration = open_edx(server.url)
    lms = registration["issuer"]

    def new_page(**options):
        context = browser.new_context(base_url=server.url, **options)
        context.set_default_timeout(60_000)
        return context.new_page()

    def enter(name, **options):
        course = new_page(**options)
        course.goto(f"{lms}/course/{name}")
        with course.context.expect_page() as opened:
            course.frame_locator("iframe").get_by_role("link", name="Open the class").click()
        opened.value.wait_for_url("**/assignments/tiny")
        return opened.value

    def shows(page, words):
        until(lambda: page.reload() and words in page.locator("main").inner_text())

    def grades():
        return httpx.get(f"{lms}/grades", trust_env=False).json()

    # The instructor registers the LMS, connects the course and places the assignment.
    staff = new_page()
    staff.goto("/staff/lms")
    staff.fill("[name=token]", re.search(r"grade_\w{40}", server.said)[0])
    staff.keyboard.press("Enter")
    staff.get_by_text("Register by hand").click()
    for name, value in registration.items():
        staff.fill(f"#by-hand [name={name}]", value)
    staff.get_by_role("button", name="Save").click()
    expect(staff.locator("#courses")).to_be_visible()
    studio = new_page()
    studio.goto(f"{lms}/course/teacher?place")
    frame = studio.frame_locator("iframe")
    expect(frame.get_by_role("alert")).to_contain_text("not connected to the class yet")
    staff.reload()
    staff.get_by_role("button", name="Connect", exact=True).click()
    expect(staff.locator("#grades")).to_be_visible()
    studio.reload()
    frame.get_by_role("button", name="Place tiny").click()
    expect(frame.locator("body")).to_contain_text("successfully saved")
    teacher = enter("teacher")
    teacher.goto("/staff/lms")
    shows(teacher, "Held 3")

    # Two of the three students hand in, and the teacher marks their write-ups.
    students = {}
    for name, claim in (("ann", True), ("bo", False)):
        students[name] = page = enter(name, viewport={"width": 375, "height": 700})
        files = work(claim=claim, writeup=f"As {name} sees it.")
        chosen = [{"name": file, "mimeType": "", "buffer": data} for file, data in files.items()]
        page.set_input_files("[name=files]", chosen)
        page.get_by_role("button", name="Hand in").click()
        expect(page.locator("main")).to_contain_text("50 / 100")
    teacher.goto("/staff/students")
    expect(teacher.locator("main")).to_contain_text("Ann")
    teacher.goto("/staff/assignments/tiny/review/why")
    expect(teacher.locator("#writeup")).to_contain_text("sees it")
    for key in "fnfn":
        teacher.keyboard.press(key)
        expect(teacher.locator("#review")).to_have_attribute("aria-busy", "false")
    teacher.get_by_role("link", name="Check and publish the marks").click()
    teacher.on("dialog", lambda question: question.accept())
    teacher.get_by_role("button", name="Publish marks (2)").click()
    teacher.wait_for_url("**saved*")
    teacher.goto("/staff/lms")
    with teacher.expect_navigation():
        teacher.get_by_role("button", name="Give 0 for required work").click()
    shows(teacher, "Held 3")
    assert grades() == {}

    # The LMS is down when the grades become final, and the server stops with them in its queue.
    httpx.get(f"{lms}/outage", trust_env=False)
    rules = (
        "--due",
        time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime()),
        "--zone",
        "UTC",
        "--release",
    )
    assert grade("policy", tmp_path / "grades", "tiny", *rules).returncode == 0
    shows(teacher, "Failed 3")
    expect(teacher.locator("#grades")).to_contain_text("503")
    server.terminate()
    server.wait()
    httpx.get(f"{lms}/outage", trust_env=False)
    serve(port=httpx.URL(server.url).port)
    until(lambda: len(grades()) == 3)
    assert grades() == {"ann": 1, "bo": 0.7, "cy": 0}
    shows(teacher, "Sent 3")
    shows(students["bo"], "70 / 100")

    # A corrected check lowers a grade, which reaches the LMS only once the regrade is applied.
    checks = tiny / "assignments/tiny/test_hidden.py"
    checks.write_text(checks.read_text().replace("found != 42", "found != 43"))
    regrade = "regrade", tmp_path / "grades", "tiny", "--course", tiny
    assert grade(*regrade).returncode == 0
    assert grade("lti", tmp_path / "grades", "--sync").returncode == 0
    assert grades() == {"ann": 1, "bo": 0.7, "cy": 0}
    assert grade(*regrade, "--apply").returncode == 0
    until(lambda: grades() == {"ann": 0.5, "bo": 0.2, "cy": 0})
