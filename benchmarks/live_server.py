"""A real `grade serve` on loopback, with a class enrolled."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from grader.gradebook import Gradebook, Student
from grader.gradebook.access import Access, Person
from grader.operations import Context
from grader.operations.tokens import issue_missing


def enrol(folder: Path, count: int) -> tuple[str, list[str]]:
    with Gradebook(folder, create=True) as book, book.transaction():
        for number in range(count):
            book.roster.enrol(Student(f"s{number:05}"), who="benchmark")
        access = Access(book)
        tokens = [token for _student, token in issue_missing(Context(book, "benchmark"))]
        return access.issue(Person("staff", "benchmark"), who="benchmark"), tokens


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, int]]:
    """It ends with `kill -9`, so that only what was on disk is found afterwards."""
    command = [sys.executable, "-m", "grader", "serve", str(folder), "--port", "0"]
    # As a service, it does not share its turn on the processor with those who call it.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
    ) as server:
        try:
            assert server.stdout
            url = re.search(r"http://\S+", server.stdout.readline())
            yield url[0] if url else sys.exit("The server did not start."), server.pid
        finally:
            server.kill()


def signed_in(url: str, token: str) -> httpx.Client:
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)
