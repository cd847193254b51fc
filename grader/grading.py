"""The one grading function. Every command and platform is a thin caller of `Grader.grade`."""

from __future__ import annotations

import dataclasses
import secrets
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from grader.course import Assignment, Course, Item
from grader.course.requirements import require_installed
from grader.course.variants import UnknownVariantError
from grader.errors import MachineError, SubmissionError
from grader.intake import Program, Submission, read_program, read_text, set_aside_starters
from grader.intake.given_copies import without_given
from grader.intake.parts import parts_of
from grader.intake.variants import markers_in
from grader.intake.writeup import expected_writeup, find_writeup, passed_over_writeup
from grader.result import CheckResult, Feedback, Finding, ItemResult, Mistake, Result, Status
from grader.sandbox.host import Sandbox
from grader.text import Text, _

if TYPE_CHECKING:
    from socket import socket

    from grader.checks.suite import Check, Suite
    from grader.sandbox.session import Code

PRACTICE_KEY = b"practice"

Progress = Callable[[int, int, Text], object]


def new_key() -> bytes:
    return secrets.token_bytes(32)


class Grader:
    """Keeps the warm template and the collected checks between submissions. Use one per process.

    Unless it is the user's `own_work`, nothing is run where isolation cannot be proved.
    `private` adds folders that student code must not read to the course's own.
    `origin` is for a pool's workers, which share one import of torch.
    """

    def __init__(
        self,
        course: Course,
        own_work: bool = False,
        private: Iterable[Path] = (),
        origin: socket | None = None,
    ) -> None:
        self.course = course
        self._own_work = own_work
        self._sandbox = Sandbox([*course.private_folders, *private], origin)
        self._suites: dict[str, Suite] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_details: object) -> None:
        self.close()

    def close(self) -> None:
        self._sandbox.close()

    def require_isolation(self) -> None:
        self._sandbox.require_isolation()

    def warm_up(self, assignment_id: str) -> None:
        """Start the assignment's slow imports in the template, and return at once."""
        self._sandbox.preload(self.course.assignment(assignment_id).rubric.imports)

    def suite(self, assignment_id: str) -> Suite:
        if assignment_id not in self._suites:
            require_installed(assignment_id, self.course.assignment(assignment_id).rubric.requires)
            self.warm_up(assignment_id)
            # pytest and NumPy load while torch does.
            from grader.checks.references import References

            assignment = self.course.assignment(assignment_id)
            suite = self._collect(assignment)
            suite.plugin.references = References(assignment, partial(self._staffs, assignment))
            self._suites[assignment_id] = suite
        return self._suites[assignment_id]

    def grade(
        self,
        assignment_id: str,
        submission: Submission,
        key: bytes = PRACTICE_KEY,
        show_draw: bool = False,
        on_progress: Progress | None = None,
    ) -> Result:
        """With a key of its own, feedback comes from the practice draw unless `show_draw`."""
        attempt = partial(self._grade, assignment_id, submission, key, show_draw, on_progress)
        try:
            return self._sandbox.machine.retrying(attempt)
        except MachineError as error:
            why = _(
                "The machine failed, so this score is not a grade. It costs you nothing. {reason}",
                reason=error.describe(),
            )
            staff = Feedback(traceback=str(error))
            return _all_items(self.course.assignment(assignment_id), "error", why, staff)

    def _collect(self, assignment: Assignment) -> Suite:
        from grader.checks.suite import Suite

        return Suite(assignment)

    def _grade(
        self,
        assignment_id: str,
        submission: Submission,
        key: bytes,
        show_draw: bool,
        on_progress: Progress | None,
    ) -> Result:
        assignment, suite = self.course.assignment(assignment_id), self.suite(assignment_id)
        if not self._own_work:
            self.require_isolation()
        handed_in = submission.hash
        submission = without_given(submission, assignment.file_rules)
        markers = markers_in(assignment, submission)
        try:
            variant = assignment.variants.named(markers.variant)
        except UnknownVariantError as error:
            return _all_items(assignment, "error", error.describe(), Feedback(traceback=str(error)))
        suite.plugin.numbers, suite.plugin.references.variant = variant.numbers, variant
        for starter in parts_of(assignment).starters_for(submission.files):
            submission = set_aside_starters(submission, starter, assignment.graded_names)
        is_secret = key != PRACTICE_KEY and not show_draw
        result = replace(
            _blank(assignment),
            notes=[*submission.notes, *markers.notes],
            draw="practice" if key == PRACTICE_KEY else "secret" if is_secret else "fresh",
            course_version=suite.version,
            submission_hash=handed_in,
            variant=variant.name,
            other_variants=markers.others,
            code_items=sorted({check.item for check in suite.checks if check.runs_code}),
        )
        from grader.checks.runs import run_checks

        code = self._open(assignment, suite, submission, result)
        try:
            outcome = run_checks(
                suite,
                submission,
                code,
                key,
                PRACTICE_KEY,
                is_secret,
                _counter(assignment, suite, on_progress),
            )
        except BaseException:
            del self._suites[assignment_id]  # its fixtures may still hold this student's work
            raise
        finally:
            suite.plugin.references.close()
        result.notes += outcome.notes
        result.output = outcome.output
        checks = outcome.scored(assignment.rubric, suite)
        result.isolation = self._sandbox.isolation()
        items = [_item(assignment, item, checks, submission) for item in assignment.rubric.items]
        return _finish(assignment, result, items)

    def _open(
        self, assignment: Assignment, suite: Suite, submission: Submission, result: Result
    ) -> Code | SubmissionError:
        from grader.sandbox.pictures import saved_pictures

        if not any(check.runs_code for check in suite.checks):
            return SubmissionError(_("This assignment has no code."))
        try:
            program = read_program(submission, assignment.graded_names, assignment.rubric.files)
        except SubmissionError as error:
            result.code_problem = error.describe()
            return error
        result.notes += program.notes
        result.code_hash = program.hash
        if program.file in submission.files:  # a package has no main file
            result.pictures = saved_pictures(submission.files[program.file])
            result.pictures_from = program.file if result.pictures else ""
        return self._code(assignment, submission, program)

    def _staffs(self, assignment: Assignment, sample: Submission) -> Code:
        """The reference or a sample, which may use what students may not."""
        program = read_program(sample, assignment.graded_names, assignment.rubric.files)
        return dataclasses.replace(self._code(assignment, sample, program), forbid=())

    def _code(self, assignment: Assignment, submission: Submission, program: Program) -> Code:
        from grader.checks.draws import derive_seed
        from grader.sandbox.session import Code

        rubric, seed = assignment.rubric, derive_seed(PRACTICE_KEY, assignment.id)
        names, imports = (
            assignment.graded_names,
            [*rubric.imports, *self.suite(assignment.id).imports],
        )
        code = Code(self._sandbox, submission, program, names, rubric.limits, imports, seed)
        given = assignment.given
        if not rubric.files and (folder := program.file.rpartition("/")[0]):
            given = given.also_in(folder)  # the working folder is that of the main file
        return dataclasses.replace(code, given=given, forbid=rubric.forbid)


