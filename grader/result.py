"""The record of one grading: plain, versioned data that every output only reads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.errors import Location, UserError
from grader.figures import Figure
from grader.text import ENGINE_CATALOGUE, Catalogue, Text, _

SCHEMA = 1

Status = Literal["passed", "failed", "blocked", "limit", "pending", "hidden", "error"]

# An item takes the first of these that any of its checks has.
_PRECEDENCE: tuple[Status, ...] = ("error", "limit", "failed", "blocked", "hidden", "passed")


class Note(Struct, omit_defaults=True):
    """Something worth knowing that costs no points by itself."""

    message: Text
    where: Location | None = None


class Example(Struct, omit_defaults=True):
    """One failing input: the call, what came back, and what should have."""

    call: str = ""
    found: str = ""
    expected: str = ""


class Finding(Struct, omit_defaults=True):
    """One thing that a check found wrong."""

    message: Text
    hint: Text | None = None
    where: Location | None = None
    example: Example | None = None
    mistake: str | None = None
    unstarted: bool = False  # the work is absent rather than wrong
    unjudged: bool = False  # it could not be run or read, so it is not known to be wrong


class Feedback(Struct, omit_defaults=True):
    findings: list[Finding] = []
    notes: list[Text] = []
    figures: list[Figure] = []
    traceback: str = ""


class CheckResult(Struct, kw_only=True):
    """`feedback` is safe for the student. `staff_feedback` may reveal a secret draw."""

    name: str
    goal: Text
    status: Status
    score: float
    max_score: float
    public: bool = False
    guessable: bool = False
    blocked_by: str | None = None
    feedback: Feedback = msgspec.field(default_factory=Feedback)
    staff_feedback: Feedback | None = None


class Criterion(Struct, frozen=True, forbid_unknown_fields=True):
    """One thing that a marker looks for in a write-up."""

    id: str
    text: Text
    points: float


class Mistake(Struct, frozen=True):
    title: Text
    hint: Text


class ItemResult(Struct, kw_only=True):
    """An automatic item has `checks`; a review item has `criteria`."""

    id: str
    status: Status
    score: float
    max_score: float
    mistakes: list[str] = []
    message: Text = Text.verbatim("")
    title: Text
    hidden: float = 0
    blocked_by: str | None = None
    hint: Text | None = None
    knowledge: list[str] = []
    checks: list[CheckResult] = []
    criteria: list[Criterion] = []
    comment: str = ""  # from the person who reviewed or overrode this item

    @property
    def is_review(self) -> bool:
        return bool(self.criteria)

    def with_checks(self, checks: list[CheckResult]) -> ItemResult:
        """This item as these checks decide it. Points come only from what a check earned."""
        status = min((check.status for check in checks), key=_PRECEDENCE.index, default="error")
        deciding = [check for check in checks if check.status == status]
        findings = [finding for check in checks for finding in check.feedback.findings]
        reasons = [finding.message for check in deciding for finding in check.feedback.findings]
        return replace(
            self,
            checks=checks,
            status=status,
            score=total(check.score for check in checks),
            hidden=total(check.max_score for check in checks if check.status == "hidden"),
            mistakes=list(dict.fromkeys(found.mistake for found in findings if found.mistake)),
            message=reasons[0] if reasons else Text.verbatim(""),
            blocked_by=deciding[0].blocked_by if deciding else None,
        )


class Result(Struct, kw_only=True):
    schema: int = SCHEMA
    assignment: str
    score: float = 0
    pending: float = 0
    hidden: float = 0
    max_score: float = 0
    adjustment: float = 0  # in `score`: a late penalty, or staff's change to the whole grade
    items: list[ItemResult] = []
    title: Text
    mistakes: dict[str, Mistake] = {}
    problem: Text | None = None  # why nothing could be graded
    code_problem: Text | None = None  # why the code could not be read, though the rest was
    notes: list[Note] = []
    output: str = ""  # the head and tail of what the student's code printed
    pictures: list[bytes] = []  # the student's own figures, as PNG
    pictures_from: str = ""  # the handed-in notebook that holds them
    isolation: str = "none"
    draw: Literal["practice", "secret", "fresh"] = "practice"
    course_version: str = ""
    submission_hash: str = ""
    code_hash: str = ""  # of the code alone, whatever its comments and spacing
    code_items: list[str] = []  # the items that the code can decide
    variant: str = ""  # the name of the numbers that it was graded on; empty for the defaults
    other_variants: list[str] = []  # any others that its files name

    def item(self, item_id: str) -> ItemResult:
        return {item.id: item for item in self.items}[item_id]

    def with_items(self, items: list[ItemResult]) -> Result:
        return replace(
            self,
            items=items,
            score=max(total([*(item.score for item in items), self.adjustment]), 0),
            pending=total(item.max_score for item in items if item.status == "pending"),
            hidden=total(item.hidden for item in items),
            max_score=total(item.max_score for item in items),
        )

    @property
    def has_error(self) -> bool:
        """Whether the grader itself failed, so that the score is not a grade."""
        return any(item.status == "error" for item in self.items)

    @property
    def lost_automatic_points(self) -> bool:
        lost = ("failed", "blocked", "limit")
        return any(item.status in lost for item in self.items if not item.is_review)

    def dump(self, catalogue: Catalogue = ENGINE_CATALOGUE) -> bytes:
        """The stored form: JSON with staff feedback, and every text in every language."""
        return _encode(self, catalogue)

    @staticmethod
    def load(stored: bytes | str) -> Result:
        """The version is read first, since a newer result may differ in any other way."""
        if (schema := msgspec.json.decode(stored, type=_Schema).schema) > SCHEMA:
            message = _(
                "This result was stored by a newer `grade` (schema {schema}). Upgrade to read it.",
                schema=schema,
            )
            raise UserError(message)
        return _DECODER.decode(stored)


class _Schema(Struct):
    schema: int = SCHEMA


def require_storable(feedback: Feedback) -> None:
    """Raise what storing it would, while the check that made it can still be told."""
    msgspec.json.decode(_encode(feedback, ENGINE_CATALOGUE), type=Feedback, dec_hook=_decode_text)


def total(points: Iterable[float]) -> float:
    """Add points to two decimals, so that thirds make a whole and whole numbers print as such."""
    rounded = round(float(sum(points)), 2)
    return int(rounded) if rounded.is_integer() else rounded


def _encode(record: Struct, catalogue: Catalogue) -> bytes:
    def plain(value: Any) -> object:
        if isinstance(value, Text):
            return value.in_every_language(catalogue)
        return value.tolist() if hasattr(value, "tolist") else float(value)  # in a figure

    return msgspec.json.encode(record, enc_hook=plain)


def _decode_text(_kind: type, versions: Any) -> Text:
    return Text.translated(versions) if isinstance(versions, dict) else Text.verbatim(str(versions))


_DECODER = msgspec.json.Decoder(Result, dec_hook=_decode_text)
