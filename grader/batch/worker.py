"""A worker process: one warm `Grader` that answers its parent's jobs, one at a time."""

from __future__ import annotations

import os
import pickle
import queue
import sys
import threading
import traceback
from contextlib import suppress
from typing import IO, Any, NamedTuple

from grader.errors import UserError
from grader.grading import Grader
from grader.intake import Submission


class Job(NamedTuple):
    """With no submission, it asks only for the checks to be collected and isolation proved."""

    assignment_id: str
    submission: Submission | None = None
    key: bytes = b""


class Failure(NamedTuple):
    """The grader broke down. Another try may go better."""

    traceback: str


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
    except Exception:
        return Failure(traceback.format_exc())


def send(pipe: IO[bytes], message: object) -> None:
    """Only the grader's own processes hold these pipes, so they can carry pickles."""
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(requests: IO[bytes], jobs: queue.Queue[Any]) -> None:
    """The pipe closes however the parent ends. The template in turn follows this process."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            jobs.put(pickle.load(requests))
    if jobs.unfinished_tasks:
        os._exit(0)
    jobs.put(None)


def main() -> None:
    # Whatever a check reads or prints must stay off the pipes.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    course, private = pickle.load(requests)
    jobs: queue.Queue[Job | None] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    with Grader(course, private=private) as grader, suppress(BrokenPipeError):
        while job := jobs.get():
            reply = perform(grader, job)
            jobs.task_done()
            send(replies, reply)
    sys.stdout.flush()
    os._exit(0)  # unloading pytest and NumPy takes longer than grading a student
