"""Reading a roster: a plain CSV, or a platform's sheet. It changes nothing."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from grader import lms
from grader.errors import Location, MachineError, UserError
from grader.gradebook import Alias, Gradebook, Student
from grader.gradebook.sheets import read_sheet
from grader.gradebook.staff import same_sections
from grader.intake.tables import Table
from grader.intake.values import fold
from grader.lms.columns import reader
from grader.lms.identity import Directory
from grader.text import _

ENCODINGS = {
    "utf-8": "Unicode",
    "gb18030": "简体中文",
    "big5": "繁體中文",
    "cp932": "日本語",
    "cp949": "한국어",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Кириллица",
}
"""Those that Excel writes, for a person to choose from when names come out garbled."""

# Each in order of preference.
IDS = (
    *("student id", "studentid", "student number", "学号", "學號", "学号/工号", "sid"),
    *("id number", "sis user id", "id", "identifier", "username"),
)
_NAMES = ("name", "full name", "student name", "姓名", "学生姓名", "全名", "student")
_GIVEN_NAMES = ("first name", "firstname", "given name")
_FAMILY_NAMES = ("last name", "lastname", "surname", "family name")
EMAILS = (
    *("email", "e-mail", "email address", "e-mail address"),
    *("邮箱", "电子邮箱", "邮箱地址", "电子邮件", "电子邮件地址", "電子郵件"),
)
_SECTIONS = ("section", "class", "班级", "班級")
_TOTALS = ("total", "合计", "总计")
_STAFF_ROLES = ("instructor", "teacher", "ta", "reader", "教师", "助教")


class AssignmentNeededError(UserError):
    """The sheet's ids or teams hold for one assignment, and none was named."""


@dataclass(frozen=True)
class RosterFile:
    name: str
    data: bytes
    assignment_id: str = ""  # the one that a platform's sheet is for
    encoding: str = ""  # blank: told from the bytes

    def may_be_gbk(self, name: str) -> bool:
        """Whether a name that was read as UTF-8 is as good a Chinese one: `лС` is 谢小 in GBK."""
        if self.encoding or not re.fullmatch("[\x80-\u07ff]{2,4}", name):
            return False
        return name.encode() in self.data and "\ufffd" not in self.data.decode("gb2312", "replace")


@dataclass(frozen=True)
class RosterRow:
    line: int
    student: Student
    aliases: list[Alias]
    person: lms.StudentRow | None = None  # in a platform's sheet


def read_roster(book: Gradebook, file: RosterFile) -> list[RosterRow]:
    try:
        return _read(book, file, file.assignment_id)
    except UserError as error:
        try:
            rows = [] if file.assignment_id else _read(book, file, "any")
        except UserError:
            rows = []
        if not rows:
            raise
        message = _("This sheet is for one assignment. Name it with `--assignment`.")
        raise AssignmentNeededError(message, Location(file.name)) from error


def without_garble(student: Student, old: Student) -> Student:
    """With blanks, which change nothing, where the file would spoil what the roster has."""
    if old.name and is_garbled(student.name, old.name):
        student = replace(student, name="")
    is_reworded = ";" in old.section and same_sections(student.section, old.section)
    if is_reworded or (old.section and is_garbled(student.section, old.section)):
        student = replace(student, section="")
    return student


def is_garbled(name: str, old: str) -> bool:
    """Excel saves `?` for what its encoding lacks, and some Chinese names are also valid UTF-8."""
    if name != old and name.encode() == old.encode("gb18030"):
        return True
    if "?" in name or "\ufffd" in name or any(unicodedata.category(c) == "Co" for c in name):
        return True
    for word in name.split():
        letters = (c for c in word if "\x7f" < c < "\u0800" and unicodedata.category(c)[0] in "LMC")
        alphabets = {unicodedata.name(letter, "NONE").split()[0] for letter in letters}
        if len(alphabets - {"COMBINING", "MODIFIER"}) > 1:
            return True
    return False


@contextmanager
def at_line(file: RosterFile, line: int) -> Iterator[None]:
    try:
        yield
    except MachineError:
        raise
    except UserError as error:
        raise UserError(error.message, Location(file.name, line)) from None


def _read(book: Gradebook, file: RosterFile, assignment_id: str) -> list[RosterRow]:
    id_headers = set(map(fold, IDS))
    table = read_sheet(
        _as_chosen(file),
        file.name,
        lambda cells: (
            not id_headers.isdisjoint(map(fold, cells))
            or lms.is_roster_header(cells, assignment_id)
        ),
        _("A roster needs a header row with an `id` column, such as `id,name,email`."),
    )
    if found := lms.read_people(table, assignment_id):
        directory = Directory(book)
        rows = [
            RosterRow(
                each.row.line,
                Student(directory.roster_id(each), each.name, each.email, each.section),
                [each.alias],
                each,
            )
            for each in found[1]
        ]
    else:
        rows = list(_plain_rows(table, file, assignment_id))
    if not rows:
        raise UserError(_("This roster lists no students."), Location(file.name))
    for row in rows:
        if not row.student.id:
            raise UserError(_("This row has no student id."), Location(file.name, row.line))
    return rows


def _as_chosen(file: RosterFile) -> bytes:
    if not file.encoding:
        return file.data
    try:
        return file.data.decode(file.encoding).removeprefix("\ufeff").encode("utf-8-sig")
    except (LookupError, ValueError):
        message = _("This is not text in the encoding `{encoding}`.", encoding=file.encoding)
        raise UserError(message, Location(file.name)) from None


def _plain_rows(table: Table, file: RosterFile, assignment_id: str) -> Iterator[RosterRow]:
    id, name, given, family, email, section, role = (
        reader(table, *headers)
        for headers in (IDS, _NAMES, _GIVEN_NAMES, _FAMILY_NAMES, EMAILS, _SECTIONS, ["role"])
    )
    ids_on = {each: reader(table, *each.roster_columns) for each in lms.PLATFORMS.values()}
    for row in table.rows:
        full_name = name(row) or f"{given(row)} {family(row)}".strip()
        is_total = not full_name and id(row).casefold() in _TOTALS
        if is_total or role(row).casefold() in _STAFF_ROLES:
            continue
        with at_line(file, row.line):
            aliases = [
                platform.read_alias(cell(row), assignment_id)
                for platform, cell in ids_on.items()
                if cell(row)
            ]
        yield RosterRow(row.line, Student(id(row), full_name, email(row), section(row)), aliases)
