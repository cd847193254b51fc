"""The part of a batch that lives in each Dask worker: a copy of the course, and a warm `Pool`."""

from __future__ import annotations

import asyncio
import shutil
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from distributed import Reschedule, WorkerPlugin, get_worker

from grader.batch.workers.pool import Pool
from grader.course import Assignment, Course
from grader.course.sources import files_under
from grader.errors import UserError, machine_error
from grader.intake import Submission
from grader.text import _

IDLE_SECONDS = 120
"""After this long with no work, as when its batch was killed, the plugin packs up until needed."""


class Parcel:
    """Hides a job from Dask, which looks inside containers and logs a failed task's arguments."""

    def __init__(self, submission: Submission, key: bytes) -> None:
        self.submission = submission
        self.key = key


class GradingPlugin(WorkerPlugin):
    """Dask hands a copy to every worker, those that join later included."""

    def __init__(self, assignment: Assignment, private: list[Path]) -> None:
        course = assignment.course
        self._assignment_id, self._version = assignment.id, assignment.version
        self._files = {
            path.relative_to(course.root).as_posix(): path.read_bytes()
            # What the reference does in training is no mistake, so a worker may have to run it.
            for path in {*assignment.sources, *files_under(assignment.reference)}
        }
        # A worker may share a disk with the batch after all.
        self._private = [str(path) for path in [*private, *course.private_folders]]

    def setup(self, worker: Any) -> None:
        self._folder = Path(worker.local_directory).resolve()
        self._jobs: int = worker.state.nthreads
        self._lock = threading.RLock()
        self._stack = ExitStack()
        self._pool: Pool | None = None
        self._users = 0
        self._timer: threading.Timer | None = None

    async def teardown(self, worker: Any) -> None:
        await asyncio.to_thread(self._pack_up)

    def prepare(self) -> None:
        with self._in_use() as pool:
            pool.prepare(self._assignment_id, self._jobs)

    def grade(self, parcel: Parcel) -> bytes:
        with self._in_use() as pool:
            return pool.submit(self._assignment_id, parcel.submission, parcel.key).result().dump()

    @contextmanager
    def _in_use(self) -> Iterator[Pool]:
        with self._lock:
            try:
                pool = self._pool = self._pool or self._unpack()
            except OSError as error:  # the batch would take it for a lost connection
                self._stack.close()
                raise (machine_error(error) or error) from None
            self._users += 1
        try:
            yield pool
        finally:
            with self._lock:
                self._users -= 1
                if self._timer:
                    self._timer.cancel()
                self._timer = threading.Timer(IDLE_SECONDS, self._pack_up_if_idle)
                self._timer.daemon = True
                self._timer.start()

    def _unpack(self) -> Pool:
        root = Path(tempfile.mkdtemp(prefix="course-", dir=self._folder))
        self._stack.callback(shutil.rmtree, root, ignore_errors=True)
        for name, content in self._files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        course = Course(root)
        if course.assignment(self._assignment_id).version != self._version:
            raise UserError(_("A worker has another version of `grade`. Install the same on all."))
        # The folder above holds the spill folders of all the workers on this machine.
        private = [self._folder.parent, *map(Path, self._private)]
        return self._stack.enter_context(Pool(course, self._jobs, private))

    def _pack_up_if_idle(self) -> None:
        with self._lock:
            if not self._users:
                self._pack_up()

    def _pack_up(self) -> None:
        with self._lock:
            self._pool = None
            self._stack.close()


async def prepare_here(name: str, dask_worker: Any) -> UserError | None:
    """Off the worker's event loop, which must go on answering the scheduler."""
    try:
        await asyncio.to_thread(dask_worker.plugins[name].prepare)
    except UserError as error:
        return error
    return None


def grade_here(name: str, parcel: Parcel) -> bytes:
    plugin: Any = get_worker().plugins[name]
    try:
        stored: bytes = plugin.grade(parcel)
    except CancelledError:
        raise Reschedule from None  # this worker is closing
    return stored
