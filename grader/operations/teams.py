"""Teams that staff make, one at a time or from a sheet. An LMS's are in `platform_sheets`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from grader import lms
from grader.errors import Location, UserError
from grader.gradebook import Gradebook, Student
from grader.gradebook.sheets import read_sheet, require_intact, without_zeros
from grader.intake.values import fold
from grader.lms.columns import reader
from grader.lms.identity import folded
from grader.operations.context import Context, Permission
from grader.operations.roster_file import EMAILS, IDS, RosterFile, at_line
from grader.operations.roster_import import import_roster
from grader.operations.rules import keeping_closed
from grader.text import _

_TEAMS = (
    *("team", "team name", "group", "group name", "group code", "groups"),
    *("小组", "小组名称", "组名", "组别", "组号", "队伍", "队名", "团队"),
)
_WHO = (*IDS, "user name", *EMAILS)
_LONGEST_NAME = 60


def set_teams(
    context: Context,
    assignment_id: str,
    teams: Mapping[str, str],
    *,
    by_mistake: bool = False,
    reopen: bool = False,
    why: str = "",
) -> None:
    """Give each of these students the team of that name, or none if it is blank.

    Whoever leaves a team keeps its work, unless they were in it only `by_mistake`.
    """
    book = context.book
    with context.change(Permission.MANAGE) as stale:
        released = book.rules.settings(assignment_id).released
        watched = [grade.student.id for grade in book.grades(assignment_id)] if released else []
        with keeping_closed(book, assignment_id, () if reopen else watched):
            for student_id, name in teams.items():
                if not book.roster.get(student_id).on_roster and name:
                    raise UserError(_("`{id}` is not on the roster.", id=student_id))
                old = book.teams.owner(assignment_id, student_id)
                stale.add(assignment_id, student_id, *book.teams.members(old))
                team = book.teams.make(assignment_id, _clean(name)) if name.strip() else None
                book.teams.place(
                    assignment_id, student_id, team, keeps=not by_mistake, who=context.who, why=why
                )
            for student_id in teams:  # last, so that no work passes through a team on its way
                book.teams.gather(assignment_id, student_id)


def import_teams(
    context: Context, file: RosterFile, *, reopen: bool = False, why: str = ""
) -> None:
    """A sheet with a student and a team in each row, or an LMS's. It leaves the unlisted alone."""
    context.require(Permission.MANAGE)
    context.book.rules.outline(file.assignment_id)
    wanted = set(map(fold, _TEAMS))
    table = read_sheet(
        file.data,
        file.name,
        lambda cells: (
            not wanted.isdisjoint(map(fold, cells))
            or lms.is_roster_header(cells, file.assignment_id)
        ),
        _("A sheet of teams needs a header row such as `id,team`."),
    )
    found = lms.read_people(table, file.assignment_id)
    if found and any(person.team for person in found[1]):
        import_roster(context, file, why=why)
        return
    if table.find(*_TEAMS) is None or table.find(*_WHO) is None:
        raise UserError(
            _("A sheet of teams needs a header row such as `id,team`."), Location(file.name)
        )
    who, team = [reader(table, header) for header in _WHO], reader(table, *_TEAMS)
    lists_all = table.find(*_TEAMS) == table.find("groups")  # Moodle's participants, with teachers
    finder, teams = StudentFinder(context.book), dict[str, str]()
    for row in table.rows:
        with at_line(file, row.line):
            typed = next(filter(None, (each(row) for each in who)), "")
            if lists_all and not team(row):
                continue
            if lists_all and ", " in team(row):
                raise UserError(_("`{id}` is listed in two teams.", id=typed))
            # Blackboard's code for a group is its name, with this for each space.
            student, name = finder.find(typed), _clean(team(row).replace("_gc_", " "))
            if student.on_roster and folded(teams.setdefault(student.id, name)) != folded(name):
                raise UserError(_("`{id}` is listed in two teams.", id=student.id))
    if not teams:
        raise UserError(_("This sheet lists no student of the class."), Location(file.name))
    if _was_merged(context.book, file.assignment_id, teams):
        message = _(
            "Each team here has one member, and other rows have no team, as merged cells leave "
            "them. Name the team in every row, or delete those rows."
        )
        raise UserError(message, Location(file.name))
    set_teams(context, file.assignment_id, teams, reopen=reopen, why=why or file.name)


def _was_merged(book: Gradebook, assignment_id: str, teams: Mapping[str, str]) -> bool:
    """Whether the sheet would make only teams of one, between blanks that take nobody out."""
    present = book.teams.all(assignment_id)
    names = [folded(name) for name in teams.values() if name]
    blanks = {id for id, name in teams.items() if not name}
    are_new = len(set(names) - {folded(team.name) for team in present}) == len(names)
    return bool(names and blanks) and are_new and not any(blanks & {*e.members} for e in present)


class StudentFinder:
    """By an id or an address, as people type them and spreadsheets save them."""

    def __init__(self, book: Gradebook) -> None:
        self._students = {each.id: each for each in book.roster.people() if not each.is_stranger}
        self._alike: dict[str, list[Student]] = {}
        for each in self._students.values():
            for name in {without_zeros(folded(each.id)), folded(each.email)} - {""}:
                self._alike.setdefault(name, []).append(each)

    def find(self, typed: str) -> Student:
        if typed in self._students:
            return self._students[typed]
        require_intact(typed)
        if len(alike := self._alike.get(without_zeros(folded(typed)), [])) != 1:
            raise UserError(_("`{id}` is not on the roster.", id=typed))
        return alike[0]

    def ids(self, typed: Iterable[str]) -> list[str]:
        return [self.find(each).id for each in typed]


def _clean(name: str) -> str:
    name = " ".join(name.split())
    if not name.isprintable() or len(name) > _LONGEST_NAME:
        raise UserError(_("A name is one line of 1 to {most} characters.", most=_LONGEST_NAME))
    return name
