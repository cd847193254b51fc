"""One run of `grade batch`: settle identities, record the work, grade what waits, report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock, Timeout

from grader import insights, reports
from grader.batch.discovery import Discovery, discover
from grader.batch.ingest import Ingester
from grader.batch.queue import Workers, drain
from grader.batch.workers.pool import Pool
from grader.course import Assignment
from grader.errors import UserError
from grader.gradebook import Gradebook, Move, State
from grader.gradebook.book import FILE_NAME
from grader.gradebook.report_files import write_missing_reports
from grader.grading import Progress
from grader.insights.concerns import concerns
from grader.lms import FOLDERS, PLATFORMS
from grader.lms.identity import Claim, settle
from grader.operations.context import Context, Permission
from grader.operations.regrades import GradeChange, apply_regrade, ask_for_regrade, preview_regrade
from grader.text import Text, _, listed


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What to do. `resets_language` also puts the reports of unchanged work into `language`."""

    path: Path
    assignment: Assignment
    out: Path
    jobs: int | None = None
    scheduler: str | None = None
    layout: str | None = None
    language: str = "en"
    resets_language: bool = False
    who: str = "grade"
    regrade: bool = False


@dataclass
class Summary:
    layout: str
    found: int
    left_out: list[tuple[str, Text]]
    outdated: list[str] = field(default_factory=list)
    new: int = 0  # students with new work
    new_attempts: int = 0
    regraded: int = 0
    checks_changed: bool = False
    unreadable: list[tuple[str, Text]] = field(default_factory=list)
    moved: list[Move] = field(default_factory=list)
    states: Counter[State] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)  # empty if there is no roster
    concerns: list[tuple[str, str, object]] = field(default_factory=list)  # kind, student, detail
    is_held: bool = False  # closed, and its grades rest on an earlier version of the course
    proposed: list[GradeChange] | None = None  # by a regrade that waits for staff
    class_report: Path | None = None


@dataclass
class _Preparation:
    """Called before any write: a worker must first collect the checks and prove its isolation."""

    workers: Workers
    assignment_id: str
    language: str
    is_done: bool = False

    def __call__(self, submissions: int) -> None:
        if not self.is_done:
            with ThreadPoolExecutor(1) as meanwhile:  # a core is free while torch loads
                meanwhile.submit(reports.warm_up, self.language)
                meanwhile.submit(insights.warm_up, self.language)
                self.workers.prepare(self.assignment_id, submissions)
            self.is_done = True


def run_batch(batch: Batch, on_progress: Progress) -> Summary:
    _require_apart(batch)
    with ExitStack() as stack:
        workers = stack.enter_context(closing(_workers(batch)))
        prepare = _Preparation(workers, batch.assignment.id, batch.language)
        with ExitStack() as archives:
            discovery = discover(batch.path, batch.assignment, batch.out, batch.layout, archives)
            if not (batch.out / FILE_NAME).is_file():
                _require_students(batch, discovery)
                settle(discovery.deliveries, None)
                prepare(len(discovery.deliveries))
            book = stack.enter_context(Gradebook(batch.out, create=True))
            stack.enter_context(_lock(batch.out, batch.assignment.id, on_progress))
            summary = _record(batch, discovery, book, prepare, on_progress)
            del discovery  # from here on, all comes from the gradebook
        if batch.regrade:
            is_open = not book.versions.is_closed(batch.assignment.id)
            ask_for_regrade(Context(book, batch.who), batch.assignment, at_once=is_open)
        waiting = book.attempts.waiting(batch.assignment.id)
        if queue := list(dict.fromkeys(waiting + book.regrades.to_do(batch.assignment.id))):
            prepare(len(queue))
            _grade(batch, book, queue, workers, on_progress)
            summary.regraded = max(0, len(queue) - summary.new_attempts)
        workers.close()
        # Stored work waits too if an earlier run was stopped after the checks had changed.
        if summary.checks_changed or len(waiting) > summary.new_attempts:
            summary.moved = book.moved(batch.assignment.id)
        _settle_regrade(batch, book, summary)
        _report(batch, book, summary, on_progress)
    return summary


def run_regrade(
    context: Context, assignment: Assignment, jobs: int | None, on_progress: Progress, why: str = ""
) -> None:
    """Ask for a regrade, and do its grading here. One that was stopped goes on."""
    book = context.book
    with (
        _lock(book.folder, assignment.id, on_progress),
        Pool(assignment.course, jobs, [book.folder]) as pool,
    ):
        pool.prepare(assignment.id)
        ask_for_regrade(context, assignment, why=why)
        queue = book.attempts.waiting(assignment.id) + book.regrades.to_do(assignment.id)
        drain(
            book, assignment, queue, pool, lambda done: on_progress(done, len(queue), _("Grading"))
        )


def _workers(batch: Batch) -> Workers:
    private = [batch.path, batch.out]
    if batch.scheduler:
        if find_spec("distributed") is None:
            message = _("`--scheduler` needs Dask. In a checkout, run `pip install '.[cluster]'`.")
            raise UserError(message)
        from grader.batch.workers.dask import Cluster

        return Cluster(batch.scheduler, batch.assignment, private)
    return Pool(batch.assignment.course, batch.jobs, private)


