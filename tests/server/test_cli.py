"""`grade serve`, `token`, `login`, `submit` and `logout`, against live servers."""

import http.server
import json
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from grader.errors import UserError
from grader.gradebook.database import now
from grader.intake import submission_from_files
from grader.progress.history import history_file
from grader.remote.client import Client
from grader.remote.login import Login, current_login, login_file, save_login, server_address


@pytest.fixture
def folder(tmp_path, work):
    def write(**changes):
        (tmp_path / "tiny").mkdir(exist_ok=True)
        for name, content in work(**changes).items():
            (tmp_path / "tiny" / name).write_bytes(content)
        return tmp_path / "tiny"

    return write


@pytest.fixture
def stand_in():
    """A server that answers each request with `reply(handler)`: a status, headers and a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if answer := server.reply(self):
                self.send_response(answer[0])
                for header in answer[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer[2])

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def test_from_login_to_report_and_from_review_to_export(serve, grade, folder, tmp_path, tiny):
    server = serve()
    assert server.url.startswith("http://127.0.0.1:")

    def run(*arguments, **options):
        return grade(*arguments, cwd=tmp_path, **options)

    staff = server.user(re.search(r"grade_\w+", server.said)[0])
    staff.post("/staff/students/add", data={"id": "s001"})
    assert run("token", "grades", "--out", "tokens.csv").returncode == 0
    assert run("token", "grades", "--out", "tokens.csv").returncode == 2
    token = re.search(r"grade_\w+", (tmp_path / "tokens.csv").read_text("utf-8"))[0]
    assert "as s001" in run("login", server.url, input=f"{token}\n").stdout
    assert login_file().stat().st_mode & 0o777 == 0o600

    # This student has only the bundled course, which has no such assignment.
    submitted = run("submit", folder(claim=False))
    assert submitted.returncode == 0, submitted.stderr
    assert re.search(r"Receipt 1: .*\nHash: \w{64}\nTaken: .*\nAttempts left: 9", submitted.stderr)
    assert "Doubling a number" in (tmp_path / "tiny/feedback/report.html").read_text("utf-8")
    again = run("submit", "tiny", "--json")
    assert "no attempt was used" in again.stderr
    assert json.loads(again.stdout)["hidden"] == 30
    assert json.loads(history_file().read_bytes())["course"] == "Tiny course"
    local = run("submit", "tiny", "--local", "--course", tiny)
    assert (local.returncode, local.stderr) == (1, "")

    mark = {"scores": {"reason": 12, "example": 8}, "comment": "", "revision": 0}
    staff.put("/api/staff/attempts/1/review/why", json=mark)
    run("export", "grades", "tiny", "--out", "grades.csv")
    assert re.search(r"s001,.*\b70\b", (tmp_path / "grades.csv").read_text("utf-8"))

    run("token", "grades", "--student", "s001", "--revoke")
    assert "no longer valid" in run("submit", "tiny").stderr
    run("logout")
    assert current_login() is None
    second = run("serve", "--port", 0, "--course", tiny, timeout=60)
    assert (second.returncode, "Another server" in second.stderr) == (2, True)


def test_ci_needs_no_login(site, grade, folder):
    env = {"GRADE_SERVER": site.url, "GRADE_TOKEN": site.student().token}
    done = grade("submit", folder(returns="x"), "--format", "gradescope", env=env)
    assert done.returncode == 1, done.stderr
    assert "Doubling a number" in str(json.loads(done.stdout)["tests"])
    assert not login_file().exists()


def test_a_late_upload_waits_for_the_flag(site, grade, folder):
    student = site.student()
    student.hand_in()
    site.rules(due=now(), late_percent=10)
    env = {"GRADE_SERVER": site.url, "GRADE_TOKEN": student.token}
    code = folder(note="late") / "solution.py"
    asked = grade("submit", code, env=env, input="")
    assert (asked.returncode, "10%" in asked.stderr, "--late" in asked.stderr) == (2, True, True)
    said = grade("submit", code, "--late", env=env).stderr
    assert "Taken: solution.py\nKept from before: answers.yaml, plot.svg, writeup.md" in said
    assert "Attempts left: 8" in said and "This attempt counts." in said


def test_an_unreachable_server_is_an_error_and_no_local_grade(grade, folder, tiny):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        save_login(Login(f"http://127.0.0.1:{closed.getsockname()[1]}", "grade_x"))
        done = grade("submit", folder(), "--course", tiny)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot be reached" in done.stderr
    assert "Nothing was handed in" in done.stderr
    assert not (folder() / "feedback").exists()


def test_a_lost_answer_is_retried_under_the_same_key(site, stand_in, work):
    student, keys = site.student(), []

    def relay(request):
        body = request.rfile.read(int(request.headers["Content-Length"]))
        reply = student.post(request.path, content=body, headers=dict(request.headers))
        keys.append(request.headers["Idempotency-Key"])
        return (reply.status_code, {}, reply.content) if len(keys) > 1 else None

    stand_in.reply = relay
    with Client(Login(stand_in.url, student.token)) as client:
        assert client.upload("tiny", submission_from_files(work())).attempts_left == 9
    assert keys == [keys[0], keys[0]]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((307, {"Location": "/moved"}, b""), "does not follow"),
        ((200, {}, b"<html>"), "not a class server"),
        ((200, {}, b'{"protocol": 2}'), "needs a newer"),
        ((403, {}, b'{"error": "\\u001b[31mno"}'), "^no$"),
    ],
)
def test_odd_answers(stand_in, reply, message):
    asked = []
    stand_in.reply = lambda request: asked.append(request.path) or reply
    with Client(Login(stand_in.url, "grade_x")) as client, pytest.raises(UserError, match=message):
        client.account()
    assert asked == ["/api/me"]


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" Grade.example.edu ", "https://grade.example.edu"),
        ("https://grade.example.edu/signin?next=/", "https://grade.example.edu"),
        ("localhost:8000", "http://localhost:8000"),
        ("http://[::1]:8000/", "http://[::1]:8000"),
        *[(bad, None) for bad in ("http://grade.example.edu", "http://127.0.0.1.example.edu", "")],
        *[(bad, None) for bad in ("http://localhost@example.edu", "ftp://x", "https://x:port")],
    ],
)
def test_addresses(typed, address):
    if address:
        assert server_address(typed) == address
    else:
        with pytest.raises(UserError):
            server_address(typed)


def test_a_saved_token_goes_to_no_other_server(monkeypatch):
    save_login(Login("https://one.example", "grade_x"))
    monkeypatch.setenv("GRADE_SERVER", "https://two.example")
    with pytest.raises(UserError, match="GRADE_TOKEN"):
        current_login()


@pytest.mark.parametrize(("stored", "message"), [(b'{"version": 2}', "newer"), (b"{", "damaged")])
def test_a_login_that_cannot_be_read_is_no_logout(stored, message):
    login_file().write_bytes(stored)
    with pytest.raises(UserError, match=message):
        current_login()


def without(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); import grader.__main__"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_each_install_needs_only_its_own_libraries(site, folder, tiny):
    extra = ["fastapi", "uvicorn", "starlette", "pydantic"]
    assert 'pip install ".[server]"' in without(extra, "serve").stderr
    assert without([*extra, "httpx"], "submit", folder(), "--course", tiny).returncode == 0
    save_login(Login(site.url, site.student().token))
    assert "Receipt" in without(extra, "submit", folder()).stderr


def test_a_port_in_use_leaves_nothing_behind(site, grade, tmp_path):
    done = grade("serve", "--port", site.url.rpartition(":")[2], cwd=tmp_path)
    assert (done.returncode, "`--port`" in done.stderr) == (2, True)
    assert not Path(tmp_path / "grades").exists()
