"""Grading all that waits in the gradebook, and saving each result as it arrives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import groupby
from typing import Protocol

from grader.course import Assignment
from grader.errors import SubmissionError
from grader.gradebook import Attempt, Gradebook
from grader.gradebook.database import pack
from grader.gradebook.stale import changing
from grader.grading import unreadable
from grader.intake import Submission
from grader.result import Result


class Workers(Protocol):
    """A `Pool` on this machine, or a `Cluster`."""

    @property
    def capacity(self) -> int: ...

    def prepare(self, assignment_id: str, workers: int) -> None: ...

    def submit(self, assignment_id: str, submission: Submission, key: bytes) -> Future[Result]: ...

    def close(self) -> None: ...


def drain(
    book: Gradebook,
    assignment: Assignment,
    queue: Sequence[int],
    workers: Workers,
    on_progress: Callable[[int], object],
) -> None:
    running: dict[Future[Result], list[Attempt]] = {}
    key, done = book.key, 0

    def save(finished: list[tuple[Attempt, Result]]) -> None:
        nonlocal done
        save_results(book, finished)
        done += len(finished)
        on_progress(done)

    def collect() -> None:
        ready = wait(running, return_when=FIRST_COMPLETED).done
        for future in ready:
            if not future.exception():
                save([(attempt, future.result()) for attempt in running.pop(future)])
        for future in ready:
            future.result()  # a fault of the course or the machine ends the run

    for work, attempts in _distinct(book, queue):
        if problem := attempts[0].problem:
            result = unreadable(assignment, SubmissionError(problem))
            save([(attempt, result) for attempt in attempts])
            continue
        while len(running) >= workers.capacity:
            collect()
        running[workers.submit(assignment.id, work, key)] = attempts
    while running:
        collect()


def _distinct(book: Gradebook, queue: Sequence[int]) -> Iterator[tuple[Submission, list[Attempt]]]:
    """Inputs do not depend on the student, so identical work needs grading only once."""
    waiting = filter(None, map(book.attempts.find, queue))
    for _hash, attempts in groupby(waiting, key=lambda attempt: attempt.hash):
        groups: dict[bytes, tuple[Submission, list[Attempt]]] = {}
        for attempt in attempts:
            work = book.attempts.submission(attempt.id)
            particulars = pack([attempt.problem, work.notes, work.unread])
            groups.setdefault(particulars, (work, []))[1].append(attempt)
        yield from groups.values()


def save_results(book: Gradebook, finished: list[tuple[Attempt, Result]]) -> None:
    with changing(book) as stale:
        for attempt, result in finished:
            if not book.results.is_wanted(attempt.id):
                continue
            # A roster command may have moved the attempt to another student in the meantime.
            attempt = book.attempts.find(attempt.id) or attempt
            is_proposal = book.regrades.wants(attempt.id)
            book.results.save(attempt, result)
            if not is_proposal:
                stale.add_result(attempt, result)
