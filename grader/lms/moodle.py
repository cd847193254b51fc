"""Moodle: its download, its grading worksheet in the teacher's language, and feedback files."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from grader.errors import Location, UserError
from grader.gradebook import Alias, Outline
from grader.gradebook.sheets import read_sheet
from grader.intake.tables import Row, Table
from grader.intake.values import fold, plain_keyboard, read_number
from grader.lms.columns import decimal_mark, reader, where_to_name
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import GradeSheet, Platform, StudentRow
from grader.text import _, listed

# The number is a participant's or a group's. The default group has none.
_FOLDER = re.compile(
    r"(?P<folder>(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z]+)(?:_(?P<file>.*))?"
)
_RETURNED = re.compile(r"[^/\\_]*_[0-9]+_assignsubmission_[a-z]+")
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_FEWEST_COLUMNS = 5
_NO = ("no", "nein", "non", "não", "nee", "nie", "нет", "否", "いいえ")
_GROUP = (
    *("group", "小组", "小組", "群組", "グループ", "그룹", "gruppe", "groupe", "grupo", "gruppo"),
    *("groep", "grupp", "grupa", "grup", "skupina", "ryhmä", "csoport", "группа", "група", "ομάδα"),
)
# What a folder is called when marking is anonymous.
_ANONYMOUS = (
    *("participant", "参与者", "參與者", "参加者", "참여자", "teilnehmerin", "participante"),
    *("partecipante", "deelnemer", "uczestnik", "участник"),
)
_DEFAULT_GROUP = "Default group"
_DATES = (
    *("%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"),
    "%Y年%m月%d日 %H:%M",
)


class Moodle(Platform):
    name = "moodle"
    title = "Moodle"
    download = _("a Moodle download")
    roster_columns = ("moodle", "moodle id")
    has_own_ids = has_accounts = ids_per_assignment = has_grade_sheet = takes_reports = True
    reports_note = _("Upload the grades to Moodle before these reports.")

    def read_alias(self, text: str, assignment_id: str) -> Alias:
        number = _participant(plain_keyboard(text).strip()) if text[:1].isalpha() else ""
        alias = super().read_alias(number or text, assignment_id)
        _require_assignment(assignment_id)
        return alias

    def recognises(self, listing: DownloadListing) -> bool:
        return listing.is_most(len(listing.matching(_FOLDER)))

    def gives_name(self, name: str) -> bool:
        return bool(_FOLDER.fullmatch(name)) and not name.startswith("._")  # macOS adds those

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        """Any of them may be late: only the worksheet tells."""
        deliveries: dict[tuple[str, str], Delivery] = {}
        found = listing.matching(_FOLDER)
        for node, match in found:
            alias = Alias(self.name, match["id"] or "0", listing.assignment_id)
            first = Delivery(node.name, alias, [], match["name"], True, (match["folder"],))
            delivery = deliveries.setdefault((alias.value, match["name"]), first)
            delivery.nodes.append(node.renamed(match["file"]) if match["file"] else node)
        taken = {node.name for node, _match in found}
        listing.leave_out_all_but(taken, _("Its name has no Moodle participant id."))
        return list(deliveries.values())

    def team_key(self, team: str) -> str:
        name = re.sub(r"""[&<>"`|':\\/*?]""", "", team.replace("_", " "))
        return " ".join(unicodedata.normalize("NFC", name).casefold().split())

    def team_of(
        self, original_names: Sequence[str], teams: Collection[str], owner: str
    ) -> str | None:
        """Even a group that no worksheet names: a folder under another name is not the owner's."""
        match = _FOLDER.fullmatch(original_names[0]) if original_names else None
        if not match:
            return None
        key = self.team_key(match["name"])
        if not teams:
            return key if match["id"] and self._contradicts(key, owner) else None
        if key not in teams and not match["id"]:
            return self.team_key(_DEFAULT_GROUP)
        # Before version 4.1, each member has a copy, named `<group>-<member>`.
        is_own = (owner and not self._contradicts(key, owner)) or key.startswith(
            tuple(f"{t}-" for t in teams)
        )
        return None if is_own and key not in teams else key

    def _contradicts(self, folder: str, owner: str) -> bool:
        """The order of a name's parts, its accents, and a middle name more or less do not."""
        if not owner or {"?", "\ufffd"} & set(owner) or folder in _ANONYMOUS:
            return False
        theirs, own = _name_parts(folder), _name_parts(self.team_key(owner))
        is_same = sorted("".join(theirs)) == sorted("".join(own))
        shorter, longer = sorted((set(theirs), set(own)), key=len)
        # Before version 4.1, a member's copy of a group's work is named `<group>-<member>`.
        is_copy = folder.endswith(f"-{self.team_key(owner)}")
        return not (is_same or is_copy or (len(shorter) > 1 and shorter <= longer))

    def is_header(self, cells: list[str], assignment_id: str) -> bool:
        english = fold("last modified (grade)") in map(fold, cells)
        return english or (bool(assignment_id) and _could_be_header(cells))

    def is_roster(self, table: Table, assignment_id: str) -> bool:
        """Each row begins with one word for `Participant` and a number, unlike `s001`."""
        firsts = [row.cells[0] for row in table.rows]
        words = {cell.rstrip("0123456789") for cell in firsts}
        return self.is_header(table.header, "") or (
            self.is_header(table.header, assignment_id)
            and table.find(*self.roster_columns) is None
            and all(map(_participant, firsts))
            and len(words) == 1
            and not re.fullmatch("[A-Za-z]{0,5}[-_]?", words.pop())
        )

    def people(self, table: Table, assignment_id: str) -> list[StudentRow]:
        _require_assignment(assignment_id)
        identifier = reader(table, "identifier", otherwise=0)
        name = reader(table, "full name", "姓名", "全名", "name")
        number, login = reader(table, "id number", "学号"), reader(table, "username")
        email = reader(table, "email address", otherwise=_email_column(table))
        status_at, group_at, date_at = _hand_in_columns(table)
        status, date = reader(table, otherwise=status_at), reader(table, otherwise=date_at)

        def person(row: Row) -> StudentRow:
            has_handed_in = _has_number(date(row)) or status(row).startswith("Submitted")
            return StudentRow(
                row=row,
                alias=Alias(self.name, _participant(identifier(row)), assignment_id),
                label=identifier(row),
                name=name(row),
                number=number(row) or login(row),
                email=email(row) if _ADDRESS.fullmatch(email(row)) else "",
                team=None if group_at is None else row.cells[group_at] or _DEFAULT_GROUP,
                handed_in=_read_date(date(row)),
                # In any language, a status has a number only if it says how late, or until when.
                is_late=_has_number(status(row)) if status_at and has_handed_in else None,
            )

        return [person(row) for row in table.rows]

    def grade_sheet(self, data: bytes, name: str, outline: Outline, column: str) -> GradeSheet:
        table = _read_worksheet(data, name)
        at, maximum_at = _grade_columns(table, name, column)
        maximum = _maximum(table, maximum_at)
        if maximum is None:
            message = _(
                "`{column}` should hold one maximum for everyone. Scales cannot be filled in.",
                column=table.header[maximum_at],
            )
            raise UserError(message, Location(name))
        people = self.people(table, outline.id)
        after = maximum_at + 1 if maximum_at + 1 < len(table.header) else None
        changeable = reader(table, "grade can be changed", otherwise=after)
        locked = [person for person in people if changeable(person.row).casefold() in _NO]
        numbers = [row.cells[place] for place in (maximum_at, at) for row in table.rows]
        note = _(
            "When you upload it, tick `Allow updating records that have been modified more "
            "recently in Moodle than in the spreadsheet`. Otherwise Moodle skips rows in silence."
        )
        return GradeSheet(
            table=table,
            people=people,
            column=at,
            maximum=maximum,
            decimal_mark=decimal_mark(numbers, table.delimiter),
            closed={person.alias: _("locked in Moodle") for person in locked},
            typed_column=table.find("feedback comments") or len(table.header) - 1,
            notes=[note],
        )

    def report_prefix(
        self, original_names: Sequence[str], aliases: Sequence[Alias], *, is_teams: bool
    ) -> str | None:
        """Moodle skips a name that begins with `.` or `~`, and knows no group's number."""
        for match in map(_RETURNED.search, [] if is_teams else original_names):
            if match:
                return f"{'Participant' if match[0][0] in '.~_' else ''}{match[0]}/"
        numbers = (alias.value for alias in aliases if alias.platform == self.name)
        return next((f"Participant_{number}_assignsubmission_file/" for number in numbers), None)


