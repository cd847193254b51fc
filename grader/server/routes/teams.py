"""The staff page for an assignment's teams."""

from __future__ import annotations

import re

from fastapi import APIRouter, Request, Response

from grader.errors import UserError
from grader.operations.context import fingerprint, require_unchanged
from grader.operations.roster_file import RosterFile
from grader.operations.teams import StudentFinder, import_teams, set_teams
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form, SheetForm
from grader.server.classroom import Chosen, Room
from grader.server.pages import go_to, page
from grader.text import _

pages = APIRouter(prefix="/staff/assignments/{assignment_id}/teams", dependencies=INSTRUCTORS_ONLY)


@pages.get("")
def teams_page(request: Request, room: Room, assignment: Chosen) -> Response:
    book = room.book
    teams = book.teams.all(assignment.id)
    students = {each.id: each for each in book.roster.people()}
    placed = {id for team in teams for id in team.members}
    return page(
        request,
        "staff_teams.html",
        outline=book.rules.outline(assignment.id),
        released=book.rules.settings(assignment.id).released,
        teams=teams,
        fingerprint=fingerprint,
        students=students,
        alone=[each for each in students.values() if each.on_roster and each.id not in placed],
    )


@pages.post("")
def join(context: Acting, assignment: Chosen, form: Form) -> Response:
    typed = filter(None, map(str.strip, re.split("[,;，；、\n]", forms.text(form, "students"))))
    teams = dict.fromkeys(StudentFinder(context.book).ids(typed), forms.text(form, "team"))
    if not (teams and forms.text(form, "team")):
        raise UserError(_("Give the team's name and its members."))
    set_teams(context, assignment.id, teams, reopen="reopen" in form, why=forms.text(form, "why"))
    return _back(assignment.id)


@pages.post("/leave")
def leave(context: Acting, assignment: Chosen, form: Form) -> Response:
    student = forms.text(form, "student")
    with context.together() as as_one:
        if team := context.book.teams.between(assignment.id, student, student).get(student):
            require_unchanged(forms.text(form, "seen"), team)
        set_teams(as_one, assignment.id, {student: ""}, by_mistake="mistake" in form)
    return _back(assignment.id)


@pages.post("/import")
def upload(context: Acting, assignment: Chosen, form: SheetForm) -> Response:
    data, name = forms.sheet(form)
    import_teams(context, RosterFile(name, data, assignment.id), reopen="reopen" in form)
    return _back(assignment.id)


def _back(assignment_id: str) -> Response:
    return go_to(f"/staff/assignments/{assignment_id}/teams", saved="1")
