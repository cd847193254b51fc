"""The machine's trouble leads to another try, and then to an error. It is never a grade."""

import os
import resource
import signal
import subprocess
import threading
from contextlib import suppress

import psutil
import pytest

from grader.course import Course
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.sandbox import machine, process

DOUBLE = "\ndef double(x):\n    return 2 * x\n"
RIGHT = "def act():\n    return 42"
WRONG = "def act():\n    return 41"
SAVES = """def act():
    try:
        with open("model", "wb") as file:
            file.write(bytes(2**21))
    except OSError:
        return None
    return 42"""
ALLOCATES = "def act():\n    return len(bytes(800 * 2**20)) and 42"
OPENS = "def act():\n    return [open(__file__) for _ in range(100)] and 42"
# It says that it is running, and goes on when the test has looked.
WAITS = """import os, time
def act():
    open("running", "w").close()
    while os.path.exists("running"):
        time.sleep(0.01)
    return 42"""


@pytest.fixture
def arena(new_machine, monkeypatch):
    made = new_machine("current")
    monkeypatch.setattr("tempfile.tempdir", str(made.temporary))
    monkeypatch.setattr(machine, "PAUSES", (0, 0, 0))
    return made


@pytest.fixture
def graded(arena):
    with Grader(Course(arena.course)) as grader:
        yield lambda code, assignment="usual": grader.grade(
            assignment, submission_from_files({"solution.py": (code + DOUBLE).encode()})
        )


@pytest.fixture
def small_disk(arena):
    def mount(options):
        command = ["mount", "-t", "tmpfs", "-o", options, "small", arena.temporary]
        if subprocess.run(command, capture_output=True).returncode:
            pytest.skip("needs the right to mount")

    yield mount
    subprocess.run(["umount", "--lazy", arena.temporary], capture_output=True)


@pytest.fixture
def killer(arena):
    """Signals the student process, or its template, the first `times` that `WAITS` runs."""
    done, threads = threading.Event(), []

    def watch(victim, how, times):
        struck = set()
        while not done.wait(0.01):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error, OSError):
                    flag = arena.temporary / child.cwd() / "running"
                    if child in struck or arena.temporary not in flag.parents or not flag.exists():
                        continue
                    if len(struck) == times:
                        flag.unlink()
                    else:
                        struck.add(child)
                        (child.parent() if victim == "template" else child).send_signal(how)

    def start(*plan):
        threads.append(threading.Thread(target=watch, args=plan))
        threads[-1].start()

    yield start
    done.set()
    for thread in threads:
        thread.join()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("victim", ["student", "template"])
def test_work_that_was_killed_from_outside_is_graded_again(graded, killer, victim, how):
    killer(victim, how, 2)
    assert graded(WAITS).score == 100


def test_work_that_is_always_killed_is_an_error_and_costs_no_other(graded, killer):
    killer("student", signal.SIGKILL, 99)
    result = graded(WAITS)
    assert {item.status for item in result.items} == {"error"}
    assert "killed from outside" in str(result.problem)
    assert graded(WRONG).score == 50


@pytest.mark.parametrize(
    "body",
    [
        "os.kill(os.getpid(), signal.SIGKILL)",
        "signal.raise_signal(signal.SIGTERM)",
        "os.closerange(3, 256); time.sleep(99)",
        "os._exit(137)",
        "raise OSError(28, 'No space left on device')",
        "raise MemoryError",
        'raise RuntimeError("can\'t start new thread")',
    ],
)
def test_code_that_plays_the_machine_fails(here, body):
    result = here.grade(f"import os, signal, time\ndef act():\n    {body}", "usual")
    assert (result.score, result.has_error) == (50, False)


def test_a_full_disk_is_an_error_until_there_is_room(arena, small_disk, graded):
    small_disk("size=8m")
    (arena.temporary / "other").write_bytes(bytes(7 * 2**20))
    result = graded(SAVES, "short")
    assert result.has_error
    assert "no room for 4 MB" in str(result.problem)
    assert graded(RIGHT, "short").score == 100
    (arena.temporary / "other").unlink()
    assert graded(SAVES, "short").score == 100
    assert graded(WRONG, "short").score == 50
    hog = graded("def act():\n    open('f', 'wb').write(bytes(2**24))", "short")
    assert hog.item("act").status == "limit"


@pytest.mark.parametrize("inodes", [1, 4, 6, 7])
def test_a_disk_without_inodes_is_an_error(small_disk, graded, inodes):
    small_disk(f"nr_inodes={inodes}")
    result = graded(SAVES.replace('"model"', "tempfile.mkdtemp() + '/m'") + "\nimport tempfile")
    assert result.has_error


@pytest.mark.parametrize(
    ("kind", "value", "code", "words"),
    [
        (resource.RLIMIT_FSIZE, 2**20, SAVES, "no room"),
        (resource.RLIMIT_DATA, 700 * 2**20, ALLOCATES, "1024 MB of memory"),
        (resource.RLIMIT_NOFILE, 64, OPENS, "256 open files"),
    ],
)
def test_a_lower_limit_that_the_grader_inherits_is_an_error(arena, kind, value, code, words):
    (arena.arena / "solution.py").write_text(code + DOUBLE, "utf-8")
    arena.user = {"preexec_fn": lambda: resource.setrlimit(kind, (value, value))}
    exit_code, said = arena.run("submit", "solution.py", "--assignment", "usual")
    assert exit_code == 3, said
    assert words in " ".join(said.split())


def test_running_out_of_descriptors_is_an_error(graded):
    assert graded(RIGHT).score == 100
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    os.close(lowest_free := os.dup(0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free + 1, before[1]))
    try:
        result = graded(RIGHT)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)
    assert {item.status for item in result.items} == {"error"}
    assert graded(RIGHT).score == 100


def test_a_machine_that_gives_no_time_is_an_error(graded, monkeypatch):
    assert graded(RIGHT).score == 100
    monkeypatch.setattr(process, "WALL_FACTOR", 0)
    assert "too busy" in str(graded(WAITS).problem)
