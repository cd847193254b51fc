"""The learner's history: a file of JSON lines that is only ever added to."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from grader.course import Assignment, Course
from grader.errors import UserError
from grader.result import Result, total
from grader.text import _
from grader.user_data import user_data_folder

VERSION = 1

Mark = Literal["unaided", "with-help", "not-finished"]


class _Versioned(Struct):
    version: int


class _Event(Struct, kw_only=True):
    version: int = VERSION
    course: str  # its title, which outlasts an upgrade or a move
    assignment: str
    time: Annotated[datetime, Meta(tz=True)] = msgspec.field(
        default_factory=lambda: datetime.now(UTC)
    )


class Graded(_Event, tag="graded"):
    score: float
    out_of: float  # the automatic points that were checked
    passed: list[str]
    fresh: bool
    written: list[str] = []  # the write-ups that were there for a person to read
    variant: str = ""
    files: str = ""  # a hash of them all
    code: str = ""  # a hash of the code, which decided the items in `by_code`
    by_code: list[str] = []


class Marked(_Event, tag="marked"):
    mark: Mark
    note: str


class SelfScored(_Event, tag="self-scored"):
    scores: dict[str, float]  # by criterion


Event = Graded | Marked | SelfScored


def history_file() -> Path:
    return user_data_folder() / "history.jsonl"


def record_result(course_title: str, result: Result) -> None:
    if result.problem or result.has_error:
        return
    automatic = [item for item in result.items if not item.is_review]
    _append(
        Graded(
            course=course_title,
            assignment=result.assignment,
            score=total(item.score for item in automatic),
            out_of=total(item.max_score - item.hidden for item in automatic),
            passed=[item.id for item in automatic if item.status == "passed"],
            fresh=result.draw == "fresh",
            written=[item.id for item in result.items if item.status == "pending"],
            variant=result.variant,
            files=result.submission_hash[:16],
            code=result.code_hash,
            by_code=result.code_items,
        )
    )


def record_mark(course: Course, assignment_id: str, mark: Mark, note: str) -> None:
    title = course.outline.title.source
    _append(
        Marked(course=title, assignment=course.assignment(assignment_id).id, mark=mark, note=note)
    )


def record_own_scores(assignment: Assignment, scores: dict[str, float]) -> None:
    title = assignment.course.outline.title.source
    _append(SelfScored(course=title, assignment=assignment.id, scores=scores))


def read_history(course: Course) -> list[Event]:
    """This course's events, oldest first. A line that a crash cut short is passed over."""
    events = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in history_file().read_bytes().splitlines():
            with suppress(msgspec.DecodeError, UnicodeError):
                if msgspec.json.decode(line, type=_Versioned).version > VERSION:
                    message = _("{file} was written by a newer `grade`.", file=history_file())
                    raise UserError(message)
                events.append(msgspec.json.decode(line, type=Event))
    return [event for event in events if event.course == course.outline.title.source]


def _append(event: Event) -> None:
    history_file().parent.mkdir(parents=True, exist_ok=True)
    with history_file().open("ab") as file:
        # The newline comes first, so that a line cut short does not spoil the next.
        file.write(b"\n" + msgspec.json.encode(event))
