"""Grading in the background. The gradebook is the durable queue; this only orders and runs it."""

from __future__ import annotations

import logging
import threading
import time
from collections import Counter
from concurrent.futures import CancelledError
from dataclasses import dataclass

from grader.batch.queue import save_results
from grader.batch.workers.pool import Pool
from grader.course import Course
from grader.errors import SubmissionError, UserError, machine_error
from grader.gradebook import Attempt, Gradebook
from grader.grading import unreadable
from grader.insights import fingerprint_ahead
from grader.remote.protocol import Stage
from grader.result import Result
from grader.server.retries import Retries
from grader.server.right_of_way import RightOfWay
from grader.server.scheduler import Scheduler
from grader.text import Text, _

# Work on which grading broke down is tried again after each of these. Then it waits for staff.
REGRADE_SECONDS = (10, 60, 300, 1800, 7200)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    running: list[Attempt]
    waiting: list[Attempt]
    regrades: int
    faults: dict[str, Text]  # why work is held, by assignment


class GradingQueue:
    def __init__(self, book: Gradebook, course: Course, pool: Pool) -> None:
        self.retries = Retries()
        self.right_of_way = RightOfWay()
        self._book = book
        self._course = course
        self._pool = pool
        self._key = book.key
        self._scheduler = Scheduler()
        self._faults: dict[str, Text] = {}
        self._unsaved: dict[int, Result] = {}
        self._breakdowns: Counter[int] = Counter()
        self._recent: list[Attempt] = []
        self._changed = threading.Condition()
        self._closed = False
        self._threads = [threading.Thread(target=self._work) for _worker in range(pool.jobs)]

    def start(self) -> None:
        self.refill()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """Unfinished work stays in the gradebook, for the next start."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._pool.close()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()

    def add(self, attempt: Attempt) -> None:
        with self._changed:
            self._scheduler.add(attempt)
            self._changed.notify()

    def refill(self) -> None:
        """Take up all that has no result, or one on which the grader failed, and any regrade."""
        graded_before = {id for (id,) in self._book.db.rows("SELECT attempt FROM results")}
        waiting = self._book.attempts.queue(with_errors=True)
        for assignment_id in self._course.ids:
            waiting += filter(
                None, map(self._book.attempts.find, self._book.regrades.to_do(assignment_id))
            )
        with self._changed:
            self._faults.clear()
            for attempt in waiting:
                if attempt.assignment in self._course.ids:
                    self._scheduler.add(attempt, regrade=attempt.id in graded_before)
            self._changed.notify_all()

    def drain(self) -> None:
        """Wait until every upload in the gradebook is graded or held."""
        self.refill()
        with self._changed:
            self._changed.wait_for(
                lambda: not (self._scheduler.running or self._scheduler.uploads())
            )

    def progress(self, attempt_id: int) -> tuple[Stage, int | None] | None:
        """The stage and place of an attempt, while it is here."""
        with self._changed:
            if attempt_id in self._scheduler.running:
                return "grading", None
            return (
                ("queued", self._scheduler.place(attempt_id))
                if attempt_id in self._scheduler
                else None
            )

    def holds(self, attempt_id: int) -> bool:
        return attempt_id in self._scheduler

    def snapshot(self) -> Snapshot:
        with self._changed:
            scheduler = self._scheduler
            running = list(scheduler.running.values())
            return Snapshot(
                running, scheduler.uploads(), len(scheduler.regrades), dict(self._faults)
            )

    def _work(self) -> None:
        while attempt := self._next():
            self.right_of_way.give_way()
            began = time.monotonic()
            try:
                if self._book.results.is_wanted(attempt.id):
                    self._save(attempt, self._grade(attempt))
            except CancelledError:
                return
            except Exception as error:
                if not self._closed:
                    self._hold(attempt, error)
                    if machine_error(error):
                        self._grade_later(attempt)
            with self._changed:
                self._scheduler.finish(attempt, time.monotonic() - began)
                self._recent.append(attempt)
                self._changed.notify_all()
            try:
                self._prepare_class_report()
            except Exception:  # the report will do this itself, and grading must go on
                _log.exception("Fingerprints could not be made ahead.")

    def _prepare_class_report(self) -> None:
        """Its slow part is done a little at a time, while no work is waiting."""
        while True:
            with self._changed:
                if self._closed or self._scheduler.has_waiting or not self._recent:
                    return
                attempt = self._recent.pop()
            assignment = self._course.assignment(attempt.assignment)
            list(fingerprint_ahead(self._book, assignment, [attempt.id]))

    def _next(self) -> Attempt | None:
        with self._changed:
            while not self._closed:
                if attempt := self._scheduler.take():
                    return attempt
                self._changed.wait()
        return None

    def _grade(self, attempt: Attempt) -> Result:
        assignment = self._course.assignment(attempt.assignment)
        if attempt.problem:
            return unreadable(assignment, SubmissionError(attempt.problem))
        work = self._book.attempts.submission(attempt.id)
        result = self._pool.submit(assignment.id, work, self._key).result()
        if result.course_version != self._book.versions.newest(assignment.id):
            raise UserError(_("The course has changed since the server started. Restart it."))
        return result

    def _save(self, attempt: Attempt, result: Result) -> None:
        def save() -> None:
            save_results(self._book, [(attempt, result)])
            if result.has_error and result.problem:
                self._grade_later(attempt)

        def resume() -> None:
            # Staff may have had it graded again meanwhile, and that result is the newer.
            if self._unsaved.get(attempt.id) is result:
                save()
                with self._changed:
                    self._unsaved.pop(attempt.id, None)
                    self._faults.pop(attempt.assignment, None)

        self._unsaved.pop(attempt.id, None)
        try:
            save()
        except Exception as error:
            if (trouble := machine_error(error)) is None:
                raise
            self._hold(attempt, trouble)
            self._unsaved[attempt.id] = result
            self.retries.after(0, resume)

    def _grade_later(self, attempt: Attempt) -> None:
        def add() -> None:
            if self._book.results.is_wanted(attempt.id):
                with self._changed:
                    self._faults.pop(attempt.assignment, None)
                    self._scheduler.add(attempt, regrade=True)
                    self._changed.notify()

        if (count := self._breakdowns[attempt.id]) < len(REGRADE_SECONDS):
            self._breakdowns[attempt.id] += 1
            self.retries.after(REGRADE_SECONDS[count], add)

    def _hold(self, attempt: Attempt, error: Exception) -> None:
        expected = isinstance(error, UserError)
        reason = error.describe() if isinstance(error, UserError) else Text.verbatim(repr(error))
        _log.error("%s, %s: %s", attempt.assignment, attempt.id, reason, exc_info=not expected)
        with self._changed:
            self._faults[attempt.assignment] = reason
