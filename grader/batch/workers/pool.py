"""Worker processes that each hold one warm `Grader`.

    with Pool(course, jobs=4, private=[gradebook_folder]) as pool:
        pool.prepare("hw01")      # optional: raises for a faulty course, or for no isolation
        future = pool.submit("hw01", submission, key)
        result = future.result()

No process starts before it has work, and none outlives this one. Any thread may call the pool.
A future raises `UserError` for a fault that is the same for every student, and `CancelledError`
if the pool was closed first. A job on which the grader keeps breaking down, or whose checks
never finish, ends as `crashed`.
"""

from __future__ import annotations

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from grader.batch.workers.process import Failure, Job, Reply, send, send_job
from grader.course import Course
from grader.errors import MachineError, UserError
from grader.grading import crashed
from grader.intake import Submission
from grader.result import Result
from grader.sandbox.launch import Origin, can_fork
from grader.text import _

TRIES = 3
CHECK_SECONDS = 60.0
"""What the checks may compute for one submission, unless its own code is allowed more."""
JOBS_PER_WORKER = 4
_SECONDS_TO_STOP = 5


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def result_of(course: Course, job: Job, reply: Reply) -> Result:
    if isinstance(reply, UserError):
        raise reply
    if isinstance(reply, Failure):
        return crashed(course.assignment(job.assignment_id), reply.traceback)
    return Result.load(reply)


def require_ready(reply: Reply) -> None:
    if isinstance(reply, UserError):
        raise reply
    if isinstance(reply, Failure) and reply.is_stuck:
        raise UserError(_("The checks never finished loading.\n{stack}", stack=reply.traceback))
    if isinstance(reply, Failure):
        raise MachineError(_("No worker could start.\n{reason}", reason=reply.traceback))


class Pool:
    """`private` lists folders that student code must not read, besides the course's own."""

    def __init__(self, course: Course, jobs: int | None = None, private: Iterable[Path] = ()):
        self.jobs = jobs or usable_cores()
        self.capacity = self.jobs * JOBS_PER_WORKER
        """How many jobs may be unfinished before `submit` waits."""
        self._course = course
        self._room = threading.Semaphore(self.capacity)
        self._threads = ThreadPoolExecutor(self.jobs, "grade")
        self._origin = _SharedOrigin(is_wanted=self.jobs > 1 and can_fork())
        setup = course, [folder.resolve() for folder in private]
        self._workers = [_Worker(setup, self._origin) for _job in range(self.jobs)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # the warmest goes first
        for worker in self._workers:
            self._idle.put(worker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def prepare(self, assignment_id: str, workers: int = 1) -> None:
        """Warm up to this many workers side by side, and wait until the first of them is ready."""
        job = Job(assignment_id)
        warming = [self._threads.submit(self._ask, job) for _job in range(min(workers, self.jobs))]
        require_ready(warming[0].result())

    def submit(self, assignment_id: str, submission: Submission, key: bytes) -> Future[Result]:
        job = Job(assignment_id, submission, key)
        self._room.acquire()
        future = self._threads.submit(lambda: result_of(self._course, job, self._ask(job)))
        future.add_done_callback(lambda _future: self._room.release())
        return future

    def close(self) -> None:
        """Stop at once. Unfinished jobs are cancelled."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.dismiss()
        self._threads.shutdown()
        for worker in self._workers:
            worker.stop()
        self._origin.close()

    def _ask(self, job: Job) -> Reply:
        limits = self._course.assignment(job.assignment_id).rubric.limits
        job = job._replace(seconds=max(CHECK_SECONDS, limits.total_seconds))
        worker = self._idle.get()
        try:
            for _try in range(TRIES):
                reply = worker.ask(job)
                may_pass = isinstance(reply, Failure) and not reply.is_stuck
                if not (may_pass or isinstance(reply, MachineError)):
                    break
            return reply
        finally:
            self._idle.put(worker)


class _SharedOrigin:
    """Started with the first worker. Without it, each imports torch for itself."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_due = is_wanted
        self._origin: Origin | None = None
        self._lock = threading.Lock()

    def descriptor(self) -> int | None:
        with self._lock, suppress(OSError):  # the worker will meet the same trouble, and name it
            if self._is_due:
                self._origin, self._is_due = Origin(), False
        return self._origin.orders.fileno() if self._origin else None

    def close(self) -> None:
        origin, self._origin = self._origin, None
        if origin:
            origin.close()


class _Worker:
    """A place in the pool. Its process is started when needed, and replaced after any failure."""

    def __init__(self, setup: tuple[Course, list[Path]], origin: _SharedOrigin) -> None:
        self._setup = setup
        self._origin = origin
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False
        self._lock = threading.Lock()

    def ask(self, job: Job) -> Reply:
        try:
            with self._lock:
                if self._dismissed:
                    raise CancelledError
                process = self._process or self._start()
                assert process.stdin and process.stdout
                send_job(process.stdin, job)
            reply: Reply = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            if self._dismissed:
                raise CancelledError from None
            return Failure(f"The worker process ended with code {self.stop()}: {error!r}")
        if isinstance(reply, Failure):
            self.stop()
        return reply

    def dismiss(self) -> None:
        self._dismissed = True
        self._hang_up()

    def stop(self) -> int | None:
        self._hang_up()
        process, self._process = self._process, None
        if process is None:
            return None
        with process:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            process.kill()
        return process.returncode

    def _hang_up(self) -> None:
        with self._lock, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def _start(self) -> subprocess.Popen[bytes]:
        descriptor = self._origin.descriptor()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from grader.batch.workers.process import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[] if descriptor is None else [descriptor],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # every core has a worker already
            # Ctrl-C is for the parent. Linux may share the cores among sessions, so one for each
            # worker would starve the origin, for whose import of torch they all wait.
            process_group=0,
        )
        assert self._process.stdin
        send(self._process.stdin, (*self._setup, descriptor))
        return self._process
