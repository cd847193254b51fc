"""Importing a roster, all or none, and saying what that changes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from grader import lms
from grader.errors import Location, UserError
from grader.gradebook import Alias, Gradebook, Student
from grader.gradebook.stale import Stale
from grader.operations.context import Context, Permission, fingerprint
from grader.operations.platform_sheets import (
    match_named_work,
    record_members,
    record_teams,
    share_matched_work,
)
from grader.operations.roster import Spellings, clean_id
from grader.operations.roster_file import (
    RosterFile,
    RosterRow,
    at_line,
    is_garbled,
    read_roster,
    without_garble,
)
from grader.text import Text, _, listed

_FIELDS = {"name": _("Name"), "email": _("Email"), "section": _("Section")}
_MOST_NAMED = 30


class RosterChange(Struct, frozen=True):
    student: str
    what: Text
    old: str
    new: str


class RosterImport(Struct, frozen=True):
    added: list[Student]
    changes: list[RosterChange]
    known: int  # in the file, and on the roster before
    notes: list[Text]
    basis: str  # a hash of the roster that it started from
    suspect: list[Student]  # saved under names that look garbled


class RosterChangedError(UserError):
    """A preview no longer shows what an import would do."""


class _RollBack(Exception):
    pass


def preview_roster(context: Context, file: RosterFile) -> RosterImport:
    """The import itself, rolled back, so that the two cannot differ."""
    with suppress(_RollBack), context.change(Permission.MANAGE) as stale:
        preview = _apply(context, stale, file, "")
        raise _RollBack
    return preview


def import_roster(
    context: Context, file: RosterFile, why: str = "", *, basis: str | None = None
) -> RosterImport:
    """Add and update students; drop and restore none. `basis` is that of a preview."""
    with context.change(Permission.MANAGE) as stale:
        stale.watch_roster()
        done = _apply(context, stale, file, why or file.name)
        # A second click finds the roster changed by the first, and nothing left to do.
        if basis not in (None, done.basis) and (done.added or done.changes):
            message = _("The roster has changed meanwhile, so nothing was saved. Check it again.")
            raise RosterChangedError(message)
        if done.suspect and basis is None and not file.encoding:
            message = _(
                "Nothing was saved, because these names look garbled: {names}. Save the file as "
                "CSV UTF-8, or name its encoding, such as `--encoding gbk`. If they are right, "
                "name the encoding that it has.",
                names=_some([f"{each.name} ({each.id})" for each in done.suspect]),
            )
            raise UserError(message, Location(file.name))
    return done


def _apply(context: Context, stale: Stale, file: RosterFile, why: str) -> RosterImport:
    book, assignment_id = context.book, file.assignment_id
    before = _picture(book, assignment_id)
    known = before.students
    rows = _distinct(read_roster(book, file), file, known)
    absent = [each for each in known.values() if not each.is_stranger and each.id not in rows]
    namesakes = {_words(student.name): student.id for student in absent if student.name}
    names = {id: student.name for id, student in known.items()}
    garbled = [
        id
        for id, row in rows.items()
        if is_garbled(row.student.name, names.get(id, "")) or file.may_be_gbk(row.student.name)
    ]
    people = [row.person for row in rows.values() if row.person]
    platform = lms.BY_ALIAS[people[0].alias.platform] if people else lms.FOLDERS

    record_teams(context, stale, platform, people, assignment_id)
    for id, row in rows.items():
        old = known.get(id)
        with at_line(file, row.line):
            if row.person and (old is None or old.is_stranger):
                _require_no_namesake(row, namesakes)
            student = without_garble(row.student, old) if old else row.student
            book.roster.enrol(student, row.aliases, who=context.who, why=why)
    for row in rows.values():
        _join_by_other_names(book, row, context.who, why)
    match_named_work(context, why)
    record_members(context, stale, platform, people, assignment_id)
    share_matched_work(book, stale)

    after = _picture(book, assignment_id)
    added = [after.students[id] for id in rows if id not in known or known[id].is_stranger]
    dropped = [id for id in rows if after.students[id].dropped]
    return RosterImport(
        added,
        [change for id in rows for change in _changes(book, id, before, after)],
        known=len(rows) - len(added) - len(dropped),
        notes=_notes(list(rows), garbled, dropped, [each.id for each in absent if each.on_roster]),
        basis=fingerprint(before),
        suspect=[after.students[id] for id in garbled if after.students[id].name != names.get(id)],
    )


class _Picture(Struct, frozen=True):
    """The roster at one moment, by student id."""

    students: dict[str, Student]
    aliases: dict[str, list[Alias]]
    teams: dict[str, str]


def _picture(book: Gradebook, assignment_id: str) -> _Picture:
    students = {student.id: student for student in book.roster.people()}
    span = min(students, default=""), max(students, default="")
    aliases = {id: book.roster.aliases(id) for id in students}
    return _Picture(students, aliases, book.teams.between(assignment_id, *span))


def _changes(book: Gradebook, id: str, before: _Picture, after: _Picture) -> Iterator[RosterChange]:
    if (old := before.students.get(id)) and not old.is_stranger:
        for field, title in _FIELDS.items():
            values = getattr(old, field), getattr(after.students[id], field)
            if values[0] != values[1]:
                yield RosterChange(id, title, *values)
        for alias in after.aliases[id]:
            if alias not in before.aliases[id]:
                yield RosterChange(id, _("Aliases"), "", str(alias))
    if before.teams.get(id) != after.teams.get(id):
        yield RosterChange(id, _("Group"), before.teams.get(id, ""), after.teams.get(id, "-"))
    for other in book.roster.earlier_ids(id):
        if other in before.students and other not in after.students:
            yield RosterChange(id, _("Work filed under"), other, id)


def _distinct(
    rows: list[RosterRow], file: RosterFile, known: dict[str, Student]
) -> dict[str, RosterRow]:
    """By id. A student in two sections is listed twice, and keeps the first."""
    spellings = Spellings(known.values())
    firsts: dict[str, RosterRow] = {}
    for row in rows:
        with at_line(file, row.line):
            student = replace(row.student, id=clean_id(row.student.id))
            spellings.claim(student.id)
            first = firsts.setdefault(
                student.id, RosterRow(row.line, student, row.aliases, row.person)
            )
            is_same = first.student == replace(student, section=first.student.section)
            if not is_same or first.aliases != row.aliases:
                message = _(
                    "`{id}` is also on line {line}, with other details.",
                    id=student.id,
                    line=first.line,
                )
                raise UserError(message)
    return firsts


def _require_no_namesake(row: RosterRow, namesakes: dict[frozenset[str], str]) -> None:
    """One person on the roster twice would get a grade under one id, and 0 under the other."""
    if other := namesakes.get(_words(row.student.name)):
        message = _(
            "`{id}` has the name of `{other}`, and nothing else shows that they are one person. "
            "If they are, give `{other}` their email address, or their `{platform}` id. "
            "If they are not, add `{id}` to the roster first.",
            id=row.student.id,
            other=other,
            platform=row.aliases[0].platform,
        )
        raise UserError(message)


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", name.casefold()))


def _join_by_other_names(book: Gradebook, row: RosterRow, who: str, why: str) -> None:
    """Work in a folder that is named for the student's address or user name."""
    names = [each.value for each in row.aliases if not lms.BY_ALIAS[each.platform].has_own_ids]
    for name in filter(None, [row.student.email, *names]):
        other = book.roster.find(name)
        if other and other.is_stranger:
            book.roster.join(other.id, row.student.id, who=who, why=why)


def _some(found: list[str]) -> Text:
    return listed(found[:_MOST_NAMED] + ["…"] * (len(found) > _MOST_NAMED))


def _notes(ids: list[str], garbled: list[str], dropped: list[str], absent: list[str]) -> list[Text]:
    # The trace that a spreadsheet leaves in a first roster, which has none to be compared with.
    numbers = [id for id in ids if re.fullmatch("[0-9]+", id)]
    longest = max(map(len, numbers), default=0)
    short = [id for id in numbers if len(id) < longest] if longest >= 5 else []
    notes = []
    if garbled:
        note = _(
            "The names of {ids} look garbled, and replace none that the roster has. Save the "
            "file as CSV UTF-8, or choose its encoding.",
            ids=_some(garbled),
        )
        notes.append(note)
    if short:
        note = _(
            "These ids are shorter than the others, and may have lost leading zeros: {ids}.",
            ids=_some(short),
        )
        notes.append(note)
    if dropped:
        notes.append(_("Dropped, and still so until you restore them: {ids}.", ids=listed(dropped)))
    if absent:
        notes.append(_("On the roster but not in this file, and kept: {ids}.", ids=listed(absent)))
    return notes
