"""What the server's JSON routes tell a student. Both sides read these definitions."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from grader.course import FileRules

VERSION = 1

Stage = Literal["queued", "grading", "graded", "held"]


@dataclass(frozen=True)
class Account:
    """Whose token this is. `course` is the course's English title."""

    protocol: int
    role: Literal["student", "staff"]
    name: str
    course: str
    assignments: list[str]
    file_rules: dict[str, FileRules] = field(default_factory=dict)  # an older server has none
    own_numbers: list[str] = field(default_factory=list)  # the assignments that have them


@dataclass(frozen=True)
class Starter:
    """A student's handout and starter, as base64 by path. The default `variant` is empty."""

    variant: str
    files: dict[str, str]


@dataclass(frozen=True)
class Receipt:
    """An upload that is safely stored, and how far it has got.

    `place` is 1 for the next to be graded. `held` work waits for staff to mend the course.
    `repeated` says that the server had this upload already, so that it used no attempt.
    Of the attempt's files, `taken` came with this upload and `kept` with an earlier one. `removed`
    gave way to them, and `unread` says why a file was left out. `counts` is the id of the attempt
    that counts under the `rule`, judged only by the points that are shown.
    """

    id: int
    assignment: str
    hash: str
    received_at: datetime
    stage: Stage
    place: int | None
    attempts_left: int | None
    late: bool
    repeated: bool = False
    taken: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    counts: int | None = None
    rule: Literal["latest", "best"] = "latest"


@dataclass(frozen=True)
class DrawnResult:
    """All that a report is drawn from. Each text maps languages to its words."""

    result: dict[str, Any]
    remarks: list[dict[str, str]]
    student: str


@dataclass(frozen=True)
class Appeal:
    """A regrade request. `answer` and `new_score` are null until staff have answered."""

    id: int
    item: str
    reason: str
    score: float
    out_of: float
    answer: str | None
    new_score: float | None


@dataclass(frozen=True)
class OwnAssignment:
    """`state` and `news` are words to show. `key` stands for this news, to say that it is read."""

    id: str
    title: str
    due: datetime | None
    score: float | None
    max_score: float
    state: str
    attempts_left: int | None
    team: list[str]
    news: list[str]
    key: str


@dataclass(frozen=True)
class OwnTerm:
    """Each row of `total` has an assignment's id (blank in a sum), a name, a figure and a note."""

    assignments: list[OwnAssignment]
    total: list[list[str]]


def pause_before_asking(receipt: Receipt) -> float:
    """Seconds. Those far back in the queue ask seldom, so that a rush stays cheap to serve."""
    return min(0.3 + 0.05 * (receipt.place or 0), 10)
