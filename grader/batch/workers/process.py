"""A worker process: one warm `Grader` that answers its parent's jobs, one at a time."""

from __future__ import annotations

import gc
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from types import FrameType
from typing import IO, Any, NamedTuple

from grader.batch import collect_seldom
from grader.errors import UserError, machine_error
from grader.grading import Grader
from grader.intake import Submission
from grader.intake.contents import LargeFile, LazyFiles, chunks_of, gathered

_WALL_FACTOR = 15  # a busy machine, and the student's own code, take time as well


class Job(NamedTuple):
    """With no submission, it asks only for the checks to be collected and isolation proved."""

    assignment_id: str
    submission: Submission | None = None
    key: bytes = b""
    seconds: float = 0  # for the checks; 0 is no limit


class Failure(NamedTuple):
    """The grader broke down. Another try may go better, unless it `is_stuck`."""

    traceback: str
    is_stuck: bool = False


Reply = bytes | UserError | Failure
"""A stored result (empty, for a job with no submission), or why there is none."""


def perform(grader: Grader, job: Job) -> Reply:
    try:
        if job.submission is None:
            grader.suite(job.assignment_id)
            grader.require_isolation()
            return b""
        return grader.grade(job.assignment_id, job.submission, job.key).dump()
    except UserError as error:
        return error
    except Exception as error:
        if job.submission is None and (trouble := machine_error(error)):
            return trouble
        return Failure(traceback.format_exc())


def send(pipe: IO[bytes], message: object) -> None:
    """Only the grader's own processes hold these pipes, so they can carry pickles."""
    pickle.dump(message, pipe)
    pipe.flush()


def send_job(pipe: IO[bytes], job: Job) -> None:
    """The large files follow it in chunks, so that neither side holds one whole."""
    contents = job.submission.contents if job.submission else {}
    large = {name: each for name, each in contents.items() if isinstance(each, LargeFile)}
    if job.submission and large:
        rest = LazyFiles({**contents, **dict.fromkeys(large, b"")})
        job = job._replace(submission=replace(job.submission, files=rest))
    send(pipe, (job, list(large)))
    for file in large.values():
        for chunk in chain(chunks_of(file), [b""]):
            send(pipe, chunk)


def _receive_job(pipe: IO[bytes]) -> Job:
    received: tuple[Job, list[str]] = pickle.load(pipe)
    job, names = received
    large = {name: gathered(iter(lambda: pickle.load(pipe), b"")) for name in names}
    if job.submission and large:
        files = LazyFiles({**job.submission.contents, **large})
        job = job._replace(submission=replace(job.submission, files=files))
    return job


def _listen(requests: IO[bytes], jobs: queue.Queue[Any]) -> None:
    """The pipe closes however the parent ends. The template in turn follows this process."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            jobs.put(_receive_job(requests))
    if jobs.unfinished_tasks:
        os._exit(0)
    jobs.put(None)


@contextmanager
def _watched(seconds: float, replies: IO[bytes]) -> Iterator[None]:
    """Give up after this much of the checks' own computing. Student code is timed elsewhere."""

    def give_up(_signal: int, frame: FrameType | None) -> None:
        stack = "".join(traceback.format_stack(frame, limit=12))
        send(replies, Failure(f"{stack}The checks did not finish, and were stopped here.", True))
        os._exit(1)  # an exception could be caught by the very loop that is stuck

    if sys.platform == "win32":  # which isolates nothing, and so grades nothing here
        yield
        return
    signal.signal(signal.SIGPROF, give_up)
    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_FACTOR)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def main() -> None:
    collect_seldom()
    # Whatever a check reads or prints must stay off the pipes.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    course, private, descriptor = pickle.load(requests)
    origin = None if descriptor is None else socket.socket(fileno=descriptor)
    jobs: queue.Queue[Job | None] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    with Grader(course, private=private, origin=origin) as grader, suppress(BrokenPipeError):
        while job := jobs.get():
            with _watched(job.seconds, replies):
                reply = perform(grader, job)
            jobs.task_done()
            send(replies, reply)
            if job.submission is None:
                gc.freeze()  # pytest and NumPy are here for good, and need not be searched again
    sys.stdout.flush()
    os._exit(0)  # unloading pytest and NumPy takes longer than grading a student
