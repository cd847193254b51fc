"""What a body returns on the reference and on the wrong samples. Each is worked out once."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NoReturn

import msgspec
import numpy as np

from grader.checks.body_calls import BodyCall, whereabouts
from grader.checks.compare import Tolerance, difference, holds_nan
from grader.checks.verdicts import NotRunHere
from grader.course import Assignment
from grader.course.rubric import BUILT_IN_MISTAKES
from grader.course.variants import Variant, numbers_id
from grader.errors import CourseError, SubmissionError
from grader.intake import Submission
from grader.samples import Sample, samples_of
from grader.sandbox import values
from grader.sandbox.exchange import Kept
from grader.sandbox.plan import WHOLE
from grader.sandbox.session import Code, Session
from grader.text import _

FROZEN_FILE = "expected.msgpack"
MAX_REMEMBERED = 512  # calls. With their own numbers, each student makes different ones
MAX_REMEMBERED_BYTES = 2**28
QUICK_SECONDS = 0.1  # beside a longer call, a new process costs little


@dataclass
class Expected:
    call: BodyCall  # what the submission must be given
    value: Any
    wrong: Callable[[], list[tuple[str, Any]]]  # each wrong sample's mistake and result

    def mistake_of(self, found: object, tolerance: Tolerance) -> str | None:
        alike = {
            mistake
            for mistake, value in self.wrong()
            if not difference(found, value, "result", replace(tolerance, equal_nan=True))
        }
        return alike.pop() if len(alike) == 1 else None


class Frozen(msgspec.Struct):
    """A check's `Expected` on the practice draw, for a copy of the course without reference/."""

    digest: str
    seed: int
    draws: dict[str, int]
    fits_any_variant: bool  # the reference's own code has none of the handout's numbers
    results: Any  # the reference's and the wrong samples', as they cross the channel


