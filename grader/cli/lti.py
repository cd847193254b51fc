"""`grade lti`: the class's place in Canvas, Moodle or Open edX."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli._gradebook import acting_on, gradebook_folder, say, say_table
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.gradebook import Gradebook
    from grader.operations import Context


@click.command()
@gradebook_folder
@click.option("--invite", metavar="SERVER", help="Make an address at which an LMS can register.")
@click.option(
    "--register",
    metavar="ISSUER CLIENT LOGIN TOKEN KEYS",
    nargs=5,
    help="Register an LMS by its issuer, the client id and three addresses.",
)
@click.option("--deployment", metavar="ID", multiple=True, help="Take only this deployment of it.")
@click.option("--remove", metavar="ISSUER CLIENT", nargs=2, help="Remove a registration.")
@click.option("--connect", metavar="N", type=int, help="Let this course's members in.")
@click.option("--disconnect", metavar="N", type=int, help="Disconnect this course.")
@click.option("--link", metavar="ACCOUNT PERSON", nargs=2, help="Say whose a waiting account is.")
@click.option("--confirm", is_flag=True, help="Link each waiting account to its likely student.")
@click.option("--admit", metavar="ACCOUNT", help="Add a waiting account as a new person.")
@click.option("--unlink", metavar="PERSON", help="Take a wrong account away from this person.")
@click.option("--teams", metavar="ID", help="Make the LMS's groups this assignment's teams.")
@click.option("--missing-zero", metavar="ID", help="Send 0 for this assignment's overdue work.")
@click.option("--no-missing-zero", metavar="ID", help="Send nothing for its overdue work.")
@click.option("--forget", metavar="N", type=int, help="Forget a column that the LMS has deleted.")
@click.option("--sync", is_flag=True, help="Read the roster and send grades at once.")
@click.option("--drop-many", is_flag=True, help="With --sync, even if most of the class has left.")
@common_options
def command(folder: Path, invite: str | None, sync: bool, drop_many: bool, **asked: Any) -> None:
    """Connect the class to an LMS, or show how it stands.

    People then enter from the LMS with no token, and final grades go back to it.
    """
    from grader.gradebook import Gradebook
    from grader.lms import lti
    from grader.operations import lti as changes

    if not lti.is_installed():
        raise UserError(lti.NOT_INSTALLED)
    if (drop_many and not sync) or (asked["deployment"] and not asked["register"]):
        raise UserError(
            _("`--drop-many` goes with `--sync`, and `--deployment` with `--register`.")
        )
    with Gradebook(folder) as book:
        with acting_on(book).together() as context:
            _change(context, asked)
            if invite:
                say(_("Give the LMS this address. It works once, for a week."))
                say(changes.invite(context, invite))
                return
        if sync:
            from grader.operations.lti_sync import exchange

            changes.hurry(acting_on(book))
            exchange(acting_on(book), drop_many=drop_many)
        if _show(book) and sync:
            raise UserError(_("The LMS is not in step. The reasons are above."))


def _change(context: Context, asked: dict[str, Any]) -> None:
    from grader.gradebook.lti import Registration
    from grader.operations import lti, lti_groups, lti_people

    if asked["register"]:
        lti.register_lms(context, Registration(*[*asked["register"], asked["deployment"]]))
    if asked["remove"]:
        lti.remove_lms(context, *asked["remove"])
    if asked["connect"] is not None:
        lti.connect_course(context, asked["connect"])
    if asked["disconnect"] is not None:
        lti.disconnect_course(context, asked["disconnect"])
    if asked["unlink"]:
        lti_people.unlink_named(context, asked["unlink"])
    if asked["link"]:
        lti_people.link_named(context, *_account(context.book, asked["link"][0]), asked["link"][1])
    if asked["admit"]:
        lti_people.admit_account(context, *_account(context.book, asked["admit"]))
    if asked["confirm"]:
        lti_people.confirm_likely(context)
    if asked["teams"]:
        lti_groups.teams_from_groups(context, asked["teams"])
    for option, chosen in (("missing_zero", True), ("no_missing_zero", False)):
        if asked[option]:
            lti.send_zeros(context, asked[option], chosen)
    if asked["forget"] is not None:
        lti.forget_column(context, asked["forget"])


def _account(book: Gradebook, subject: str) -> tuple[str, str]:
    from grader.gradebook.lti_members import Members

    found = [each for each in Members(book.db).waiting() if each.subject == subject]
    if len(found) != 1:
        raise UserError(_("`{id}` does not name one waiting account.", id=subject))
    return found[0].issuer, subject


def _show(book: Gradebook) -> int:
    """It gives the number of failures."""
    from grader.lms.lti import addresses
    from grader.operations.lti_overview import MISGRADED, needs_attention, overview

    lms = overview(book)
    if not lms.registrations:
        say(_("No LMS is registered. Use `--invite`, or give the LMS these, and `--register` it:"))
        say_table(addresses("https://SERVER"), "  ")
    _table(
        [_("Issuer"), _("Client id")], [[one.issuer, one.client_id] for one in lms.registrations]
    )
    _table(
        ["N", _("Course"), _("Id in the LMS"), _("First opened by"), _("Connected"), ""],
        [
            [
                *(each.id, each.label, each.context[:12], each.opened_by),
                *(_yes(each.is_connected), each.trouble or ""),
            ]
            for each in lms.courses
        ],
    )
    _table(
        [_("Waiting account"), _("In the LMS"), _("Likely student")],
        [
            [each.subject, each.details, student.id if student else ""]
            for each, student in lms.waiting
        ],
    )
    _table(
        [_("Group in the LMS"), _("Students")],
        [[name, " ".join(ids)] for name, ids in lms.groups.members.items()],
    )
    _table(
        ["N", _("Assignment"), _("Course"), _("Sent"), _("Held"), _("Failed"), _("0 if overdue")],
        [
            [
                *(each.column.id, each.column.assignment, each.course.label),
                *(each.sent, each.held, each.failed, _yes(each.column.missing_zero)),
            ]
            for each in lms.columns
        ],
    )
    for each in lms.columns:
        place = f"{each.column.assignment}, {each.course.label}"
        if each.column.trouble:
            say(f"{place}:", f"  {each.column.trouble}")
        for trouble, students in each.troubles.items():
            say(f"{place}: {listed(students)}", f"  {trouble}")
    for trouble, students in lms.unreached.items():
        say(f"{listed(students)}:", f"  {trouble}")
    for each_account, _student in lms.waiting:
        if (each_account.issuer, each_account.subject) in lms.misgraded:
            say(f"{each_account.subject}:", f"  {MISGRADED}")
    if lms.groups.note:
        say(lms.groups.note)
    return needs_attention(book)


def _yes(is_so: bool) -> object:
    return _("yes") if is_so else _("no")


def _table(head: list[object], rows: list[list[Any]]) -> None:
    if rows:
        say_table([head, *rows])
        say("")
