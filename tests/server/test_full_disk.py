"""A full disk gets a message, loses nothing, and needs no help once there is room again."""

import subprocess
import time
from contextlib import suppress

import pytest

from grader.errors import DiskFullError
from grader.gradebook import Gradebook, Student
from tests.server.test_queue import enrolled


@pytest.fixture
def filler(tmp_path):
    """A file that can take all the room on the gradebook's own small disk."""
    disk = tmp_path / "grades"
    disk.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=8m", "small", disk]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    yield disk / "filler"
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(filler):
    with filler.open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))


def until(condition):
    for _try in range(600):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError


def test_the_server_refuses_uploads_and_resumes_by_itself(filler, serve, tmp_path):
    server = serve()
    student = server.user(enrolled(server))
    attempt = student.upload(returns="time.sleep(2) or 2 * x").json()["id"]
    fill(filler)
    refused = student.upload(note="again")
    assert refused.status_code == 507
    assert "disk is full" in refused.json()["error"]
    assert student.wait(attempt)["stage"] == "held"
    filler.unlink()
    until(lambda: student.get(f"/api/attempts/{attempt}").json()["stage"] == "graded")
    assert student.result(attempt)["score"] == 50
    until((tmp_path / "grades/tiny/s001/report.html").is_file)
    assert student.upload(note="again").status_code == 202


def test_commands_say_so_and_finish_the_job_later(filler, tiny, work, grade, tmp_path):
    def hand_in(student):
        (tmp_path / "class" / student).mkdir(parents=True)
        for name, content in work(note=student).items():
            (tmp_path / "class" / student / name).write_bytes(content)

    batch = ["batch", "class", "--assignment", "tiny", "--out", "grades", "--course", tiny]
    hand_in("ann")
    assert grade(*batch, cwd=tmp_path).returncode == 0
    hand_in("bob")
    fill(filler)
    for command in (batch, ["policy", "grades", "tiny", "--attempts", "3", "--course", tiny]):
        done = grade(*command, cwd=tmp_path)
        assert (done.returncode, "Traceback" in done.stderr) == (3, False), done.stderr
        assert "disk is full" in done.stderr
    filler.unlink()
    assert grade(*batch, cwd=tmp_path).returncode == 0
    with Gradebook(tmp_path / "grades") as book:
        assert [each.score for each in book.grades("tiny")] == [80, 80]


def test_a_change_that_does_not_fit_is_undone_whole(tmp_path):
    with Gradebook(tmp_path, create=True) as book:
        book.db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(DiskFullError), book.transaction():
            book.roster.enrol(Student("ann", "Ann"), who="test")
            book.roster.enrol(Student("bob", "B" * 100_000), who="test")
        assert book.roster.students() == []