class References:
    """`open_code` makes of any work what a sandbox can run."""

    def __init__(self, assignment: Assignment, open_code: Callable[[Submission], Code]) -> None:
        self._assignment = assignment
        self._open_code = open_code
        self._codes: dict[Sample, Code] = {}
        self._waiting: dict[Sample, Session] = {}  # for the next check that this work fails
        self.variant = self._variant_of_codes = Variant("", {})  # that of the work being graded
        is_needed = "like_reference" in assignment.body_decorators
        if is_needed and not (assignment.course.outline.released or assignment.reference.is_dir()):
            message = _(
                "`@like_reference` needs reference/{id}/, which is missing.", id=assignment.id
            )
            raise CourseError(message)
        self._results: OrderedDict[object, tuple[Any, int]] = OrderedDict()
        self.recorded: dict[str, Expected] | None = None  # by check, while freezing
        # By check: the training mistakes that are none, as the reference does the same.
        self.habits: dict[str, frozenset[str] | None] = {}
        if not assignment.reference.is_dir() and assignment.habits_path.exists():
            frozen = assignment.habits_path.read_bytes()
            self.habits = msgspec.json.decode(frozen, type=dict[str, frozenset[str] | None])

    def code(self) -> Code | None:
        """The reference's, unless this copy of the course has none that can be run."""
        if not self._assignment.reference.is_dir():
            return None
        try:
            return self._code_of(Sample(self._assignment, "right", self._assignment.reference))
        except SubmissionError:
            return None

    def expected(self, check: str, item: str, call: BodyCall) -> Expected:
        if self._assignment.course.outline.released:
            return self._thawed(check, call)
        key = (check, numbers_id(self.variant.name), call.digest(), call.seed, *call.draws.values())
        value = self._once(key, partial(self._of_reference, call))
        wrong = partial(self._once, (*key, "wrong"), partial(self._of_wrong_samples, item, call))
        expected = Expected(call, value, wrong)
        if self.recorded is not None:
            self.recorded[check] = expected
        return expected

    def close(self) -> None:
        """End the wrong samples' processes. Their results are kept."""
        while self._waiting:
            self._waiting.popitem()[1].close()

    def _once(self, key: object, compute: Callable[[], Any]) -> Any:
        if key not in self._results:
            value = compute()
            self._results[key] = value, _bytes_in(value)
        self._results.move_to_end(key)
        while len(self._results) > 1 and (
            len(self._results) > MAX_REMEMBERED
            or sum(size for _value, size in self._results.values()) > MAX_REMEMBERED_BYTES
        ):
            self._results.popitem(last=False)
        return self._results[key][0]

    def _of_reference(self, call: BodyCall) -> Any:
        reference = Sample(self._assignment, "right", self._assignment.reference)
        try:
            value = self._run(reference, call, _refuse_object)
        except SubmissionError as error:
            message = _(
                "`{name}` fails on the reference: {reason}",
                name=call.body.name,
                reason=error.describe(),
            )
            raise CourseError(message) from error
        if holds_nan(value):
            message = _("`{name}` gives NaN on the reference.", name=call.body.name)
            raise CourseError(message)
        if value is None or isinstance(value, bool) or (isinstance(value, dict) and not value):
            message = _(
                "`{name}` returns `{value}`, which a submission could claim without any work. "
                "Return the values to compare, and not a verdict on them.",
                name=call.body.name,
                value=value,
            )
            raise CourseError(message)
        entries = value.values() if isinstance(value, dict) else value
        if isinstance(value, dict | list | tuple) and value and all(e is None for e in entries):
            message = _(
                "`{name}` returns only `None`s on the reference. If they are gradients, call "
                "`backward()` first.",
                name=call.body.name,
            )
            raise CourseError(message)
        return value

    def _of_wrong_samples(self, item: str, call: BodyCall) -> list[tuple[str, Any]]:
        results, known = [], self._assignment.rubric.mistakes
        for sample in samples_of(self._assignment, "wrong"):
            if sample.mistake in BUILT_IN_MISTAKES:
                continue  # several give the same result, and watching tells them apart
            if sample.mistake in known and item in known[sample.mistake].items:
                try:
                    results.append((sample.mistake, self._run(sample, call, _skip_object)))
                except SubmissionError:
                    continue  # it has no result that another could equal
        return results

    def _code_of(self, sample: Sample) -> Code:
        if self.variant.name != self._variant_of_codes.name:
            self._codes, self._variant_of_codes = {}, self.variant
        if sample not in self._codes:
            self._codes[sample] = self._open_code(sample.submission(self.variant))
        return self._codes[sample]

    def _run(self, sample: Sample, call: BodyCall, wrap: Callable[[Kept], object]) -> Any:
        """With the time that a second run would have. The reference always gets a new process."""
        code = self._code_of(sample)
        session = self._waiting.pop(sample, None) or Session(code, is_roomy=True)
        while True:
            try:
                call.load(session, self._assignment)
                value = call.run(session, wrap)
                if sample.kind == "wrong" and _is_as_new(session, call, value):
                    self._waiting[sample] = session
                return value
            except SubmissionError as error:
                if shortage := code.sandbox.machine.shortage:
                    raise shortage from None
                if session.version == WHOLE or not session.may_lack_something:
                    error.add_note(whereabouts(session).failed_line(call.body) or "")
                    raise
            finally:
                if sample not in self._waiting:
                    session.close()
            session = Session(code, WHOLE, is_roomy=True)

    def _thawed(self, check: str, call: BodyCall) -> Expected:
        path = self._assignment.folder / FROZEN_FILE
        frozen = msgspec.msgpack.decode(path.read_bytes(), type=dict[str, Frozen])[check]
        if frozen.digest != call.digest() or (self.variant.name and not frozen.fits_any_variant):
            raise NotRunHere(
                _("This copy of the course has no answers for these numbers, so this is not run.")
            )
        value, wrong = values.decode(frozen.results, repr, False, room=values.SENT)
        return Expected(call.with_seeds(frozen.seed, frozen.draws), value, lambda: wrong)


def frozen_file(recorded: Mapping[str, Expected], fits_any_variant: bool) -> bytes:
    """Results alone: it holds no code of the reference's or of any sample's."""
    return msgspec.msgpack.encode(
        {
            check: Frozen(
                expected.call.digest(),
                expected.call.seed,
                expected.call.draws,
                fits_any_variant,
                values.encode(
                    [expected.value, expected.wrong()], _refuse_object, True, room=values.SENT
                ),
            )
            for check, expected in recorded.items()
        }
    )


def _is_as_new(session: Session, call: BodyCall, value: object) -> bool:
    """Whether it gives the same again. A sample's mistake may be that it remembers its calls."""
    with suppress(SubmissionError):
        if session.version == 0 and session.budget.used < QUICK_SECONDS:
            again = call.run(session, _skip_object)
            return not difference(again, value, "result", Tolerance(0, 0, equal_nan=True))
    return False


def _refuse_object(kept: Kept) -> NoReturn:
    message = _(
        "A `{kind}` cannot be compared. Return numbers, text, arrays and tensors, alone or in "
        "lists and dicts.",
        kind=kept.reference.type_name,
    )
    raise CourseError(message)


def _skip_object(kept: Kept) -> NoReturn:
    raise SubmissionError(_("The result holds a `{kind}`.", kind=kept.reference.type_name))


def _bytes_in(value: object) -> int:
    if isinstance(value, dict | list | tuple):
        return sum(map(_bytes_in, value.values() if isinstance(value, dict) else value))
    return value.nbytes if isinstance(value, np.ndarray) else 64