def _require_apart(batch: Batch) -> None:
    path, out = batch.path.resolve(), batch.out.resolve()
    if path == out or path.is_relative_to(out / batch.assignment.id):
        message = _(
            "Reports would be written among the submissions in {path}. Choose another `--out`.",
            path=batch.path,
        )
        raise UserError(message)


def _require_students(batch: Batch, discovery: Discovery) -> None:
    if not discovery.deliveries:
        message = _(
            "{path} holds no student's work. It should hold a folder or a zip for each student, "
            "or be a download from one of these: {platforms}.",
            platforms=listed(each.title for each in PLATFORMS.values() if each is not FOLDERS),
            path=batch.path,
        )
        raise UserError(message)


def _lock(
    folder: Path, assignment_id: str, on_progress: Progress
) -> AbstractContextManager[object]:
    """Runs on one assignment take turns. The system lets go of the lock if a run is killed."""
    lock = FileLock(folder / f".{assignment_id}.lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        on_progress(0, 0, _("Waiting for another run on this assignment to finish"))
        return lock.acquire()


def _record(
    batch: Batch,
    discovery: Discovery,
    book: Gradebook,
    prepare: _Preparation,
    on_progress: Progress,
) -> Summary:
    assignment = batch.assignment
    is_registered = assignment.id in book.rules.assignments()
    if not (is_registered and book.attempts.authors(assignment.id)):
        _require_students(batch, discovery)
    claims = settle(discovery.deliveries, book, assignment.id)
    is_current = book.versions.newest(assignment.id) == assignment.version
    newcomers, checks_changed = sum(claim.is_new for claim in claims), False
    if newcomers or not is_current:
        prepare(newcomers if is_current else len(claims) or 1)
    if newcomers or not is_current or book.versions.held(assignment.id):
        # Reports are written as their work is graded, and any others at the end of the run.
        context = Context(book, batch.who, later=lambda task: None)
        with context.change(Permission.MANAGE) as stale:
            enter(claims, book, assignment.id)
            if checks_changed := book.versions.register(assignment, who=batch.who):
                stale.add_class(assignment.id)
    book.hand_ins.leave_out(assignment.id, (name for name, _why in discovery.left_out))

    ingester = Ingester(
        book,
        assignment,
        batch.path,
        discovery.platform.name,
        batch.language,
        batch.resets_language,
        prepare,
        rereads=batch.regrade or not book.versions.is_closed(assignment.id),
    )
    ingester.record(claims, lambda done: on_progress(done, len(claims), _("Reading")))
    return Summary(
        discovery.platform.name,
        found=len(claims),
        left_out=discovery.left_out,
        outdated=ingester.outdated,
        new=len(ingester.authors),
        new_attempts=ingester.added,
        checks_changed=checks_changed,
        unreadable=ingester.unreadable,
    )


def enter(claims: Sequence[Claim], book: Gradebook, assignment_id: str) -> None:
    """Record who is new."""
    for claim in claims:
        if claim.is_new and claim.team is not None:
            book.roster.admit(book.teams.add(assignment_id, claim.team), name=claim.delivery.name)
        elif claim.is_new:
            book.roster.admit(claim.student, claim.delivery.alias, name=claim.delivery.name)


def _settle_regrade(batch: Batch, book: Gradebook, summary: Summary) -> None:
    """`--regrade` on open work is applied. Any other regrade waits for staff."""
    id = batch.assignment.id
    progress = book.regrades.progress(id)
    if progress.is_ready and progress.at_once:
        moves = book.regrades.moves(id)
        apply_regrade(Context(book, batch.who), id)
        summary.moved += book.that_count(id, moves)
    elif progress.is_ready:
        summary.proposed = preview_regrade(book, id)
    summary.is_held = book.versions.held(id) is not None


def _grade(
    batch: Batch, book: Gradebook, queue: list[int], workers: Workers, on_progress: Progress
) -> None:
    # Done between results, this leaves no core idle while the class report is written.
    with closing(insights.fingerprint_ahead(book, batch.assignment, queue)) as fingerprinting:

        def on_saved(done: int) -> None:
            next(fingerprinting, None)
            on_progress(done, len(queue), _("Grading"))

        drain(book, batch.assignment, queue, workers, on_saved)


def _report(batch: Batch, book: Gradebook, summary: Summary, on_progress: Progress) -> None:
    on_progress(0, 0, _("Writing the class report"))
    for grade in book.grades(batch.assignment.id):
        if grade.is_expected:
            summary.states[grade.state] += 1
            id = grade.student.id
            summary.concerns += [(kind, id, detail) for kind, detail in concerns(book, grade)]
        if grade.state == "error":
            summary.errors.append(grade.student.id)
    summary.strangers = book.roster.strangers(batch.assignment.id)
    write_missing_reports(book, batch.assignment.id)
    summary.class_report = insights.write_class_report(book, batch.assignment, batch.language)