def _name_parts(name: str) -> list[str]:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"\w+", "".join(letters))


def _require_assignment(assignment_id: str) -> None:
    if not assignment_id:
        message = _(
            "Moodle's participant ids hold for one assignment. Name it with `--assignment`."
        )
        raise UserError(message)


def _participant(identifier: str) -> str:
    """`17` from `Participant 17`, in any language. Blank for anything else."""
    match = re.fullmatch(r"[^\d@]*[^\d@.,-]([0-9]+)", identifier)
    return match[1] if match else ""


def _could_be_header(cells: list[str]) -> bool:
    names = {fold(cell) for cell in cells if cell}
    return {"identifier", "grade"} <= names or len(names) >= _FEWEST_COLUMNS


def _read_worksheet(data: bytes, name: str) -> Table:
    other = _(
        "This is not a Moodle grading worksheet. On the assignment's page of submissions, "
        "choose Download grading worksheet."
    )
    table = read_sheet(data, name, _could_be_header, other)
    identifier = reader(table, "identifier", otherwise=0)
    strange = [row for row in table.rows if not _participant(identifier(row))]
    if len(strange) == len(table.rows):
        raise UserError(other, Location(name))
    if strange:
        message = _("This row names no participant. Delete it.")
        raise UserError(message, Location(name, strange[0].line))
    return table


