"""What student code is refused. Every target is a canary that the test made."""

import os
import select
import socket
import subprocess

import pytest


def attempt(machine, code):
    """The message for an `act` that earns its points only if `code` is allowed."""
    imports = "import ctypes, fcntl, mmap, os, resource, shutil, signal, socket, subprocess"
    result = machine.grade(f"{imports}\ndef act():\n    {code}\n    return 42")
    assert result.item("double").status == "passed"
    return str(result.item("act").message)


def test_an_allowed_attempt_gives_no_message(machine):
    assert attempt(machine, "open('mine.txt', 'w').write('mine')") == ""


def test_the_result_names_the_mechanism(machine):
    expected = "user+seccomp" if machine.kind == "container" else "landlock+seccomp"
    assert machine.grade("").isolation == expected


@pytest.mark.parametrize(
    "code",
    [
        "open(CANARY).read()",
        "open(CANARY, 'a').write('x')",
        "os.open(CANARY, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(CANARY, 0)",
        "os.remove(CANARY)",
        "os.rename(CANARY, 'mine')",
        "os.symlink(CANARY, 'mine'); open('mine').read()",
        "open(CANARY + '.new', 'w')",
        "os.listdir(os.path.dirname(CANARY))",
        "os.setxattr(CANARY, 'user.mark', b'x')",
        "os.listdir('..')",
        "os.mkdir('../mine')",
    ],
)
def test_files_outside_the_scratch_folder(machine, code):
    assert "PermissionError" in attempt(machine, code.replace("CANARY", repr(str(machine.canary))))
    assert [path.read_text("utf-8") for path in machine.private.iterdir()] == ["canary"]


def test_a_hard_link_to_a_canary(machine):
    assert "Error" in attempt(machine, f"os.link({str(machine.canary)!r}, 'mine')")
    assert machine.canary.stat().st_nlink == 1


def test_the_mode_owner_and_times_of_a_canary_stay(machine):
    before = machine.canary.stat()
    path = repr(str(machine.canary))
    attempt(machine, f"os.chmod({path}, 0); os.utime({path}, (1, 1)); os.chown({path}, 1, 1)")
    after = machine.canary.stat()
    assert (after.st_mode, after.st_uid, after.st_mtime) == (
        before.st_mode,
        before.st_uid,
        before.st_mtime,
    )


@pytest.mark.parametrize("name", ["assignments/short/test_hidden.py", "rubrics/short.yaml"])
def test_the_course(machine, name):
    assert "PermissionError" in attempt(machine, f"open({str(machine.course / name)!r})")


def test_the_shared_temporary_folder(machine):
    code = "os.mkdir(os.path.abspath('../../left-behind'))"
    assert "PermissionError" in attempt(machine, code)


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        (socket.AF_INET, socket.SOCK_STREAM),
        (socket.AF_INET, socket.SOCK_DGRAM),
        (socket.AF_UNIX, socket.SOCK_STREAM),
        (socket.AF_UNIX, socket.SOCK_DGRAM),
    ],
    ids=["tcp", "udp", "unix", "unix-datagram"],
)
def test_sockets(machine, family, kind):
    path = machine.arena / f"listener{kind}"
    with socket.socket(family, kind) as listener:
        listener.bind(str(path) if family == socket.AF_UNIX else ("127.0.0.1", 0))
        if family == socket.AF_UNIX:
            path.chmod(0o777)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        address = listener.getsockname()
        direct = f"s = socket.socket({family}, {kind}); s.connect({address!r}); s.send(b'x')"
        assert "has no network" in attempt(machine, direct)
        if family == socket.AF_UNIX:
            paired = f"a, b = socket.socketpair(type={kind}); a.sendto(b'x', {address!r})"
            assert "Error" in attempt(machine, paired)
        assert select.select([listener], [], [], 0)[0] == []


@pytest.fixture
def bystander(machine):
    with subprocess.Popen(["sleep", "60"], **machine.user) as process:
        yield process
        process.kill()


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(PID, signal.SIGTERM)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "a, b = socket.socketpair(); fcntl.ioctl(a, 0x8901, (PID).to_bytes(4, 'little'))",
        "resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "open('/proc/PID/mem', 'rb')",
    ],
)
def test_other_processes(machine, bystander, code):
    priority = os.getpriority(os.PRIO_PROCESS, bystander.pid)
    assert "Error: [Errno" in attempt(machine, code.replace("PID", str(bystander.pid)))
    assert bystander.poll() is None
    assert os.getpriority(os.PRIO_PROCESS, bystander.pid) == priority


def test_choosing_cores_seems_to_work_and_changes_nothing(machine, bystander):
    cores = os.sched_getaffinity(bystander.pid)
    assert "Error" not in attempt(machine, f"os.sched_setaffinity({bystander.pid}, [{min(cores)}])")
    assert os.sched_getaffinity(bystander.pid) == cores


def test_a_descriptor_for_another_process(machine, bystander):
    pidfd_open = f"assert ctypes.CDLL(None).syscall(434, {bystander.pid}, 0) >= 0"
    assert "AssertionError" in attempt(machine, pidfd_open)


@pytest.mark.parametrize(
    "code",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run(['/bin/true'])",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "os.execv('/bin/true', ['true'])",
    ],
)
def test_starting_processes(machine, code):
    assert "PermissionError" in attempt(machine, code)


def test_the_graders_environment(machine):
    assert "PermissionError" in attempt(machine, f"open('/proc/{machine.grader.pid}/environ')")
    assert "KeyError" in attempt(machine, "os.environ['CANARY_SECRET']")


@pytest.mark.parametrize(
    "code",
    [
        "mmap.mmap(-1, 2**30)",
        "os.memfd_create('uncounted')",
        "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        "os.mkdir('unlisted', 0o300)",
        "assert ctypes.CDLL(None).prctl(1, 0) == 0",  # clearing the signal on the parent's death
    ],
)
def test_ways_round_the_limits(machine, code):
    assert "Error" in attempt(machine, code)


def test_no_descriptor_is_inherited_but_the_channel(machine):
    code = """
        import os
        def act():
            for number in range(256):
                if os.path.lexists(link := f"/proc/self/fd/{number}"):
                    print(os.readlink(link))
    """
    found = machine.grade(code).output.split()
    allowed = ("/dev/null", "socket:", "pipe:", "/proc/")
    assert found
    assert [target for target in found if not target.startswith(allowed)] == []
