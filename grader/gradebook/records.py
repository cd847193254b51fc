"""What the gradebook stores, as plain data."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.errors import UserError
from grader.result import Criterion, Status, total
from grader.text import Text, _, listed

WHOLE = ""
"""The item of an override that sets the whole grade."""

UPLOAD = "server"
"""The source of an attempt that was handed in to the server."""


class Student(Struct, frozen=True):
    id: str
    name: str = ""
    email: str = ""
    section: str = ""
    on_roster: bool = True
    folder: str = ""  # given by the gradebook: a safe file name that nobody else has
    dropped: bool = False  # taken off the roster by staff; no import or upload undoes that

    @property
    def is_stranger(self) -> bool:
        """Known only because work came under this id."""
        return not (self.on_roster or self.dropped)


class Alias(Struct, frozen=True):
    """What a platform calls a student. Moodle's participant ids hold for one `assignment`."""

    platform: str
    value: str
    assignment: str = ""

    def __str__(self) -> str:
        return f"{self.platform}:{self.value}"


class ItemOutline(Struct, frozen=True):
    id: str
    title: Text
    points: float
    criteria: list[Criterion] = []
    file: str = ""  # the write-up, if this is a review item
    starters: list[bytes] = []  # that file as it was handed out; only version 1 stored these
    given: list[str] = []  # see `intake.handed_out`


class Outline(Struct, frozen=True):
    """The rubric as it was last used for grading, so that grades can be read with no course."""

    id: str
    version: str
    title: Text
    items: list[ItemOutline]
    optional: bool = False
    has_variants: bool = False
    course: str = ""  # its title; blank if an earlier `grade` stored this
    is_own_course: bool = False  # not the bundled one, though a copy may keep its title

    @property
    def points(self) -> float:
        return total(item.points for item in self.items)

    @property
    def shape(self) -> set[tuple[str, float, bool]]:
        """A result of another version can be read by this rubric if this is the same."""
        return {(item.id, item.points, bool(item.criteria)) for item in self.items if item.points}


class Settings(Struct, frozen=True):
    """One assignment's rules for the whole class."""

    due: datetime | None = None
    zone: str = "UTC"  # in which times are shown
    late_percent: float = 0  # of the maximum, for each day begun
    late_cap: float = 100  # the most that lateness costs, in percent
    counts: Literal["latest", "best"] = "latest"
    optional: bool | None = None  # None: as the rubric says
    dropped: tuple[str, ...] = ()
    own_numbers: bool = False  # each student's variant follows from their id
    attempt_limit: int | None = 10  # on the server; None: no limit
    released: bool = False
    requests_until: datetime | None = None  # when regrade requests close; None: none is taken
    opens: datetime | None = None  # until then, students do not see the assignment
    weight: float | None = None  # its points in the total; None: the rubric's
    category: str = ""
    extra_credit: float = 0  # if so, the percentage points that full marks add to the total
    late_day_limit: int | None = None  # the most of a student's late days that it takes

    def is_optional(self, outline: Outline) -> bool:
        chosen = outline.optional if self.optional is None else self.optional
        return chosen or bool(self.extra_credit)

    def has_opened(self, at: datetime) -> bool:
        return self.opens is None or self.opens <= at


class Category(Struct, frozen=True):
    name: str
    weight: float = 0  # in percent of the total; 0: its work is added to the rest by its points
    drop_lowest: int = 0


class TermRules(Struct, frozen=True):
    """The rules that span assignments."""

    categories: tuple[Category, ...] = ()
    drop_lowest: int = 0  # of the work in no category
    late_days: int = 0  # each student's bank

    @property
    def weight_left(self) -> float:
        return total([100, *(-each.weight for each in self.categories)])

    def category(self, name: str) -> Category:
        for each in self.categories:
            if each.name == name:
                return each
        names = listed([each.name for each in self.categories] or [_("none")])
        raise UserError(
            _("The term has no category `{name}`. It has: {names}.", name=name, names=names)
        )


