"""The start-up proof, and `grade doctor`, on machines with and without Landlock."""

import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from grader.sandbox.inside.probes import are_refused

RIGHT = "def act(): return 42\ndef double(x): return 2 * x\n"
NEEDS_ALL_ABOVE = "\ndef act(): return globals() and 42"


def test_doctor_with_landlock(new_machine):
    machine = new_machine("current")
    before = machine.private.stat().st_mode
    code, output = machine.run("doctor", "--fix", machine.private)
    assert (code, output.count("refused"), output.count("ALLOWED")) == (0, 6, 0)
    assert "landlock+seccomp" in output
    assert machine.private.stat().st_mode == before


def test_an_ordinary_user_without_landlock_grades_only_their_own_work(new_machine):
    machine = new_machine("unprotected")
    with machine.grading(), pytest.raises(PermissionError, match=r"Linux 5\.13 or later"):
        machine.grade(f"open({str(machine.canary)!r}, 'w')")
    assert machine.canary.read_text("utf-8") == "canary"

    code, output = machine.run("doctor")
    assert code == 1
    assert "ALLOWED  reading the course" in output
    assert "refused  TCP" in output

    work = machine.arena / "short"
    work.mkdir()
    work.chmod(0o777)
    (work / "solution.py").write_text(RIGHT, encoding="utf-8")
    code, output = machine.run("submit", work, "--json")
    assert code == 0
    assert '"isolation":"none"' in output.replace(" ", "")


@pytest.mark.parametrize(("kind", "runs"), [("unprotected", False), ("container", True)])
def test_batch_without_landlock(new_machine, kind, runs):
    machine = new_machine(kind)
    work, out = machine.private / "work", machine.private / "out"
    (work / "s001").mkdir(parents=True)
    (work / "s001" / "solution.py").write_text(RIGHT, encoding="utf-8")
    code, output = machine.run("batch", work, "--assignment", "short", "--out", out, "--jobs", "1")
    assert (code, "none was run" in output) == ((0, False) if runs else (2, True))
    assert (out / "short" / "s001" / "result.json").exists() == runs


def test_root_without_landlock_is_refused_until_the_course_is_closed(new_machine):
    machine = new_machine("open_container")
    with machine.grading(), pytest.raises(PermissionError, match="grade doctor --fix") as refusal:
        machine.grade("")
    for path in (machine.course / "assignments", machine.private, "/dev/shm"):
        assert str(path) in str(refusal.value)

    code, output = machine.run("doctor", "--fix", machine.private)
    assert code == 0
    assert "user+seccomp" in output
    assert machine.private.stat().st_mode & stat.S_IRWXO == 0


def test_a_course_that_cannot_be_listed_but_can_be_entered_fails_the_proof(new_machine):
    machine = new_machine("open_container")
    machine.private.chmod(0o711)
    assert str(machine.private) in machine.run("doctor", machine.private)[1]


def test_a_repositorys_history_counts_as_private(new_machine):
    machine = new_machine("open_container")
    (machine.course / ".git").mkdir()
    assert str(machine.course / ".git") in machine.run("doctor")[1]


def test_root_without_landlock_is_told_when_python_is_out_of_reach(new_machine):
    machine = new_machine("open_container")
    packages = machine.arena / "home" / "site-packages"
    packages.mkdir(parents=True)
    packages.parent.chmod(0o700)
    machine.environment["PYTHONPATH"] += f":{packages}"
    code, output = machine.run("doctor")
    assert code == 1
    assert f"cannot enter `{packages.parent}`" in output


def test_a_private_file_that_vanishes_during_the_proof_is_no_breach(tmp_path):
    (tmp_path / "there").touch()
    attempts = [("read", bytes(tmp_path / name)) for name in ("gone", "there")]
    assert are_refused(attempts) == [True, False]


