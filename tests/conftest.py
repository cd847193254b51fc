"""Fixtures for every test: the bundled course, the `grade` command and a real browser."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from grader.authoring.tree import write_tree
from grader.course import load_course
from grader.samples import samples_of
from grader.text import current_language

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Where Python is told to write no bytecode, each of the many processes would compile it."""
    compileall.compile_dir(Path(__file__).parent.parent / "grader", quiet=1)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def course():
    return load_course()


@pytest.fixture(scope="session")
def sample_files(course):
    """The files of a sample, such as `hw01` or `wrong/hw01/batch-counted`."""
    samples = {sample.path: sample for each in course.assignments() for sample in samples_of(each)}
    return lambda name: dict(samples[course.reference / name].submission().files)


@pytest.fixture(scope="session")
def put_sample(sample_files):
    """Write a sample into a folder, in place of any files of the same names."""

    def put(name, folder):
        files = sample_files(name)
        for file in files:
            (folder / file).unlink(missing_ok=True)
        write_tree(files, folder)
        return folder

    return put


@pytest.fixture(autouse=True)
def private_user_data(tmp_path_factory, monkeypatch):
    """Keep tests away from the real user's history, login, course and locale."""
    monkeypatch.setenv("GRADE_DATA", str(tmp_path_factory.mktemp("user-data")))
    monkeypatch.setenv("LANGUAGE", "en")
    for name in ("GRADE_COURSE", "GRADE_SERVER", "GRADE_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def english():
    """A command that is run in this process sets the language for all that follows."""
    before = current_language.set("en")
    yield
    current_language.reset(before)


@pytest.fixture(scope="session")
def grade():
    """Run the real command: `grade("submit", folder, cwd=..., env={...})`."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-P", "-m", "grader", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PYTHONUTF8": "1", **(env or {})},
            **options,
        )

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    program = os.environ.get("CHROMIUM") or next(found, None)
    if program is None:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
