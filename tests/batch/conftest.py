"""A small course that needs no torch, and classes that hand work in to it."""

import io
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

from grader.course import load_course
from grader.gradebook import Gradebook

RUBRIC = """
title: Arithmetic
points: 100
items:
  - {id: double, title: Doubling, points: 50}
  - {id: square, title: Squaring, points: 30}
  - id: why
    title: Explaining
    points: 20
    review: {criteria: [{id: clear, text: It is clear., points: 20}]}
mistakes:
  adds-two: {title: Two was added, hint: Multiply instead., items: [double]}
"""
CHECKS = '''
from grader.checks import check, expect


@check("double")
def test_double(student, draw):
    """`double` doubles."""
    x = draw.randint(5, 99)
    expect(student.double(x), 2 * x, mistakes={"adds-two": x + 2})


@check("square")
def test_square(student, draw):
    """`square` squares."""
    x = draw.randint(5, 99)
    expect(student.square(x), x**2)
'''


class Tiny:
    """The course, with assignments `lab1` and `lab2`, and the commands that tests run on it."""

    def __init__(self, folder, grade):
        self.folder, self._grade = folder, grade
        self.root, self.out = folder / "course", folder / "out"
        self.checks = self.root / "assignments/lab1/test_hidden.py"
        files = {"assignments/course.yaml": "title: Tiny"}
        for id in ("lab1", "lab2"):
            files[f"rubrics/{id}.yaml"] = RUBRIC
            files[f"assignments/{id}/test_hidden.py"] = CHECKS
            files[f"assignments/{id}/starter/solution.py"] = "def double(x): ...\n"
            files[f"assignments/{id}/starter/writeup.md"] = "# Why\n"
        self.write("course", files)

    @property
    def course(self):
        return load_course(self.root)

    @staticmethod
    def code(double="2 * x", square="x * x", top=""):
        return f"{top}\ndef double(x):\n    return {double}\ndef square(x):\n    return {square}\n"

    @staticmethod
    def zipped(files):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    def write(self, name, files):
        """As a zip if that is what `name` ends in, and otherwise as a folder."""
        target = self.folder / name
        if name.endswith(".zip"):
            target.write_bytes(self.zipped(files))
            return target
        for relative, content in files.items():
            (target / relative).parent.mkdir(parents=True, exist_ok=True)
            (target / relative).write_bytes(content.encode() if type(content) is str else content)
        return target

    def slow_class(self, size):
        """Work that is all different, and takes long enough to be interrupted."""
        files = {
            f"s{n:03}/solution.py": self.code(
                double="x + 2" if n % 3 == 0 else "2 * x",
                top=f"import time; time.sleep(.04); exec('{n}')",
            )
            for n in range(size)
        }
        return self.write("class", files)

    def edit_checks(self, old, new):
        text = self.checks.read_text("utf-8")
        assert old in text
        self.checks.write_text(text.replace(old, new), "utf-8")

    def run(self, *arguments, code=0, **options):
        done = self._grade(*arguments, "--course", self.root, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def batch(self, path, *more, out=None, **options):
        out = out or self.out
        return self.run("batch", path, "--assignment", "lab1", "--out", out, *more, **options)

    def start_batch(self, path, *more):
        arguments = ["batch", path, "--assignment", "lab1", "--out", self.out, *more]
        command = [sys.executable, "-P", "-m", "grader", *arguments, "--course", self.root]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(list(map(str, command)), encoding="utf-8", **pipes)

    def reports(self):
        return list(self.out.glob("lab1/*/report.html"))

    def scores(self, out=None):
        with Gradebook(out or self.out) as book:
            return {grade.student.id: grade.score for grade in book.grades("lab1")}

    def count(self, table):
        with Gradebook(self.out) as book:
            return book.db.value(f"SELECT count(*) FROM {table}")

    def results(self):
        """Changes whenever anything is graded again."""
        with Gradebook(self.out) as book:
            return book.db.rows("SELECT attempt, version, graded_at FROM results ORDER BY 1, 2")


@pytest.fixture
def tiny(tmp_path, grade):
    return Tiny(tmp_path, grade)


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="session")
def ended():
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return has_ended
