"""Grading on a Dask cluster, with the interface of `Pool`. The gradebook stays on this machine."""

from __future__ import annotations

import time
import uuid
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from grader.batch.workers.dask_plugin import GradingPlugin, Parcel, grade_here, prepare_here
from grader.batch.workers.pool import JOBS_PER_WORKER
from grader.course import Assignment
from grader.errors import MachineError, UserError
from grader.grading import crashed
from grader.intake import Submission
from grader.result import Result
from grader.text import _

SECONDS_TO_CONNECT = 10
SECONDS_FOR_A_WORKER = 60
_SECONDS_BETWEEN_COUNTS = 10
_HEAVY_BYTES = 10 * 2**20


class Cluster:
    """Nothing is sent, and no connection made, before there is work."""

    def __init__(self, address: str, assignment: Assignment, private: Iterable[Path]) -> None:
        self._address = address
        self._assignment = assignment
        self._private = [folder.resolve() for folder in private]
        self._name = f"grade-{uuid.uuid4().hex}"
        self._sent: set[Any] = set()  # Dask drops a task once nobody holds its future
        self._is_heavy = False  # Dask holds each waiting job in memory, files and all
        self._threads, self._counted_at = 1, float("-inf")

    @cached_property
    def _client(self) -> Any:
        connect: Any = Client
        try:
            return connect(self._address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            message = _(
                "No Dask scheduler answers at `{address}`: {reason}",
                address=self._address,
                reason=error,
            )
            raise UserError(message) from None

    @property
    def capacity(self) -> int:
        """Workers may come and go during a run."""
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_COUNTS:
            self._counted_at = time.monotonic()
            with suppress(OSError):  # the jobs in flight will report a lost scheduler
                self._threads = sum(self._client.nthreads().values()) or 1
        return self._threads * (1 if self._is_heavy else JOBS_PER_WORKER)

    def prepare(self, assignment_id: str, workers: int) -> None:
        """Ship the course. Every worker then collects the checks and proves its isolation."""
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            message = _("The cluster at `{address}` has no workers.", address=self._address)
            raise UserError(message) from None
        self._client.register_plugin(
            GradingPlugin(self._assignment, self._private), name=self._name
        )
        outcomes = self._client.run(prepare_here, self._name, on_error="return")
        for address, error in outcomes.items():
            if isinstance(error, UserError):
                message = _("Worker {address}: {reason}", address=address, reason=error.describe())
                raise (MachineError if isinstance(error, MachineError) else UserError)(message)
            if error and not isinstance(error, OSError):  # one that has left does no harm
                raise error

    def submit(self, assignment_id: str, submission: Submission, key: bytes) -> Future[Result]:
        future: Future[Result] = Future()

        def finish(task: Any) -> None:
            try:
                future.set_result(Result.load(task.result()))
            except (KilledWorker, MachineError) as error:
                future.set_result(crashed(self._assignment, str(error)))
            except (CancelledError, OSError):
                future.set_exception(self._lost())
            except Exception as error:
                future.set_exception(error)
            self._sent.discard(task)

        if self._client.status != "running":
            raise self._lost()
        self._is_heavy |= sum(map(len, submission.contents.values())) > _HEAVY_BYTES
        task = self._client.submit(grade_here, self._name, Parcel(submission, key), pure=False)
        self._sent.add(task)
        task.add_done_callback(finish)
        return future

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            if client.status == "running":
                with suppress(OSError, ValueError):  # ValueError: nothing was shipped yet
                    client.cancel(list(self._sent))
                    client.unregister_worker_plugin(self._name)
            client.close()

    def _lost(self) -> UserError:
        message = _(
            "The scheduler at `{address}` was lost. Run the same command to go on from here.",
            address=self._address,
        )
        return UserError(message)
