"""Reading a roster: a plain CSV, or the one that Canvas, Moodle or a Classroom gives out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import Location, UserError
from grader.gradebook.book import Gradebook
from grader.gradebook.feedback import changing_roster
from grader.gradebook.records import Alias, Student
from grader.gradebook.roster import Roster
from grader.gradebook.sheets import (
    is_canvas_header,
    is_moodle_header,
    participant_id,
    read_sheet,
    require_intact,
    without_zeros,
)
from grader.intake.tables import Row, Table
from grader.intake.values import fold, plain_keyboard
from grader.text import Text, _, listed

# Each in order of preference.
_IDS = (
    *("student id", "studentid", "student number", "学号", "学号/工号", "id number", "sis user id"),
    *("id", "identifier", "username"),
)
_NAMES = ("name", "full name", "student name", "姓名", "学生姓名", "全名", "student")
_GIVEN_NAMES = ("first name", "firstname", "given name")
_FAMILY_NAMES = ("last name", "lastname", "surname", "family name")
_EMAILS = ("email", "e-mail", "email address", "邮箱", "电子邮件", "电子邮件地址")
_SECTIONS = ("section", "class", "班级")
_TOTALS = ("total", "合计", "总计")
_ALIASES = {
    "canvas": ("canvas", "canvas id"),
    "github": ("github", "github username"),
    "chaoxing": ("chaoxing", "学习通"),
    "folder": ("folder",),
    "moodle": ("moodle", "moodle id"),
}
PLATFORMS = tuple(_ALIASES)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


class Imported(Struct, frozen=True):
    added: int
    known: int
    notes: list[Text]


class _Entry(Struct, frozen=True):
    student: Student
    aliases: list[Alias]
    is_from_platform: bool


def import_roster(
    book: Gradebook, data: bytes, name: str, *, who: str, why: str = "", assignment_id: str = ""
) -> Imported:
    """Add and update students, all or none. `assignment_id` is the one of a Moodle worksheet."""
    table = read_sheet(
        data,
        name,
        lambda cells: _is_header(cells) or (bool(assignment_id) and is_moodle_header(cells)),
        _("A roster needs a header row with an `id` column, such as `id,name,email`."),
    )
    with changing_roster(book):
        before = book.roster.students()
        enrolled = {student.id for student in before if student.on_roster}
        entries = _entries(table, name, assignment_id, book.roster)
        absent = [s for s in before if s.on_roster and s.id not in entries]
        absent_by_name = {_words(student.name): student.id for student in absent if student.name}
        for line, entry in entries.values():
            with _at(name, line):
                if entry.is_from_platform and entry.student.id not in enrolled:
                    _require_no_namesake(entry, absent_by_name)
                book.roster.enrol(entry.student, entry.aliases, who=who, why=why or name)
        for _line, entry in entries.values():
            _join_by_other_names(book, entry, who, why or name)
    notes = _short_ids(list(entries))
    if absent:
        ids = listed(student.id for student in absent)
        notes.append(_("On the roster but not in this file, and kept: {ids}.", ids=ids))
    known = len(enrolled & set(entries))
    return Imported(len(entries) - known, known, notes)


def alias_on(platform: str, value: str, assignment_id: str) -> Alias:
    value = plain_keyboard(value).strip()
    require_intact(value)
    value = (participant_id(value) or value) if platform == "moodle" else value
    if platform in ("canvas", "moodle") and not re.fullmatch("[0-9]+", value):
        message = _(
            "`{text}` is no {platform} id: those are numbers.",
            text=value,
            platform=platform.title(),
        )
        raise UserError(message)
    if platform != "moodle":
        return Alias(platform, value)
    if not assignment_id:
        message = _(
            "Moodle's participant ids hold for one assignment. Name it with `--assignment`."
        )
        raise UserError(message)
    return Alias(platform, value, assignment_id)


def _is_header(cells: list[str]) -> bool:
    return bool({fold(cell) for cell in cells} & {fold(name) for name in _IDS})


def _is_translated_worksheet(table: Table) -> bool:
    """Each row begins with one word for `Participant` and a number, unlike an id such as `s001`."""
    firsts = [row.cells[0] for row in table.rows]
    words = {cell.rstrip("0123456789") for cell in firsts}
    return (
        is_moodle_header(table.header)
        and table.find(*_ALIASES["moodle"]) is None
        and all(map(participant_id, firsts))
        and len(words) == 1
        and not re.fullmatch("[A-Za-z]{0,5}[-_]?", words.pop())
    )


@contextmanager
def _at(name: str, line: int) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(error.message, Location(name, line)) from None


def _entries(
    table: Table, name: str, assignment_id: str, roster: Roster
) -> dict[str, tuple[int, _Entry]]:
    columns = _Columns(table, assignment_id, roster)
    known = roster.students()
    by_email = {s.email.casefold(): s.id for s in known if s.email and s.on_roster}
    known_ids = {student.id for student in known if student.on_roster}
    spellings = {_spelling(student.id): student.id for student in known if student.on_roster}
    entries: dict[str, tuple[int, _Entry]] = {}
    for row in table.rows:
        with _at(name, row.line):
            entry = columns.read(row, assignment_id, by_email)
            if entry is None:
                continue
            id = entry.student.id
            other = spellings.setdefault(_spelling(id), id)
            if other != id and id not in known_ids:
                raise UserError(
                    _(
                        "`{id}` and `{other}` differ only in letter case or leading zeros. A "
                        "spreadsheet drops zeros unless the column's format is Text.",
                        id=id,
                        other=other,
                    )
                )
            line, first = entries.setdefault(id, (row.line, entry))
            # A student in two sections is listed twice.
            if replace(first.student, section="") != replace(entry.student, section="") or (
                first.aliases != entry.aliases
            ):
                message = _("`{id}` is also on line {line}, with other details.", id=id, line=line)
                raise UserError(message)
    if not entries:
        raise UserError(_("This roster lists no students."), Location(name))
    return entries


class _Columns:
    def __init__(self, table: Table, assignment_id: str, roster: Roster) -> None:
        self.table, self.roster = table, roster
        self.is_canvas = is_canvas_header(table.header)
        self.is_moodle = table.find("last modified (grade)") is not None or (
            bool(assignment_id) and _is_translated_worksheet(table)
        )
        self.is_classroom50 = table.find("github_id") is not None and table.find("username") == 0
        self._positions: dict[tuple[str, ...], int | None] = {}

    def cell(self, row: Row, *names: str) -> str:
        if names not in self._positions:
            self._positions[names] = self.table.find(*names)
        position = self._positions[names]
        return "" if position is None else " ".join(row.cells[position].split())

    def _owner(self, platform: str, value: str, assignment_id: str) -> str | None:
        owner = self.roster.owner(Alias(platform, value, assignment_id))
        return owner if owner and self.roster.get(owner).on_roster else None

    def read(self, row: Row, assignment_id: str, by_email: dict[str, str]) -> _Entry | None:
        """None for a row that describes no student."""
        id, email = self.cell(row, *_IDS), self.cell(row, *_EMAILS)
        parts = self.cell(row, *_GIVEN_NAMES), self.cell(row, *_FAMILY_NAMES)
        name = self.cell(row, *_NAMES) or " ".join(filter(None, parts))
        aliases = {platform: self.cell(row, *names) for platform, names in _ALIASES.items()}
        if self.is_canvas:
            aliases["canvas"] = self.cell(row, "id")
            if not aliases["canvas"] or name in ("Student, Test", "Test Student"):
                return None
            login = self.cell(row, "sis login id")
            email = login if "@" in login else ""
            known = self._owner("canvas", aliases["canvas"], "") or by_email.get(email.casefold())
            id = self.cell(row, "sis user id") or known or login or aliases["canvas"]
        elif self.is_moodle:
            aliases["moodle"] = participant_id(self.cell(row, "identifier") or row.cells[0])
            # Students write their own name, and the text further right.
            email = email or next((cell for cell in row.cells[2:5] if _ADDRESS.fullmatch(cell)), "")
            number = self.cell(row, "id number", "学号", "username")
            known = self._owner("moodle", aliases["moodle"], assignment_id)
            id = by_email.get(email.casefold()) or number or known or email
        elif self.is_classroom50:
            if self.cell(row, "role").lower() not in ("", "student"):
                return None
            aliases["github"] = self.cell(row, "username")
        id = plain_keyboard(id).strip()
        if not name and id.casefold() in _TOTALS:
            return None
        if not id:
            raise UserError(_("This row has no student id."))
        require_intact(id)
        return _Entry(
            Student(id, name, email, self.cell(row, *_SECTIONS)),
            [alias_on(*pair, assignment_id) for pair in aliases.items() if pair[1]],
            self.is_canvas or self.is_moodle,
        )


def _require_no_namesake(entry: _Entry, absent_by_name: dict[frozenset[str], str]) -> None:
    """One person on the roster twice would get a grade under one id, and 0 under the other."""
    if other := absent_by_name.get(_words(entry.student.name)):
        message = _(
            "`{id}` has the name of `{other}`, and nothing else shows that they are one person. "
            "If they are, import a roster that gives `{other}` an `email`, or a `{platform}` "
            "column. If they are not, `--remove` `{other}`.",
            id=entry.student.id,
            other=other,
            platform=entry.aliases[0].platform,
        )
        raise UserError(message)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.casefold()))


def _join_by_other_names(book: Gradebook, entry: _Entry, who: str, why: str) -> None:
    """Work in a folder that is named for the student's address or user name."""
    names = [alias.value for alias in entry.aliases if alias.platform not in ("canvas", "moodle")]
    for name in filter(None, [entry.student.email, *names]):
        stranger = book.roster.find(name)
        if stranger and not stranger.on_roster:
            book.roster.join(stranger.id, entry.student.id, who=who, why=why)


def _spelling(student_id: str) -> str:
    return without_zeros(student_id).casefold()


def _short_ids(ids: list[str]) -> list[Text]:
    """The trace that a spreadsheet leaves in a first roster, which has none to be compared with."""
    numbers = [id for id in ids if re.fullmatch(r"[0-9]+", id)]
    longest = max(map(len, numbers), default=0)
    short = [id for id in numbers if len(id) < longest]
    if longest < 5 or not short:
        return []
    note = _(
        "These ids are shorter than the others, and may have lost leading zeros: {ids}.",
        ids=listed(short[:10]),
    )
    return [note]