def _counter(
    assignment: Assignment, suite: Suite, on_progress: Progress | None
) -> Callable[[Check], None]:
    """Reports each check the first time that it runs."""
    begun: set[str] = set()

    def begin(check: Check) -> None:
        if on_progress and check.name not in begun:
            on_progress(len(begun), len(suite.checks), assignment.rubric.item(check.item).title)
            begun.add(check.name)

    return begin


def unreadable(assignment: Assignment, error: SubmissionError) -> Result:
    """The result of an upload from which nothing could be read."""
    return _all_items(assignment, "failed", error.describe(), None)


def crashed(assignment: Assignment, traceback: str) -> Result:
    """The result when grading itself broke down. It is not a grade."""
    reason = _(
        "The grader itself failed, so this score is not a grade. It is not your fault and "
        "costs you nothing. Please tell your teacher."
    )
    return _all_items(assignment, "error", reason, Feedback(traceback=traceback))


def _all_items(assignment: Assignment, status: Status, why: Text, staff: Feedback | None) -> Result:
    items = [
        _unscored(item).with_checks(
            [replace(_stand_in(item, status, item.points, why), staff_feedback=staff)]
        )
        for item in assignment.rubric.items
    ]
    return _finish(assignment, replace(_blank(assignment), problem=why), items)


def _blank(assignment: Assignment) -> Result:
    title, version = assignment.rubric.title, assignment.version
    return Result(assignment=assignment.id, title=title, course_version=version)


def _finish(assignment: Assignment, result: Result, items: list[ItemResult]) -> Result:
    # An item with no points cannot be failed: it is there only if there is something to read.
    items = [item for item in items if item.max_score or item.status == "pending"]
    known = assignment.rubric.known_mistakes
    named = {id: Mistake(known[id].title, known[id].hint) for item in items for id in item.mistakes}
    # Through the stored form, so that its texts no longer need the course's catalogue.
    return Result.load(replace(result.with_items(items), mistakes=named).dump(assignment.catalogue))


def _unscored(item: Item) -> ItemResult:
    return ItemResult(
        id=item.id,
        title=item.title,
        status="error",
        score=0,
        max_score=item.points,
        hint=item.hint,
        knowledge=item.knowledge,
        criteria=item.review.criteria if item.review else [],
    )


def _stand_in(item: Item, status: Status, points: float, reason: Text) -> CheckResult:
    """Accounts for points whose checks did not run."""
    feedback = Feedback([Finding(reason)])
    return CheckResult(
        name=status, goal=item.title, status=status, score=0, max_score=points, feedback=feedback
    )


def _item(
    assignment: Assignment, item: Item, checks: list[tuple[str, CheckResult]], work: Submission
) -> ItemResult:
    if item.review:
        status, message = _review_status(assignment, item.review.file, work)
        return replace(_unscored(item), status=status, message=message)
    own = [check for item_id, check in checks if item_id == item.id]
    if item.hidden_points and all(check.public for check in own):
        reason = _("The hidden checks for this item are not run here.")
        own.append(_stand_in(item, "hidden", item.hidden_points, reason))
    return _unscored(item).with_checks(own)


def _review_status(assignment: Assignment, name: str, work: Submission) -> tuple[Status, Text]:
    if writeup := find_writeup(work, expected_writeup(assignment, name)):
        return "pending", _("A person will read `{file}`.", file=writeup.files[0])
    if lost := passed_over_writeup(work):
        return "pending", lost  # it was handed in, so a person decides
    try:
        read_text(work, name)
    except SubmissionError as error:
        return "failed", error.describe()
    return "failed", _("`{file}` is not written yet.", file=name)
