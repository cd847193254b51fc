"""The instructors' page for an LMS."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response

from grader.errors import UserError
from grader.gradebook.lti import Registration
from grader.lms import lti
from grader.lms.lti.accounts import VARIABLES
from grader.operations import lti as changes
from grader.operations.lti_groups import teams_from_groups
from grader.operations.lti_overview import MISGRADED, overview
from grader.operations.lti_people import admit_account, confirm_likely, link_named, unlink_named
from grader.server import forms
from grader.server.auth import INSTRUCTORS_ONLY, Acting, Form
from grader.server.classroom import Room
from grader.server.pages import go_to, page, server_url

pages = APIRouter(prefix="/staff/lms", dependencies=INSTRUCTORS_ONLY)


@pages.get("")
def lms_page(request: Request, room: Room) -> Response:
    return _page(request, room)


@pages.post("/invite")
def invite(request: Request, room: Room, context: Acting, _form: Form) -> Response:
    if not lti.is_installed():
        raise UserError(lti.NOT_INSTALLED)
    return _page(request, room, changes.invite(context, server_url(request)))


@pages.post("/register")
def register(context: Acting, form: Form) -> Response:
    names = "issuer", "client_id", "login_url", "token_url", "keys_url"
    issuer, client, login, token, keys = (forms.text(form, name) for name in names)
    deployments = tuple(forms.text(form, "deployments").replace(",", " ").split())
    changes.register_lms(context, Registration(issuer, client, login, token, keys, deployments))
    return _back()


@pages.post("/remove")
def remove(context: Acting, form: Form) -> Response:
    changes.remove_lms(context, forms.text(form, "issuer"), forms.text(form, "client_id"))
    return _back()


@pages.post("/course")
def connect(context: Acting, form: Form) -> Response:
    change = changes.connect_course if "connect" in form else changes.disconnect_course
    change(context, forms.count(form, "course") or 0)
    return _back()


@pages.post("/link")
def link(context: Acting, form: Form) -> Response:
    account = forms.text(form, "issuer"), forms.text(form, "subject")
    if "new" in form:
        admit_account(context, *account)
    else:
        link_named(context, *account, forms.text(form, "person"))
    return _back()


@pages.post("/confirm")
def confirm(context: Acting, form: Form) -> Response:
    confirm_likely(context, seen=forms.text(form, "seen"))
    return _back()


@pages.post("/unlink")
def unlink(context: Acting, form: Form) -> Response:
    unlink_named(context, forms.text(form, "person"))
    return _back()


@pages.post("/teams")
def teams(context: Acting, form: Form) -> Response:
    teams_from_groups(context, forms.text(form, "assignment"), seen=forms.text(form, "seen"))
    return _back()


@pages.post("/zeros")
def zeros(context: Acting, form: Form) -> Response:
    changes.send_zeros(context, forms.text(form, "assignment"), "chosen" in form)
    return _back()


@pages.post("/forget")
def forget(context: Acting, form: Form) -> Response:
    changes.forget_column(context, forms.count(form, "column") or 0)
    return _back()


@pages.post("/sync")
def sync(context: Acting, _form: Form) -> Response:
    changes.hurry(context)
    return go_to("/staff/lms", syncing="1")


def _page(request: Request, room: Room, invitation: str = "") -> Response:
    return page(
        request,
        "staff_lms.html",
        lms=overview(room.book),
        zone=room.book.rules.zone(),
        addresses=lti.addresses(server_url(request)),
        not_installed=None if lti.is_installed() else lti.NOT_INSTALLED,
        invitation=invitation,
        misgraded=MISGRADED,
        variables=VARIABLES,
    )


def _back() -> Response:
    return go_to("/staff/lms", saved="1")
