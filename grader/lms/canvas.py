"""Canvas: its download of submissions, its gradebook and group sheets, and reports sent back."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import takewhile

from grader.errors import Location, UserError
from grader.gradebook import Alias, Outline, Student
from grader.gradebook.sheets import read_sheet
from grader.intake.names import canonical
from grader.intake.tables import Table
from grader.intake.tree import Node
from grader.intake.values import fold, read_number
from grader.lms.columns import assignment_column, decimal_mark, reader
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import GradeSheet, Platform, StudentRow
from grader.text import _

# Canvas keeps combining marks in a name, which `\w` leaves out.
_FILE = re.compile(
    r"(?:(?P<early>late_)?anon_(?P<anonymous>[a-z0-9]+)"
    r"|(?P<name>(?:\w|[^\x00-\x7f])*?)_(?P<late>late_)?(?P<id>[0-9]+))"
    r"_(?:(?P<upload>[0-9]+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.IGNORECASE,
)
_COPY = re.compile(r"-[0-9]{1,2}(?=\.\w+$)")
_ASSIGNMENT = re.compile(r"(?P<title>.*?) ?\((?P<id>[0-9]+)\)", re.DOTALL)
# Canvas reads the first two numbers of a name as the user and one of their submitted files.
_RETURNED = re.compile(r"[^/\\]*?_[0-9]+_[0-9]+_")


class Canvas(Platform):
    name = "canvas"
    title = "Canvas"
    download = _("a Canvas download")
    roster_columns = ("canvas", "canvas id")
    has_own_ids = has_accounts = has_grade_sheet = takes_reports = holds_only_last_upload = True
    reports_note = _(
        "Canvas may name each report after the student's own file. It opens as `.html`."
    )

    def recognises(self, listing: DownloadListing) -> bool:
        return listing.is_most(sum(not node.is_folder for node, _name in listing.matching(_FILE)))

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        by_student = defaultdict(list)
        for node, match in listing.matching(_FILE):
            alias = Alias(self.name, match["id"])
            if match["anonymous"]:
                alias = Alias(self.name, f"anon-{match['anonymous']}", listing.assignment_id)
            by_student[alias, match["name"] or ""].append((node, match))
        taken = {node.name for files in by_student.values() for node, _match in files}
        listing.leave_out_all_but(taken, _("Its name is not one that Canvas gives."))
        return [_delivery(*student, files, listing) for student, files in by_student.items()]

    def team_key(self, team: str) -> str:
        composed = unicodedata.normalize("NFC", team.casefold())
        return "".join(c for c in composed if unicodedata.category(c)[0] in "LMN" or c == "_")

    def team_of(
        self, original_names: Sequence[str], teams: Collection[str], owner: str
    ) -> str | None:
        key = self.team_key(_author(original_names))
        return key if key in teams else None

    def may_be_teamwork(self, original_names: Sequence[str], author: Student) -> bool:
        """A group's files have the group's name, and the id of one member."""
        given, known = (
            sorted(self.team_key(name)) for name in (_author(original_names), author.name)
        )
        return bool(given and known) and given != known

    def is_header(self, cells: list[str], assignment_id: str) -> bool:
        groups = {fold("canvas_user_id"), fold("group_name")} <= set(map(fold, cells))
        return groups or _is_gradebook(cells)

    def people(self, table: Table, assignment_id: str) -> list[StudentRow]:
        canvas_id = reader(table, "canvas_user_id", "id")
        name, given = reader(table, "student", "name", otherwise=0), reader(table, "firstname")
        number = reader(table, "sis user id", "user_id")
        login = reader(table, "sis login id", "login_id")
        section, group = reader(table, "section", "sections"), reader(table, "group_name")
        has_groups = not _is_gradebook(table.header)
        if has_groups and not assignment_id:
            raise UserError(_("Groups hold for one assignment. Name it with `--assignment`."))
        return [
            StudentRow(
                row=row,
                alias=Alias(self.name, canvas_id(row)),
                label=f"{name(row)} ({canvas_id(row)})",
                name=", ".join(filter(None, [name(row), given(row)])),
                number=number(row),
                login=login(row),
                email=login(row) if "@" in login(row) else "",
                section=section(row),
                team=group(row) if has_groups else None,
            )
            for row in table.rows
            if canvas_id(row) and name(row) not in ("Student, Test", "Test Student")
        ]

    def grade_sheet(self, data: bytes, name: str, outline: Outline, column: str) -> GradeSheet:
        other = _("This is not a Canvas gradebook sheet. In Canvas, choose Grades, then Export.")
        table = read_sheet(data, name, _is_gradebook, other)
        at, _header = assignment_column(table, name, _ASSIGNMENT, outline, column)
        people = self.people(table, outline.id)
        unassigned = _("not assigned to them in Canvas")
        return GradeSheet(
            table=table,
            people=people,
            column=at,
            maximum=_points_possible(table, name, at) or outline.points,
            decimal_mark=decimal_mark([row.cells[at] for row in table.rows], table.delimiter),
            closed={each.alias: unassigned for each in people if each.row.cells[at] == "N/A"},
            excused="EX",
            delimiter=";" if table.delimiter == ";" else ",",
        )

    def report_prefix(
        self, original_names: Sequence[str], aliases: Sequence[Alias], *, is_teams: bool
    ) -> str | None:
        found = (_RETURNED.match(name.rpartition("/")[2]) for name in original_names)
        return next((match[0] for match in found if match), None)


def _author(original_names: Sequence[str]) -> str:
    return next(
        (match["name"] or "" for match in map(_FILE.fullmatch, original_names) if match), ""
    )


def _delivery(
    alias: Alias, name: str, files: list[tuple[Node, re.Match[str]]], listing: DownloadListing
) -> Delivery:
    newest: dict[str, tuple[Node, re.Match[str]]] = {}
    for node, match in sorted(files, key=lambda file: int(file[1]["upload"] or 0)):
        file_name = _before_canvas(match["file"] or match["entry"], listing)
        if file_name in newest:
            reason = _("`{newer}` is a later upload of the same file.", newer=node.name)
            listing.left_out.append((newest[file_name][0].name, reason))
        newest[file_name] = node, match
    names = tuple(node.name for node, _match in newest.values())
    nodes = [node.renamed(file_name) for file_name, (node, _match) in newest.items()]
    late = any(match["late"] or match["early"] for _node, match in newest.values())
    return Delivery(names[0], alias, nodes, name, late, names)


def _before_canvas(name: str, listing: DownloadListing) -> str:
    """Canvas numbers a file that is uploaded again. A picture's number may be the student's."""
    plain = _COPY.sub("", name)
    if canonical(plain) in listing.expected:
        return plain
    # A module with a hyphen in its name cannot be imported, so the student did not choose it.
    return plain if name.endswith(".py") and plain[:-3].isidentifier() else name


def _is_gradebook(cells: list[str]) -> bool:
    names = [fold(cell) for cell in cells]
    return {"id", "section"} <= set(names) and (
        "sis-login-id" in names
        or "sis-user-id" in names
        or names[:3] == ["student", "id", "section"]
    )


def _points_possible(table: Table, name: str, position: int) -> float | None:
    """From a row above the students, whatever language its label is in."""
    id_column = table.column("id")
    for row in takewhile(lambda row: not row.cells[id_column], table.rows):
        cell = row.cells[position]
        if cell and (row.cells[0] or any(map(str.isdigit, cell))):
            points = read_number(cell)
            if points is None or points < 0:
                message = _("The maximum `{text}` is not a plain number.", text=cell)
                raise UserError(message, Location(name, row.line))
            return points
    labelled = [row for row in table.rows if fold(row.cells[0]) == "points-possible"]
    return read_number(labelled[0].cells[position]) if labelled else None  # sorted out of place