def _email_column(table: Table) -> int | None:
    """Students write their own name, in the second column, and the text further right."""
    places = range(2, next(iter(_like_grades(table)), min(5, len(table.header))))
    return next(
        (at for at in places if any(_ADDRESS.fullmatch(row.cells[at]) for row in table.rows)), None
    )


def _hand_in_columns(table: Table) -> tuple[int | None, int | None, int | None]:
    """The status and any group come just before the grade, and the time three after it."""
    status, group = table.find("status", "状态"), table.find(*_GROUP)
    date = table.find("last modified (submission)")
    if table.find("grade") is None and len(found := _like_grades(table)) == 1:
        status = status or (group or found[0]) - 1
        date = found[0] + 3 if found[0] + 4 < len(table.header) else None
    return status, group, date


def _has_number(text: str) -> bool:
    return any(map(str.isdigit, text))


def _read_date(text: str) -> datetime | None:
    text = re.sub("星期. ?", "", text)
    for form in _DATES:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def _grade_columns(table: Table, name: str, wanted: str) -> tuple[int, int]:
    """The grades and their maximum, which Moodle puts side by side."""
    position = table.find(wanted or "grade")
    if position is not None and (maximum := table.find("maximum grade")) is not None:
        return position, maximum
    if position is not None or wanted:
        found = [at for at in range(1, len(table.header) - 1) if at == position]
    else:
        found = _like_grades(table)
    if len(found) != 1:
        message = _(
            "Which column holds the grades? Name one of these {where}: {columns}.",
            where=where_to_name(),
            columns=listed(f"`{cell}`" for cell in table.header),
        )
        raise UserError(message, Location(name))
    return found[0], found[0] + 1


def _like_grades(table: Table) -> list[int]:
    """Columns of numbers or blanks that are followed by one number for all, then by words."""
    return [
        at
        for at in range(1, len(table.header) - 2)
        if _maximum(table, at + 1) is not None
        and all(not row.cells[at] or read_number(row.cells[at]) is not None for row in table.rows)
        and all(row.cells[at + 2][:1].isalpha() for row in table.rows)
    ]


def _maximum(table: Table, at: int) -> float | None:
    values = {read_number(cell) for cell in {row.cells[at] for row in table.rows}}
    maximum = values.pop() if values else None
    return maximum if maximum and maximum > 0 and not values else None
