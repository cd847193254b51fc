"""`grade adjust`: an extension, excusal or override for one student."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import current_user, given, gradebook_folder, reason_option
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _

if TYPE_CHECKING:
    from grader.gradebook import Grade, Gradebook


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.argument("student")
@click.option("--due", metavar="TIME", help="Extend the deadline to this time, or `none`.")
@click.option("--submitted", metavar="TIME", help="Say when the attempt that counts came in.")
@click.option("--zone", metavar="ZONE", help="Of these times.  [default: the deadline's]")
@click.option("--extra-attempts", type=click.IntRange(0), metavar="N", help="On the server.")
@click.option("--excuse/--no-excuse", default=None, help="Excused work is not in the total.")
@click.option("--score", metavar="POINTS", help="Override the grade, or `none` to take that back.")
@click.option("--item", default="", metavar="ITEM", help="Override only this item's score.")
@click.option("--comment", default="", help="Shown to the student with the override.")
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    student: str,
    due: str | None,
    submitted: str | None,
    zone: str | None,
    extra_attempts: int | None,
    excuse: bool | None,
    score: str | None,
    item: str,
    comment: str,
    why: str,
) -> None:
    """Extend, excuse or override for one student."""
    from grader.cli.gradebook import explain
    from grader.gradebook import Gradebook, parse_deadline, parse_time
    from grader.gradebook.feedback import changing_grades

    if score is None and (item or comment):
        raise UserError(_("`--item` and `--comment` go with `--score`."))
    who = current_user()
    with Gradebook(folder) as book:
        with changing_grades(book, assignment) as changed:
            changed.add(student)
            settings = book.rules.settings(assignment)
            changes = given(extra_attempts=extra_attempts, excused=excuse)
            if due == "none":
                changes["due"] = None
            elif due is not None:
                changes["due"] = parse_deadline(due, zone or settings.zone)
            book.rules.allow(assignment, student, who=who, why=why, **changes)
            if submitted is not None:
                counted = book.grade(assignment, student).counted
                if counted is None:
                    raise UserError(_("`{id}` has handed nothing in.", id=student))
                if not zone and not settings.due:
                    raise UserError(_("There is no deadline to take a zone from. Give `--zone`."))
                moment = parse_time(submitted, zone or settings.zone)
                book.attempts.set_time(counted.attempt, moment, who=who, why=why)
            if score is not None:
                _override(book, book.grade(assignment, student), item, score, comment, why)
        explain(book, book.grade(assignment, student))


def _override(book: Gradebook, grade: Grade, item: str, score: str, comment: str, why: str) -> None:
    from grader.gradebook.sheets import read_number

    points = read_number(score)
    if points is None and score != "none":
        raise UserError(_("`{text}` is not a number of points.", text=score))
    work = grade.work
    if item:
        book.rules.item(grade.assignment, item)
        works = {each.id: each.work for each in grade.counted.items} if grade.counted else {}
        if item not in works:
            message = _(
                "`{id}` has no result for `{item}`: it is dropped, or nothing is graded yet.",
                id=grade.student.id,
                item=item,
            )
            raise UserError(message)
        work = works[item]
    subjects = [work]
    if points is None:
        subjects += [lapsed.work for lapsed in grade.lapsed if lapsed.item == item]
    for subject in subjects:
        place = grade.assignment, grade.student.id, item, subject
        revision = book.marks.override(*place).revision
        book.marks.save_override(
            *place, points, comment, revision=revision, who=current_user(), why=why
        )
