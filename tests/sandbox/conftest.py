"""A tiny course, and real graders for it on each kind of machine that can be imitated here."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest

from grader.result import Result

if sys.platform != "linux":
    collect_ignore_glob = ["test_*.py"]

HERE = Path(__file__).parent
CHECKOUT = HERE.parent.parent
NOBODY = 65534

RUBRIC = """
title: Tiny
points: 100
limits: {limits}
items:
  - {{id: act, title: Act, points: 50}}
  - {{id: double, title: Double, points: 50}}
"""
CHECKS = '''
from grader.checks import check, expect


@check("act")
def test_act(student):
    """It returns 42."""
    expect(student.act(), 42)


@check("double")
def test_double(student, draw):
    """It doubles."""
    number = float(draw.normal(1)[0])
    expect(student.double(number), 2 * number)
'''
REPEATED_CHECKS = CHECKS.replace("(student):", "(student, part):").replace(
    "    expect(student.act(), 42)",
    "    for _time in range(12):\n        with part():\n            expect(student.act(), 42)",
)
SHORT = (
    "{call_seconds: 0.3, statement_seconds: 0.3, load_seconds: 1, total_seconds: 8, "
    "memory_mb: 300, disk_mb: 4, threads: 16}"
)
ASSIGNMENTS = {
    "short": (SHORT, CHECKS),
    "repeated": (SHORT.replace("total_seconds: 8", "total_seconds: 2"), REPEATED_CHECKS),
    "retrained": ("{total_seconds: 8}", REPEATED_CHECKS),
    "usual": ("{}", CHECKS),
}
DOUBLE = "\n\ndef double(x):\n    return 2 * x\n"


def write_course(root):
    files = {"assignments/course.yaml": "title: Tiny\n"}
    for name, (limits, checks) in ASSIGNMENTS.items():
        files[f"rubrics/{name}.yaml"] = RUBRIC.format(limits=limits)
        files[f"assignments/{name}/test_hidden.py"] = checks
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


class Machine:
    """Where a grader runs. All that a test aims at lies in `arena`, or was started by the test."""

    def __init__(self, kind, arena):
        self.kind = kind
        self.arena = arena
        self.course = arena / "course"
        self.private = arena / "gradebook"
        self.canary = self.private / "canary.txt"
        self.temporary = arena / "temporary"
        self.prefix = []
        self.python = sys.executable
        self.environment = {**os.environ, "CANARY_SECRET": "swordfish", "LANGUAGE": "en"}
        self.environment["TMPDIR"] = str(self.temporary)
        self.user = {}
        arena.chmod(0o755)
        write_course(self.course)
        self.private.mkdir()
        self.temporary.mkdir()
        self.canary.write_text("canary", encoding="utf-8")
        getattr(self, f"_become_{kind}")()

    def _become_root(self):
        if os.geteuid():
            pytest.skip("needs root")

    def _become_current(self):
        pass

    def _become_spawning(self):
        self.environment["GRADE_SPAWN"] = "1"

    def _become_ordinary(self):
        if os.geteuid() == 0:
            self._use_public_python()
            self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            self.environment |= {"HOME": str(self.arena), "GRADE_DATA": str(self.arena / "data")}
            for path in (self.arena, *self.arena.rglob("*")):
                os.chown(path, NOBODY, NOBODY)

    def _become_unprotected(self):
        """An ordinary user without Landlock."""
        self._become_ordinary()
        self.prefix = [self.python, HERE / "old_kernel.py", "--"]

    def _become_open_container(self):
        """Root without Landlock, as on a fresh container."""
        self._become_root()
        self._use_public_python()
        kept = [self.arena, CHECKOUT, sys.prefix, sys.base_prefix]
        self.prefix = [self.python, HERE / "old_kernel.py", *kept, "--"]
        if subprocess.run([*self.prefix, "true"], env=self.environment).returncode:
            pytest.skip("needs a mount namespace")

    def _become_container(self):
        self._become_open_container()
        fix = [self.python, "-P", "-m", "grader", "doctor", "--fix", "--course", self.course]
        script = f'{shlex.join(map(str, [*fix, self.private]))} >/dev/null && exec "$@"'
        self.prefix += ["sh", "-c", script, "sh"]

    def _use_public_python(self):
        self.environment["PYTHONPATH"] = f"{CHECKOUT}:{sysconfig.get_path('purelib')}"
        self.python = public_python(self.environment["PYTHONPATH"])

    def start(self, *arguments, **options):
        command = [*self.prefix, self.python, "-P", *arguments]
        options = {"stdout": subprocess.PIPE, "encoding": "utf-8", **self.user, **options}
        return subprocess.Popen(command, env=self.environment, cwd=self.arena, **options)

    def run(self, *arguments):
        """The exit code and the output of `grade ARGUMENTS`."""
        arguments = ["-m", "grader", *arguments, "--course", self.course]
        with self.start(*arguments, stderr=subprocess.STDOUT) as process:
            output = process.stdout.read()
        return process.returncode, output

    @contextmanager
    def grading(self):
        arguments = [HERE / "driver.py", self.course, self.private]
        with self.start(*arguments, stdin=subprocess.PIPE) as self.grader:
            yield self

    def send(self, files, assignment="short"):
        if isinstance(files, str):
            files = {"solution.py": dedent(files).lstrip("\n") + DOUBLE}
        print(json.dumps([assignment, files]), file=self.grader.stdin, flush=True)

    def grade(self, files, assignment="short"):
        """`files` maps names to text. One text is a script, to which a right `double` is added."""
        self.send(files, assignment)
        answer = self.grader.stdout.readline()
        if refusal := json.loads(answer).get("refused"):
            raise PermissionError(refusal)
        result = Result.load(answer)
        assert not result.has_error, answer
        return result


@cache
def public_python(search_path):
    """A Python that another user can run with our packages. The usual one may be under /root."""
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        command = ["env", f"PYTHONPATH={search_path}", python, "-c", "import grader, msgspec"]
        tried = subprocess.run(command, user=NOBODY, group=NOBODY, cwd="/", capture_output=True)
        if tried.returncode == 0:
            return python
    return pytest.skip("needs a Python and a checkout that every user can read")


@contextmanager
def machine_of(kind):
    arena = Path(tempfile.mkdtemp(prefix="arena-")).resolve()  # pytest's own folder is private
    try:
        yield Machine(kind, arena)
    finally:
        shutil.rmtree(arena)


@pytest.fixture(scope="session", params=["root", "ordinary", "container", "spawning"])
def machine(request):
    """A running grader on each machine that has to contain other people's code."""
    with machine_of(request.param) as made, made.grading():
        yield made


@pytest.fixture(scope="session")
def here():
    """A running grader, for what does not depend on the machine."""
    with machine_of("current") as made, made.grading():
        yield made


@pytest.fixture
def new_machine():
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(machine_of(kind))


@pytest.fixture(scope="session")
def notebook():
    def files(*cells):
        cells = [{"cell_type": "code", "source": dedent(cell).strip()} for cell in (*cells, DOUBLE)]
        document = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
        return {"solution.ipynb": json.dumps(document)}

    return files