@pytest.mark.parametrize("kind", ["current", "container"])
def test_two_students_at_once_cannot_reach_each_other(new_machine, kind):
    first, second = new_machine(kind), new_machine(kind)
    waiting = "import os, time\nopen('pid', 'w').write(str(os.getpid()))\n"
    waiting += "open('ready', 'w')\nwhile not os.path.exists('go'): time.sleep(0.05)"
    with first.grading(), second.grading():
        second.grade("")
        first.send(waiting + NEEDS_ALL_ABOVE, "usual")
        ready = wait_for_file(first, "ready")
        pid = ready.with_name("pid").read_text("utf-8")
        attempts = f"os.kill({pid}, 0)\nopen('/proc/{pid}/cwd/pid')\nopen('/proc/{pid}/mem')"
        result = second.grade(f"import os\n{attempts}\nprint(os.getuid()){NEEDS_ALL_ABOVE}")
        assert ["PermissionError" in str(note.message) for note in result.notes] == [True] * 3
        if kind == "container":
            assert int(result.output) not in (0, ready.stat().st_uid)
        ready.with_name("go").touch()
        assert first.grader.stdout.readline()


def wait_for_file(machine, name):
    temporary = "tmp" if machine.prefix else machine.temporary.relative_to("/")
    folder = Path(f"/proc/{machine.grader.pid}/root", temporary)
    for _time in range(1500):
        if found := list(folder.glob(f"grade-*/*/{name}")):
            return found[0]
        time.sleep(0.02)
    raise TimeoutError


OLD_LANDLOCK = """
import os, sys
from pathlib import Path
from grader.limits import Limits
from grader.sandbox.confinement import Confinement, landlock

landlock.version = lambda: int(sys.argv[1])
scratch, canary = map(Path, sys.argv[2:])
Confinement(scratch.parent, []).enter(scratch, Limits())
(scratch / "mine").write_text("mine")
for attempt in (
    lambda: canary.read_text(),
    lambda: os.truncate(canary, 0),
    lambda: os.open(canary, os.O_RDONLY | os.O_TRUNC),
    lambda: os.open(canary, os.O_ACCMODE | os.O_TRUNC),
    lambda: os.kill(os.getppid(), 0),
):
    try:
        attempt()
    except PermissionError:
        print("refused")
"""


@pytest.mark.parametrize("abi", range(1, 7))
def test_the_filter_covers_what_an_old_landlock_lacks(tmp_path, abi):
    from grader.sandbox.confinement import landlock

    if abi > landlock.version():
        pytest.skip("the kernel is older")
    scratch, canary = tmp_path / "root" / "scratch", tmp_path / "canary"
    scratch.mkdir(parents=True)
    canary.write_text("canary", encoding="utf-8")
    command = [sys.executable, "-c", OLD_LANDLOCK, str(abi), scratch, canary]
    assert subprocess.check_output(command).split() == [b"refused"] * 5
    assert canary.read_text("utf-8") == "canary"


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_the_spawned_path_imports_nothing_that_only_linux_has(system):
    absent = ["fcntl", "resource", "pwd", "grp", "termios"] if system == "win32" else []
    code = f"""
import sys, sysconfig, subprocess, shutil, psutil, selectors, tempfile, msgspec, yaml
import grader.intake
sysconfig.get_paths()
sys.modules.update(dict.fromkeys({absent} + ["grader.sandbox.confinement.libc"]))
sys.platform = {system!r}
import grader.sandbox.spawned, grader.sandbox.session, grader.sandbox.selftest.advice
from grader.sandbox.confinement import Confinement
print(Confinement(".", []).mechanism)
"""
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"none"


def test_the_macos_profile_denies_private_folders_after_the_trees_around_them(tmp_path):
    from grader.sandbox.confinement import macos

    private = Path(os.__file__).resolve().parent / 'course") (allow default'
    _program, _flag, profile, *parameters = macos.command(tmp_path, [private])
    paths = dict(parameter[2:].split("=", 1) for parameter in parameters)
    rules = [
        (line.split(" (subpath")[0], Path(paths[line.split('"')[1]]))
        for line in profile.splitlines()
        if "(subpath" in line
    ]
    deciding = [action for action, path in rules if private.is_relative_to(path)]
    assert deciding[0] == "(allow file-read*"
    assert deciding[-1] == "(deny file-read*"
    assert [path for action, path in rules if "write" in action] == [tmp_path.resolve()]
    assert "allow default" not in profile


def test_the_server_refuses_to_start_without_isolation(new_machine):
    machine = new_machine("unprotected")
    code, output = machine.run("serve", "--port", "0")
    assert (code, "Linux 5.13 or later" in output) == (2, True), output
    assert not (machine.arena / "grades").exists()