class Allowance(Struct, frozen=True):
    """One student's exceptions to an assignment's rules."""

    due: datetime | None = None
    extra_attempts: int = 0
    excused: bool = False
    any_numbers: bool = False  # their work need not be on their own numbers


class Attempt(Struct, frozen=True):
    id: int
    student: str
    assignment: str
    hash: str
    recorded_at: datetime
    submitted_at: datetime | None = None  # None where the platform's download does not say
    marked_late: bool = False  # by the platform
    source: str = ""
    language: str = "en"
    original_names: tuple[str, ...] = ()  # Canvas's file names, or Moodle's folder name
    problem: Text | None = None  # why the upload could not be read
    copy_of: int | None = None  # a team's attempt, kept when somebody left it
    brought_by: str = ""  # the member of a team who handed it in on their own
    author: str = ""  # the member who handed it in, if it is a team's


def in_order(attempts: Iterable[Attempt]) -> list[Attempt]:
    """One student's, oldest first: by time if all have one, and otherwise as they arrived."""
    arrived = sorted(attempts, key=lambda attempt: attempt.id)
    if not all(attempt.submitted_at for attempt in arrived):
        return arrived
    return sorted(arrived, key=lambda attempt: attempt.submitted_at or attempt.recorded_at)


class ItemScore(Struct, frozen=True, array_like=True):
    """The little of an item's result that grades and class statistics need."""

    id: str
    status: Status
    score: float
    max_score: float
    hidden: float = 0
    mistakes: tuple[str, ...] = ()
    work: str = ""  # a hash of what a marker would judge: the write-up, or else all files
    comment: str = ""
    decided_by: Literal["checks", "review", "override"] = "checks"
    lacks_code: bool = False  # it lost points, and the student's code could not be read
    variants: tuple[str, ...] = ()  # all that the attempt names


class Deduction(Struct, frozen=True):
    """A comment that markers share, and the points that it takes off a criterion, if any."""

    id: int
    text: str
    criterion: str = ""
    points: float = 0
    key: str = ""  # on the review page

    @property
    def line(self) -> str:
        """As the student reads it."""
        return f"{self.text} (\N{MINUS SIGN}{self.points:g})" if self.points else self.text


class Review(Struct, frozen=True, tag="review"):
    """Points by criterion, less deductions. The item is pending until every criterion has some."""

    item: str
    work: str
    scores: dict[str, float]
    out_of: dict[str, float]  # each criterion's points when it was scored
    comment: str = ""
    who: str = ""
    revision: int = 0
    deductions: tuple[Deduction, ...] = ()
    origin: str = ""  # the browser tab or sheet that saved it, which may go on to correct it
    draft: bool = False
    before_draft: Review | None = None  # what was last published

    @property
    def published(self) -> Review | None:
        """What its student may see."""
        return self.before_draft if self.draft else self

    @property
    def earned(self) -> dict[str, float]:
        return {
            name: total([max(0, score - taken_off(self.deductions, name))])
            for name, score in self.scores.items()
        }

    @property
    def words(self) -> str:
        """The deductions, then the comment."""
        return "\n".join(filter(None, [*(each.line for each in self.deductions), self.comment]))


def taken_off(deductions: Iterable[Deduction], criterion_id: str) -> float:
    return sum(each.points for each in deductions if each.criterion == criterion_id)


class Override(Struct, frozen=True, tag="override"):
    """A person's score for an item or the `WHOLE` grade. It stands until staff remove it."""

    item: str
    work: str  # what counted when staff gave or last kept it
    score: float | None
    out_of: float = 0  # the maximum when it was given
    comment: str = ""
    who: str = ""
    revision: int = 0
    lapsed: bool = False  # version 1 had ended it, because other work had come


class AuditEntry(Struct, frozen=True):
    id: int
    at: datetime
    who: str
    action: str
    assignment: str
    student: str
    what: str
    why: str
