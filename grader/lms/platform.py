"""What the rest of the program may ask about a learning platform."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from grader.errors import UserError
from grader.gradebook import Alias, Outline, Student
from grader.gradebook.sheets import require_intact
from grader.intake.tables import Row, Table
from grader.intake.values import plain_keyboard
from grader.lms.listing import Delivery, DownloadListing
from grader.text import Text, _


@dataclass(frozen=True, kw_only=True)
class StudentRow:
    """A student's row in a platform's sheet."""

    row: Row
    alias: Alias
    label: str
    name: str = ""
    number: str = ""  # the school's id for them
    login: str = ""
    email: str = ""
    section: str = ""
    team: str | None = None  # None if the sheet is not about teams
    handed_in: datetime | None = None  # by the platform's clock, with no zone
    is_late: bool | None = None  # None if the sheet does not say


@dataclass(frozen=True, kw_only=True)
class GradeSheet:
    """A platform's own sheet, and how a grade is written in it."""

    table: Table
    people: list[StudentRow]
    column: int
    maximum: float
    decimal_mark: str
    closed: dict[Alias, Text]  # who can take no grade here, and why
    excused: str | None = None  # how the platform spells an excusal, if it can
    no_grade: Sequence[str] = ()  # words that it shows in a cell that has none
    typed_column: int | None = None  # read back by the platform, so never changed
    delimiter: str = ","
    quotes_all: bool = False
    notes: Sequence[Text] = ()


class Platform(ABC):
    """Only the download is required. A roster, a grade sheet and reports are optional."""

    name: str  # of the layout, and the source of an attempt
    title: str
    download: Text
    roster_columns: tuple[str, ...]  # headers under which a plain roster gives its ids
    has_own_ids = False  # which are never a student's number
    has_accounts = False  # a student has one id there, so no other id can be theirs
    ids_per_assignment = False
    ignores_case = False  # in its ids
    mixes_assignments = False  # a student's folder may hold other assignments
    holds_only_last_upload = False  # and not the files that came before it
    added_files: tuple[str, ...] = ()  # by the download, to each student's work
    has_grade_sheet = False
    takes_reports = False
    reports_note: Text | None = None

    @property
    def alias_name(self) -> str:
        return self.name

    def alias(self, value: str, assignment_id: str = "") -> Alias:
        value = value.lower() if self.ignores_case else value
        return Alias(self.alias_name, value, assignment_id if self.ids_per_assignment else "")

    def read_alias(self, text: str, assignment_id: str) -> Alias:
        """From an id as staff type it."""
        value = plain_keyboard(text).strip()
        require_intact(value)
        if self.has_own_ids and not re.fullmatch("[0-9]+", value):
            message = _(
                "`{text}` is no {platform} id: those are numbers.", text=value, platform=self.title
            )
            raise UserError(message)
        return self.alias(value, assignment_id)

    # The download

    @abstractmethod
    def recognises(self, listing: DownloadListing) -> bool:
        """Whether it gave these names."""

    @abstractmethod
    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        """Every name becomes part of a delivery, or goes in `listing.left_out`."""

    def gives_name(self, name: str) -> bool:
        """Whether this is a student's, though it looks like a hidden file."""
        return False

    # Teams

    def team_key(self, team: str) -> str:
        """What is left of a team's name in a download."""
        return team.casefold()

    def team_of(
        self, original_names: Sequence[str], teams: Collection[str], owner: str
    ) -> str | None:
        """The key of the team whose work has these names, given the keys of all teams.

        `owner` is the name of the student who has the id in them, if that is known.
        """
        return None

    def may_be_teamwork(self, original_names: Sequence[str], author: Student) -> bool:
        """Whether work filed under `author` may be that of others too."""
        return False

    # The roster and the grade sheet

    def is_header(self, cells: list[str], assignment_id: str) -> bool:
        return False

    def is_roster(self, table: Table, assignment_id: str) -> bool:
        return self.is_header(table.header, assignment_id)

    def people(self, table: Table, assignment_id: str) -> list[StudentRow]:
        return []

    def _user_row(self, row: Row, user: str, names: Sequence[str], **details: Any) -> StudentRow:
        """On a platform that knows people by their user name."""
        name = " ".join(names).strip()
        return StudentRow(
            row=row, alias=self.alias(user), label=user, login=user, name=name, **details
        )

    def grade_sheet(self, data: bytes, name: str, outline: Outline, column: str) -> GradeSheet:
        """`column` is the one to fill, if staff had to name it."""
        raise UserError(_("{platform} has no grade sheet to fill in.", platform=self.title))

    # The way back

    def report_prefix(
        self, original_names: Sequence[str], aliases: Sequence[Alias], *, is_teams: bool
    ) -> str | None:
        """What goes before a report's file name, for the platform to hand it to its student."""
        return None
