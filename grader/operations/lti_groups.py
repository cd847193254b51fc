"""An LMS's groups as the teams of an assignment.

An LMS tells the ids of a person's groups, but not their names or what they are for. Students may
also form and change them. So they become teams only when staff ask.
"""

from __future__ import annotations

from collections import Counter, defaultdict

from msgspec import Struct

from grader.errors import UserError
from grader.gradebook import Gradebook
from grader.gradebook.lti import LmsCourses
from grader.gradebook.lti_members import Members
from grader.operations.context import Context, Permission, require_unchanged
from grader.operations.lti import LMS
from grader.operations.teams import set_teams
from grader.text import Text, _, listed


class LmsGroups(Struct, frozen=True):
    members: dict[str, list[str]]  # by the name that its team would have
    alone: list[str]  # students who are in no group
    untold: list[str]  # students of whom the LMS has said nothing yet

    @property
    def note(self) -> Text | None:
        note = _(
            "The groups of {ids} are not known yet. Moodle tells a student's when they open a link "
            "to the class. Make the teams again after that.",
            ids=listed(self.untold),
        )
        return note if self.members and self.untold else None


def lms_groups(book: Gradebook) -> LmsGroups:
    members, groups, everyone, untold = Members(book.db), defaultdict(list), set(), set()
    for course in LmsCourses(book.db).connected():
        told = {each.subject: each.groups for each in members.of(course.id)}
        for student_id, subject in sorted(members.students_in(course.id).items()):
            everyone.add(student_id)
            if told.get(subject) is None:
                untold.add(student_id)
            for id in told.get(subject) or ():
                groups[f"{LMS}-{course.id}-{id[:8]}"].append(student_id)
    alone = everyone.difference(untold, *groups.values())
    return LmsGroups(dict(sorted(groups.items())), sorted(alone), sorted(untold))


def teams_from_groups(context: Context, assignment_id: str, *, seen: str | None = None) -> None:
    """Whoever staff put in a team or took out of one, by hand or with a sheet, stays so."""
    book = context.book
    context.require(Permission.MANAGE)
    with context.together() as context:
        book.rules.outline(assignment_id)
        groups = lms_groups(book)
        require_unchanged(seen, groups)
        if not groups.members:
            raise UserError(_("The LMS has told of no groups. Make the teams from a sheet."))
        entries = book.audit.entries(assignment=assignment_id)
        from_lms = {each.student: each.why == LMS for each in entries if each.action == "team"}
        places = [
            (id, name)
            for name, ids in groups.members.items()
            for id in ids
            if from_lms.get(id, True)
        ]
        if twice := [id for id, count in Counter(id for id, _name in places).items() if count > 1]:
            message = _(
                "The LMS has {ids} in more than one group, and does not tell which is for this "
                "assignment. Make the teams from a sheet.",
                ids=listed(twice),
            )
            raise UserError(message)
        leavers = {id: "" for id in groups.alone if from_lms.get(id)}
        set_teams(context, assignment_id, leavers | dict(places), why=LMS)
