"""What a platform's sheet teaches the gradebook (teams and times), and filling one in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import IO

from grader.errors import UserError
from grader.exports.filling import fill, write_sheet
from grader.exports.outcome import Outcome
from grader.gradebook import Gradebook, Student
from grader.gradebook.stale import Stale
from grader.gradebook.teams import team_id
from grader.lms import FOLDERS, PLATFORMS, Platform, StudentRow
from grader.lms.identity import Directory
from grader.operations.context import Context, Permission
from grader.text import _


def fill_sheet(
    context: Context,
    platform_name: str,
    assignment_id: str,
    data: bytes,
    name: str,
    out: IO[bytes],
    *,
    column: str = "",
    missing_zero: bool = False,
) -> Outcome:
    """Write a copy of a platform's grade sheet, with the final grades in it."""
    book, platform = context.book, PLATFORMS[platform_name]
    with context.change(Permission.MANAGE) as stale:
        sheet = platform.grade_sheet(data, name, book.rules.outline(assignment_id), column)
        _require_same_assignment(book, platform, sheet.people, assignment_id)
        record_teams(context, stale, platform, sheet.people, assignment_id)
        record_members(context, stale, platform, sheet.people, assignment_id)
        outcome = fill(book, assignment_id, platform, sheet, name, missing_zero)
    write_sheet(sheet, out, bom=data.startswith("\ufeff".encode()))
    return outcome


def record_teams(
    context: Context,
    stale: Stale,
    platform: Platform,
    people: Sequence[StudentRow],
    assignment_id: str,
) -> None:
    """Add a sheet's teams, and give them their work. Call it before enrolling its people.

    Until now, that work was filed under a number that may also be one of theirs.
    """
    book = context.book
    names = _team_names(platform, people)
    if not (names or (people and platform.ids_per_assignment)):
        return
    if names:
        _require_same_assignment(book, platform, people, assignment_id)
    for key in names:
        book.teams.add(assignment_id, key)
    keys = book.teams.keys(assignment_id)
    rows = {book.roster.owner(person.alias): person.name for person in people}
    for author in book.attempts.authors(assignment_id) - {team_id(assignment_id, k) for k in keys}:
        student = book.roster.get(author)
        own_name = rows.get(author) or (student.name if keys and not student.is_stranger else "")
        joined = book.roster.earlier_ids(author)  # staff have said that this work is theirs
        by_team = defaultdict(list)
        for attempt in book.attempts.history(assignment_id, author):
            found = platform.team_of(attempt.original_names, keys, own_name)
            is_teams = found is not None and team_id(assignment_id, found) not in joined
            if (
                attempt.source == platform.name
                and found is not None
                and is_teams
                and not attempt.copy_of
            ):
                by_team[found].append(attempt)
        for key, attempts in by_team.items():
            team = book.teams.add(assignment_id, key)
            stale.remove(assignment_id, student)
            book.teams.take_over(team, names.get(key, key), attempts, who=context.who)
            stale.add(assignment_id, team)


def record_members(
    context: Context,
    stale: Stale,
    platform: Platform,
    people: Sequence[StudentRow],
    assignment_id: str,
) -> None:
    """Who is in which team, and when each handed in. Call it after enrolling a sheet's people."""
    book, directory = context.book, Directory(context.book, assignment_id)
    for person in people:
        if person.team is None and person.is_late is None:
            continue
        team = team_id(assignment_id, platform.team_key(person.team)) if person.team else None
        owners = [team] if team else []
        if isinstance(student := directory.identify(person), Student):
            owners.append(student.id)
            mates = book.teams.members(book.teams.owner(assignment_id, student.id))
            if person.team is not None and book.teams.place(
                assignment_id, student.id, team, who=context.who
            ):
                stale.add(assignment_id, student.id, *mates)
        if owners and person.is_late is not None:
            owner = next((id for id in owners if book.hand_ins.of(assignment_id, id)), None)
            owner = owner or owners[0]
            book.hand_ins.expect(assignment_id, owner, person.handed_in, person.is_late)
            if book.hand_ins.settle(assignment_id, owner, platform.name):
                what = f"{platform.title}: {person.handed_in or person.is_late}"
                book.audit.add(
                    "time", what, assignment=assignment_id, student=owner, who=context.who
                )
                stale.add(assignment_id, owner)


def match_named_work(context: Context, why: str = "") -> None:
    """After the roster has changed: give students the work that has their id in its name."""
    book, directory = context.book, Directory(context.book)
    strangers = defaultdict(list)
    for name in sorted(book.roster.alias_values(FOLDERS.alias_name)):
        student, ids = book.roster.find(name), directory.ids_in(name)
        if student and student.is_stranger and len(ids) == 1:
            strangers[ids[0]].append(name)
    authors = [book.attempts.authors(id) for id in book.rules.assignments()] if strangers else []
    for student_id, names in strangers.items():
        # Of two hand-ins for one assignment, only staff can say which counts.
        clash = any(len(each & {student_id, *names}) > 1 for each in authors)
        for name in [] if clash or not book.roster.get(student_id).on_roster else names:
            book.roster.join(name, student_id, who=context.who, why=why)


def share_matched_work(book: Gradebook, stale: Stale) -> None:
    """After the roster has changed: what a member has gained is their team's."""
    for place in book.teams.gather_all():
        stale.add(*place)


def _team_names(platform: Platform, people: Sequence[StudentRow]) -> dict[str, str]:
    names: dict[str, str] = {}
    for team in filter(None, (person.team for person in people)):
        if (other := names.setdefault(platform.team_key(team), team)) != team:
            message = _(
                "A download cannot tell the groups `{one}` and `{other}` apart. Rename one.",
                one=team,
                other=other,
            )
            raise UserError(message)
    return names


def _require_same_assignment(
    book: Gradebook, platform: Platform, people: Sequence[StudentRow], assignment_id: str
) -> None:
    """Addresses would match in any assignment's sheet. Ids that hold for one do not."""
    known = book.roster.alias_values(platform.alias_name, assignment_id)
    if not (platform.ids_per_assignment and known) or known & {p.alias.value for p in people}:
        return
    keys = set(_team_names(platform, people))
    if not any(
        platform.team_of(attempt.original_names, keys, "") in keys
        for author in book.attempts.authors(assignment_id)
        for attempt in book.attempts.history(assignment_id, author)
    ):
        message = _(
            "This worksheet is not for {assignment}: none of its participants handed that in.",
            assignment=assignment_id,
        )
        raise UserError(message)
