"""`grade gradebook`: the course, one assignment's grades, or how one grade came about."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import gradebook_folder, say, say_table
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.gradebook import Grade, Gradebook


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="[ID]", required=False)
@click.argument("student", required=False)
@click.option(
    "--files",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="ZIP",
    help="Save the files of this student's attempt that counts.",
)
@common_options
def command(folder: Path, assignment: str | None, student: str | None, files: Path | None) -> None:
    """Show grades, and how each was derived.

    With ID, lists the class's grades. With STUDENT too, shows one grade step by step.
    """
    from grader.gradebook import STATES, Gradebook

    if files and not student:
        raise UserError(_("`--files` needs an assignment and a student."))
    with Gradebook(folder) as book:
        if assignment and student:
            grade = book.grade(assignment, student)
            explain(book, grade)
            if files:
                _save_files(book, grade, files)
        elif assignment:
            rows = [
                [grade.student.id, grade.student.name, _score(grade), STATES[grade.state]]
                for grade in book.grades(assignment)
                if grade.is_expected
            ]
            say_table([[_("Student"), _("Name"), _("Grade"), _("State")], *rows])
        else:
            overview = [[id, _tally(book, id)] for id in book.rules.assignments()]
            say_table([[_("Assignment"), _("State")], *overview])


def explain(book: Gradebook, grade: Grade) -> None:
    from grader.gradebook.derivation import derivation

    for heading, rows in derivation(book, grade):
        say(heading)
        say_table(rows, indent="  ")


def _save_files(book: Gradebook, grade: Grade, path: Path) -> None:
    from grader.exports.packs import pack_files
    from grader.files import draft_of

    if grade.counted is None:
        raise UserError(_("`{id}` has handed nothing in.", id=grade.student.id))
    with draft_of(path, keep=[book.path]) as file:
        pack_files(book.attempts.submission(grade.counted.attempt.id), file)


def _score(grade: Grade) -> str:
    return f"{grade.score}/{grade.max_score}" if grade.is_final else "-"


def _tally(book: Gradebook, assignment_id: str) -> object:
    from grader.gradebook import STATES

    counts = Counter(grade.state for grade in book.grades(assignment_id) if grade.is_expected)
    return listed(f"{words} {counts[state]}" for state, words in STATES.items() if counts[state])
