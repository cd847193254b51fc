"""`--scheduler`, with a real scheduler and real worker processes on loopback."""

import json
import socket
import subprocess
import sys

import psutil
import pytest

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


class Loopback:
    def __init__(self, folder, until):
        self.processes, self.scratch = [], folder / "dask"
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        until(lambda: contact.is_file() and contact.read_bytes().rstrip().endswith(b"}"))
        self.address = json.loads(contact.read_bytes())["address"]

    def _start(self, kind, *options):
        command = [sys.executable, "-P", "-m", f"distributed.cli.dask_{kind}", *map(str, options)]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        options = ["--no-nanny", "--nthreads", "1", "--local-directory", self.scratch]
        return self._start("worker", self.address, *options)

    def wait_for_workers(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=90)

    def course_copies(self):
        return list(self.scratch.glob("**/course-*"))


@pytest.fixture
def cluster(tmp_path, until):
    cluster = Loopback(tmp_path, until)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def test_grades_equal_a_local_runs_though_a_worker_is_killed(tiny, cluster, until, ended):
    doomed, _survivor = cluster.add_worker(), cluster.add_worker()
    path = tiny.slow_class(50)
    tiny.batch(path, "--jobs", "4", out=tiny.folder / "local")
    cluster.wait_for_workers(2)
    with tiny.start_batch(path, "--scheduler", cluster.address) as run:
        until(lambda: len(tiny.reports()) >= 8 or run.poll() is not None)
        family = psutil.Process(doomed.pid).children(recursive=True)
        doomed.kill()
        assert family
        assert len(tiny.reports()) < 50
        assert len(cluster.course_copies()) == 2
        printed = run.communicate()[0]
    assert run.returncode == 0, printed
    assert tiny.scores() == tiny.scores(tiny.folder / "local")
    assert len(cluster.course_copies()) == 1  # the killed worker's, which Dask clears later
    until(lambda: all(map(ended, family)))


def test_a_worker_that_joins_later_is_sent_the_course(tiny, cluster, until):
    first = cluster.add_worker()
    with tiny.start_batch(tiny.slow_class(15), "--scheduler", cluster.address) as run:
        until(lambda: tiny.reports() or run.poll() is not None)
        first.terminate()
        first.wait()
        assert len(tiny.reports()) < 15
        cluster.add_worker()
        printed = run.communicate(timeout=90)[0]
    assert run.returncode == 0, printed
    assert tiny.scores() == {f"s{n:03}": 80 if n % 3 else 30 for n in range(15)}


def test_workers_use_a_shipped_copy_that_student_code_cannot_read(tiny, cluster):
    cluster.add_worker()
    # The check tells the code where the copy is, and passes only if reading it is refused.
    tiny.edit_checks(
        "expect(student.square(x), x**2)",
        f"assert __file__.startswith({str(cluster.scratch)!r})\n"
        "    expect(student.square(__file__), 'refused')\n"
        f"    expect(student.square({str(cluster.scratch / 'spilled')!r}), 'refused')",
    )
    tiny.write("dask", {"spilled": "another student's work"})
    reads = """
def square(path):
    try:
        return open(path).read()
    except PermissionError:
        return "refused"
"""
    path = tiny.write("class", {"s1/solution.py": tiny.code() + reads})
    tiny.batch(path, "--scheduler", cluster.address)
    assert tiny.scores() == {"s1": 80}

    tiny.edit_checks('"square")', '"cube")')
    refusal = tiny.batch(path, "--scheduler", cluster.address, code=2).stderr
    assert "Worker tcp://127.0.0.1" in refusal
    assert "cube" in refusal
    assert cluster.course_copies() == []


def test_a_lost_scheduler_ends_the_run_and_loses_nothing(tiny, cluster, until):
    cluster.add_worker()
    path = tiny.slow_class(30)
    with tiny.start_batch(path, "--scheduler", cluster.address) as run:
        until(lambda: len(tiny.reports()) >= 3 or run.poll() is not None)
        cluster.scheduler.kill()
        printed = run.communicate(timeout=90)[0]
    assert (run.returncode, "was lost" in printed) == (2, True), printed
    tiny.batch(path, "--jobs", "4")
    assert tiny.scores() == {f"s{n:03}": 80 if n % 3 else 30 for n in range(30)}


def test_an_address_where_nothing_listens_is_refused(tiny):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        refusal = tiny.batch(tiny.slow_class(1), "--scheduler", address, code=2).stderr
    assert "No Dask scheduler answers" in refusal
    assert not tiny.out.exists()
