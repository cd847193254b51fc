"""How strong the checks are: which small faults in the reference keep full marks."""

from __future__ import annotations

import ast
import atexit
import multiprocessing
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.faults import faulty_versions, needed
from grader.authoring.surprises import lost_items
from grader.checks.plugin import Trial
from grader.checks.suite import Check, Suite
from grader.course import Assignment, Course
from grader.errors import CourseError, Location, MachineError, SubmissionError
from grader.grading import Grader
from grader.intake import Submission, decode_text, read_program, read_submission
from grader.samples import Edits, diff_between
from grader.text import Text, _

PATIENCE = 3  # a mutant may take this many times as long as the reference, and a second more


@dataclass(frozen=True)
class Mutant:
    where: Location
    diff: str


@dataclass(frozen=True)
class Fate:
    mutant: Mutant
    survives: bool
    crash: str = ""  # of a check, which would leave a student with this fault ungraded


def mutants_of(assignment: Assignment) -> list[Mutant]:
    reference = read_submission(assignment.reference, assignment.file_rules)
    try:
        program = read_program(reference, assignment.graded_names, assignment.rubric.files)
    except SubmissionError:
        return []
    pieces = [(program.file, cell.number, cell.code, cell.original) for cell in program.cells]
    for name, module in program.modules.items():
        file = program.file[: program.file.rfind("/") + 1] + name
        if file in reference.files:
            pieces.append((file, None, module.decode(), decode_text(reference.files[file], file)))
    bodies = [_statements(code) for _file, _cell, code, _original in pieces]
    main = [statement for body in bodies[: len(program.cells)] for statement in body]
    if assignment.graded_names:
        unneeded = set(main) - set(needed(main, assignment.graded_names))
        bodies = [[each for each in body if each not in unneeded] for body in bodies]
    mutants = []
    for (file, cell, code, original), body in zip(pieces, bodies, strict=True):
        others = [text for name, number, _code, text in pieces if name == file and number != cell]
        for faulty in faulty_versions(code, body):
            if _statements(faulty) and (found := diff_between(code, faulty, original, others)):
                mutants.append(Mutant(Location(file, found[0], cell), f"--- {file}\n{found[1]}"))
    return mutants


def fates(assignment: Assignment, mutants: Sequence[Mutant], jobs: int) -> Iterator[Fate]:
    """In order. `jobs` processes share them out."""
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        yield from pool.map(partial(_in_worker, assignment.course.root, assignment.id), mutants)
    finally:
        pool.shutdown(cancel_futures=True)


def _statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except SyntaxError:
        return []


def _in_worker(root: Path, assignment_id: str, mutant: Mutant) -> Fate:
    return _trier(root, assignment_id).fate(mutant)


@cache
def _trier(root: Path, assignment_id: str) -> _MutantGrader:
    return _MutantGrader(Course(root).assignment(assignment_id))


class _HastySuite(Suite):
    """Runs no check after one has lost a point."""

    first_loss: Trial | None = None
    is_hasty = True

    def run(self, checks: Sequence[Check], keys: Sequence[bytes]) -> Iterator[Trial]:
        running = super().run(checks, keys)
        for check, key in zip(checks, keys, strict=False):
            if self.first_loss:
                yield Trial(key, (self._assignment.id, check.name))
                continue
            trial = next(running)
            is_lost = trial.credit < 1 or trial.feedback.traceback or not trial.finished
            if self.is_hasty and check.points and is_lost:
                self.first_loss = trial
                with self._code.running():  # pytest keeps fixtures until the last check
                    self._functions[check.name].session._setupstate.teardown_exact(None)
            yield trial


class _MutantGrader(Grader):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment.course, own_work=True)
        atexit.register(self.close)
        self._assignment = assignment
        self.warm_up(assignment.id)
        self._hasty = _HastySuite(assignment)
        self._reference = read_submission(assignment.reference, assignment.file_rules)
        if self._loss(self._reference):
            self._hasty.is_hasty = False  # a notebook may be right only in a later version
            if loss := self._loss(self._reference):
                message = _("The reference itself loses points: {reason}", reason=loss)
                raise CourseError(message)
        began = time.monotonic()
        self._loss(self._reference)
        seconds, limits = PATIENCE * (time.monotonic() - began) + 1, assignment.rubric.limits
        names = ("call_seconds", "statement_seconds", "load_seconds", "total_seconds")
        shorter = {name: min(getattr(limits, name), seconds) for name in names}
        assignment.rubric = replace(assignment.rubric, limits=replace(limits, **shorter))

    def _collect(self, assignment: Assignment) -> Suite:
        return self._hasty

    def fate(self, mutant: Mutant) -> Fate:
        files = Edits(mutant.diff, mutant.where.file).apply(dict(self._reference.files))
        loss, trial = self._loss(Submission(files)), self._hasty.first_loss
        return Fate(mutant, loss is None, trial.feedback.traceback if trial else "")

    def _loss(self, work: Submission) -> Text | None:
        self._hasty.first_loss = None
        files = self._assignment.variants.fill(work.files, None, "reference")
        result = self.grade(self._assignment.id, Submission(files))
        if result.problem:
            raise MachineError(result.problem)
        return next((item.message or item.title for item in lost_items(result).values()), None)
