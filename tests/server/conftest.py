"""A tiny course without torch, and real servers for it on loopback."""

import itertools
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from msgspec.structs import asdict
from playwright.sync_api import expect

from grader.course import Course
from grader.gradebook import Settings, Student
from grader.gradebook.access import Person
from grader.server.app import create_app
from grader.server.running import open_classroom

RUBRIC = """
title: Doubling
points: 100
items:
  - {id: double, title: Doubling a number, points: 50}
  - {id: claim, title: True or false, points: 30}
  - id: why
    title: Why it works
    points: 20
    review:
      criteria:
        - {id: reason, text: Gives the reason., points: 12}
        - {id: example, text: Works through an example., points: 8}
mistakes:
  flipped: {title: The claim is flipped, hint: Think again., items: [claim]}
"""
CHECKS = '''
from grader.checks import *
from grader.text import _


@check("double")
def test_double(student):
    """`double` doubles."""
    found = student.double(21)
    assert found != "break the grader" or {}["a slip in the check"]
    if found != 42:
        fail(_("That is not twice the number."))


@check("claim", guessable=True)
def test_claim(answers):
    """The claim is judged rightly."""
    if not answers["claim"].boolean():
        fail(_("The claim is true."), mistake="flipped")
'''
PICTURE = b"""<svg xmlns="http://www.w3.org/2000/svg" width="240" height="90">
<path d="M10 80H120L230 10" fill="none" stroke="teal" stroke-width="3"/></svg>"""


def work(returns="2 * x", claim=True, writeup="Since $x + x = 2x$.", note=""):
    return {
        "solution.py": f"import time\ndef double(x):\n    return {returns}\n# {note}\n".encode(),
        "answers.yaml": f"claim: {claim}\n".encode(),
        "writeup.md": writeup.encode(),
        "plot.svg": PICTURE,
    }


def write_course(root, more=()):
    files = {
        "assignments/course.yaml": "title: Tiny course",
        "assignments/tiny/test_hidden.py": CHECKS,
        "rubrics/tiny.yaml": RUBRIC,
        **dict(more),
    }
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8")
    return root


class User(httpx.Client):
    def __init__(self, url, token="", name=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, trust_env=False, verify=False, timeout=60)
        self.token, self.name = token, name

    def upload(self, files=None, key="", **changes):
        files = [("files", file) for file in (files or work(**changes)).items()]
        url = "/api/assignments/tiny/attempts"
        return self.post(url, files=files, headers={"Idempotency-Key": key})

    def wait(self, attempt):
        for _try in range(600):
            receipt = self.get(f"/api/attempts/{attempt}").json()
            if receipt["stage"] in ("graded", "held"):
                return receipt
            time.sleep(0.1)
        raise TimeoutError(receipt)

    def hand_in(self, files=None, **changes):
        """The id of the attempt, once it is graded."""
        response = self.upload(files, **changes)
        assert response.status_code == 202, response.text
        return self.wait(response.json()["id"])["id"]

    def result(self, attempt):
        return self.get(f"/api/attempts/{attempt}/result").json()

    def sign_in(self):
        """Use a session from now on, as a browser does. Returns its secret for forms."""
        del self.headers["Authorization"]
        page = self.post("/signin", data={"token": self.token}, follow_redirects=True)
        return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


class Site:
    def __init__(self, room, app, url, stack):
        self.room, self.book, self.app, self.url = room, room.book, app, url
        self._stack = stack
        self._numbers = itertools.count(1)

    def user(self, token="", name=""):
        user = User(self.url, token, name)
        self._stack.callback(user.close)
        return user

    def student(self, section=""):
        number = next(self._numbers)
        student = Student(f"s{number:03}", f"Student {number:03}", section=section)
        self.book.roster.enrol(student, who="test")
        return self._holder("student", student.id)

    def staff(self):
        return self._holder("staff", f"marker-{next(self._numbers)}")

    def marker(self, *sections):
        marker = self.staff()
        self.book.staff.appoint(marker.name, "marker", sections, who="test")
        return marker

    def rules(self, **changes):
        self.book.rules.change("tiny", who="test", **changes)

    def _holder(self, role, name):
        return self.user(self.room.access.issue(Person(role, name), who="test"), name)


@pytest.fixture(scope="module")
def more_course_files():
    return {}


@pytest.fixture(scope="module")
def running_site(tmp_path_factory, more_course_files):
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        course = Course(write_course(folder / "course", more_course_files))
        room = stack.enter_context(open_classroom(course, folder / "grades", 1, "test"))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(room)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        room.book.staff.appoint("head", "instructor", who="test")
        yield Site(room, app, f"http://127.0.0.1:{listener.getsockname()[1]}", stack)


@pytest.fixture
def site(running_site):
    """One server for each module, with its rules put back for each test."""
    running_site.rules(**asdict(Settings()))
    return running_site


@pytest.fixture(name="work")
def work_fixture():
    return work


@pytest.fixture
def signed_in(site, browser):
    """Opens a page in a browser of its own, and fails the test on any error in a script."""
    faults, contexts = [], []
    expect.set_options(timeout=30_000)

    def open_page(token, path="/", **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        contexts[-1].on("weberror", lambda error: faults.append(error.error))
        page = contexts[-1].new_page()
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.goto(path)
        page.fill("[name=token]", token)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def press():
    """Keys on the review page. It waits until they have acted, or until a dialog opens."""

    def press_keys(page, keys, dialog=None):
        for key in keys:
            page.keyboard.press(key)
        if dialog:
            expect(page.locator(dialog)).to_be_visible()
        else:
            expect(page.locator("#review")).to_have_attribute("aria-busy", "false")

    return press_keys


@pytest.fixture
def tiny(tmp_path):
    return write_course(tmp_path / "course")


@pytest.fixture
def serve(tiny, tmp_path):
    """Start the real command in `tmp_path`. Returns its process, with `url`, `said` and `user`."""
    with ExitStack() as stack:

        def start(port=0, command=("serve", "--jobs", "1"), lines=3):
            command = [sys.executable, "-m", "grader", *command, "--course", tiny]
            process = subprocess.Popen(
                [*command, "--port", str(port)],
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                env={**os.environ, "GRADE_USER": "teacher"},
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            process.said = "".join(process.stdout.readline() for _line in range(lines))
            if "only once" in process.said:
                process.said += process.stdout.readline()
            process.url = re.search(r"http://\S+", process.said)[0]
            process.user = lambda token: stack.enter_context(User(process.url, token))
            return process

        yield start
