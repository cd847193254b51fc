"""Starting and stopping the server."""

from __future__ import annotations

import gc
import signal
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread

import uvicorn
from filelock import FileLock, Timeout

from grader.batch.workers.pool import Pool
from grader.course import Course
from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.access import Person
from grader.gradebook.book import FILE_NAME
from grader.operations import Context
from grader.operations.rules import register
from grader.operations.tokens import issue_token
from grader.remote.login import is_loopback
from grader.server import memory, retries
from grader.server.app import create_app
from grader.server.background import repeating
from grader.server.classroom import Classroom
from grader.server.lms_keeper import keep_in_step
from grader.server.queue import GradingQueue
from grader.server.report_keeper import ReportKeeper
from grader.text import Text, _

_BACKLOG = 2048
_SECONDS_TO_STOP = 5
_LOOK_SECONDS = 1
# Longer than any client or proxy keeps a connection, or one closes just as it is used again.
_KEEP_ALIVE_SECONDS = 125


def serve(
    course: Course,
    folder: Path,
    host: str,
    port: int,
    jobs: int | None,
    who: str,
    say: Callable[..., object],
    prepare: Callable[[Classroom], Iterable[Text]] | None = None,
) -> None:
    """`prepare` may fill the class before it is served. It then says how to sign in."""
    # uvicorn raises the signal again once it has stopped, and the workers must still be ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # After each SQL statement, an upload waits this long for a thread that is drawing a report.
    sys.setswitchinterval(0.0005)
    faults: list[UserError] = []

    def stop(fault: UserError) -> None:
        faults.append(fault)
        signal.raise_signal(signal.SIGTERM)

    with (
        suppress(KeyboardInterrupt),
        memory.giving_back(),
        _listen(host, port) as listener,
        open_classroom(course, folder, jobs, who, stop) as room,
    ):
        config = uvicorn.Config(
            create_app(room),
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
        signing_in = prepare(room) if prepare else _staff_sign_in(room, who)
        say(*_greeting(room, host, listener.getsockname()[1]), *signing_in)
        gc.freeze()  # or each full collection holds every request up, to look at the imports
        uvicorn.Server(config).run([listener])
    if faults:
        raise faults[0]


@contextmanager
def open_classroom(
    course: Course,
    folder: Path,
    jobs: int | None,
    who: str,
    on_fault: Callable[[UserError], object] | None = None,
) -> Iterator[Classroom]:
    """No gradebook is made, and nothing is graded, until isolation is proved.

    With `on_fault`, a class that exists is served meanwhile: the proof waits for torch to load.
    """
    assignments = course.assignments()
    if not assignments:
        raise UserError(_("This course has no assignments."))
    if course.outline.released:
        raise UserError(_("This is the students' copy of the course. Serve the full one."))
    with ExitStack() as stack:
        pool = stack.enter_context(Pool(course, jobs, private=[folder]))
        if on_fault and (folder / FILE_NAME).is_file():
            Thread(target=_prove, args=(pool, assignments[0].id, on_fault), daemon=True).start()
        else:
            pool.prepare(assignments[0].id)
        book = stack.enter_context(Gradebook(folder, create=True))
        try:
            stack.enter_context(FileLock(folder / ".server.lock", timeout=0))
        except Timeout:
            raise UserError(_("Another server is using {folder}.", folder=folder)) from None
        for assignment in assignments:
            register(Context(book, who, later=lambda _reports: None), assignment)
        queue = stack.enter_context(closing(GradingQueue(book, course, pool)))
        queue.start()
        reports = ReportKeeper(book, queue.right_of_way)
        stack.enter_context(repeating(reports.look, _LOOK_SECONDS, "Writing reports"))
        stack.enter_context(repeating(partial(keep_in_step, book), _LOOK_SECONDS, "LMS exchange"))
        stack.enter_context(
            repeating(queue.retries.run_due, retries.SECONDS_BETWEEN_TRIES, "A retry")
        )
        room = Classroom(course, book, queue)
        stack.callback(room.downloads.clear)
        stack.enter_context(closing(room.documents)).start()
        yield room


def _prove(pool: Pool, assignment_id: str, on_fault: Callable[[UserError], object]) -> None:
    try:
        with suppress(CancelledError):  # the server was stopped first
            pool.prepare(assignment_id)
    except UserError as fault:
        on_fault(fault)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        message = _(
            "Cannot listen on {host}, port {port}: {reason}. Choose another with `--port`.",
            host=host,
            port=port,
            reason=error.strerror,
        )
        raise UserError(message) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _greeting(room: Classroom, host: str, port: int) -> Iterator[Text]:
    folder = room.book.folder
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    yield _("Serving {course} at {url}", course=room.course.outline.title, url=url)
    yield _("The gradebook is in {folder}. Stop with Ctrl-C.", folder=folder.resolve())
    if not is_loopback(host):
        yield _("This server speaks plain HTTP. Students must reach it through a TLS proxy.")


def _staff_sign_in(room: Classroom, who: str) -> Iterator[Text]:
    folder = room.book.folder
    if room.access.holders("staff"):
        yield _(
            "Sign in there with your staff token. For a new one, run "
            "`grade token {folder} --staff NAME`.",
            folder=folder,
        )
    else:
        first = Person("staff", who)
        token = issue_token(Context(room.book, who), first, replace=False, role="instructor")
        yield _("Sign in there as staff with this token. Keep it: it is shown only once.")
        yield Text.verbatim(f"  {token}")
