"""Misbehaving code costs its own check, and nothing else."""

import time
from contextlib import ExitStack

import psutil
import pytest

TIME = "was stopped after 0.3 s"
CASES = {
    "loop": ("while True: pass", "limit", TIME),
    "loop in C": ("sum(itertools.repeat(1))", "limit", TIME),
    "bare except": (
        "while True:\n        try:\n            while True: abs(1)\n        except: pass",
        "limit",
        TIME,
    ),
    "sleep": ("time.sleep(1000)", "limit", TIME),
    "stopping itself": ("os.kill(os.getpid(), signal.SIGSTOP)", "limit", TIME),
    "output": ("while True: print('x' * 10_000); os.write(1, b'x' * 10_000)", "limit", TIME),
    "memory": ("return bytearray(2**31)", "limit", "more than 300 MB"),
    "one large file": ("open('f', 'wb').write(bytes(2**23))", "limit", "more than 4 MB"),
    "many files": (
        "for n in itertools.count(): open(str(n), 'wb').write(bytes(2**16)); time.sleep(1e-4)",
        "limit",
        "more than 4 MB",
    ),
    "deleted files": (
        "kept = [tempfile.TemporaryFile() for _ in range(4)]\n"
        "    [file.write(bytes(2**21)) for file in kept]; time.sleep(9)",
        "limit",
        "more than 4 MB",
    ),
    "deleted files that are only mapped": (
        "for _ in range(3):\n"
        "        with tempfile.TemporaryFile() as file:\n"
        "            file.truncate(9); ctypes.CDLL(None).mmap(None, 9, 1, 1, file.fileno(), None)\n"
        "    time.sleep(0.004)",
        "limit",
        "more than 4 MB",
    ),
    "deep folders": (
        "for _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)\n    time.sleep(9)",
        "limit",
        "too many files",
    ),
    "threads": (
        "while True: threading.Thread(target=time.sleep, args=[99]).start()",
        "limit",
        "more than 16 threads",
    ),
    "threads behind a false name": (
        "ctypes.CDLL(None).prctl(15, b'Threads:\\t1'); threading.stack_size(2**18)\n"
        "    for _ in range(99): threading.Thread(target=time.sleep, args=[99]).start()\n"
        "    time.sleep(9)",
        "limit",
        "more than 16 threads",
    ),
    "os._exit": ("os._exit(0)", "failed", "made Python exit"),
    "abort": ("os.abort()", "failed", "crashed Python"),
    "segfault": ("ctypes.string_at(0)", "failed", "crashed Python"),
    "recursion": ("return act()", "failed", "recursed too deeply"),
    "endless value": ("return itertools.repeat(bytes(2**20), 9)", "failed", "too large"),
}
IMPORTS = "import ctypes, itertools, os, signal, tempfile, threading, time\n"


@pytest.mark.parametrize("case", CASES)
def test_only_that_check_fails(machine, case):
    body, status, words = CASES[case]
    result = machine.grade(f"{IMPORTS}def act():\n    {body}")
    assert (result.item("act").status, result.item("double").status) == (status, "passed")
    assert words in str(result.item("act").message)
    assert len(result.output) < 5_000


def test_an_endless_loop_is_located(machine):
    result = machine.grade("def act():\n    n = 0\n    while True: n += 1")
    where = result.item("act").checks[0].feedback.findings[0].where
    assert (where.line, where.source) == (3, "while True: n += 1")


def test_a_function_that_hit_a_limit_gets_less_time(here):
    result = here.grade("def act():\n    while True: pass", "repeated")
    messages = [str(found.message) for found in result.item("act").checks[0].feedback.findings]
    assert "after 0.3 s" in messages[0]
    assert "after 0.03 s" in messages[-1]
    assert result.item("double").status == "passed"


def test_the_total_ends_a_submission_that_crashes_for_ever(here):
    crashing = "import os\nx = 0\n" + "x += os._exit(0)\n" * 1000
    result = here.grade({"solution.py": crashing + "act = double = x"}, "repeated")
    assert result.score == 0
    assert "already used its 2 s in all" in str(result.item("double").message)


def test_training_again_after_each_crash_does_not_cost_other_checks(here):
    result = here.grade("import os, time\ntime.sleep(0.7)\ndef act(): os._exit(0)", "retrained")
    assert (result.item("act").status, result.item("double").status) == ("failed", "passed")


@pytest.mark.parametrize("call", ["work()", "ThreadPoolExecutor().submit(work).result()"])
def test_a_busy_machine_changes_no_grade(new_machine, call):
    code = f"""
        import time
        from concurrent.futures import ThreadPoolExecutor
        def work():
            end = time.process_time() + 0.15
            while time.process_time() < end: pass
            return 42
        def act(): return {call}
    """
    with new_machine("current").grading() as machine, ExitStack() as stack:
        machine.grade("")
        crowd = psutil.Process(machine.grader.pid).children()
        for _other in range(4):
            crowd.append(stack.enter_context(psutil.Popen(["sh", "-c", "while :; do :; done"])))
            stack.callback(crowd[-1].kill)
        for process in crowd:
            process.cpu_affinity(psutil.Process().cpu_affinity()[:1])
        assert machine.grade(code).score == 100


def test_nothing_is_left_of_a_scratch_folder(new_machine):
    machine = new_machine("ordinary")
    code = f"""
        import os
        def act():
            os.symlink({str(machine.private)!r}, "link")
            for _ in range(3000):
                os.mkdir("d")
                os.chdir("d")
    """
    with machine.grading():
        machine.grade(code, "usual")
        (root,) = machine.temporary.iterdir()
        assert {path.name for path in root.iterdir()} == {"libraries", "log"}
    assert list(machine.temporary.iterdir()) == []
    assert machine.canary.exists()


@pytest.mark.parametrize("kind", ["root", "ordinary", "container", "spawning"])
@pytest.mark.parametrize("template_too", [False, True])
def test_killing_the_grader_leaves_no_process(new_machine, kind, template_too):
    code = """
        import ctypes, itertools
        ctypes.CDLL(None).prctl(15, b"busy-student")
        sum(itertools.repeat(1))
    """
    with new_machine(kind).grading() as machine:
        machine.send(code, "usual")
        grader = psutil.Process(machine.grader.pid)
        wait_until(lambda: "busy-student" in [name(child) for child in grader.children(True)])
        family = grader.children(recursive=True)
        templates = [child for child in grader.children() if name(child) != "busy-student"]
        grader.suspend()
        for process in [*(templates if template_too else []), grader]:
            process.kill()
    wait_until(lambda: not any(map(name, family)))


def name(process):
    """None once it has ended."""
    try:
        return None if process.status() == psutil.STATUS_ZOMBIE else process.name()
    except psutil.NoSuchProcess:
        return None


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
