from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from grader.cli._options import chosen_course, command_line, common_options
from grader.errors import UserError
from grader.text import _

if TYPE_CHECKING:
    from grader.course import Assignment
    from grader.progress.history import Mark
    from grader.result import Criterion


@click.command()
@click.argument("assignment_id", metavar="ID")
@click.argument("mark", required=False, type=click.Choice(["unaided", "with-help", "not-finished"]))
@click.option("--note", default="", help="Where you got stuck.")
@click.option("--write-up", is_flag=True, help="See what a good write-up covers, and score yours.")
@click.option(
    "--score",
    "scores",
    metavar="CRITERION=POINTS",
    multiple=True,
    help="Score one criterion of your write-up. May be repeated.",
)
@common_options
def command(
    assignment_id: str, mark: Mark | None, note: str, write_up: bool, scores: tuple[str, ...]
) -> None:
    """Note how an assignment went, or score your own write-up."""
    from grader.progress.history import record_mark
    from grader.progress.tables import MARKS

    if not mark and (note or not (write_up or scores)):
        raise click.UsageError(str(_("Say how it went: unaided, with-help or not-finished.")))
    course = chosen_course()
    if write_up or scores:
        _score_write_up(course.assignment(assignment_id), scores)
    if mark:
        record_mark(course, assignment_id, mark, note)
        click.echo(_("{id} is marked as {mark}.", id=assignment_id, mark=MARKS[mark]))


def _score_write_up(assignment: Assignment, typed: tuple[str, ...]) -> None:
    from grader.progress.history import read_history, record_own_scores
    from grader.progress.mastery import standing_of
    from grader.progress.self_marking import criteria_to_score, read_scores
    from grader.progress.tables import own_score, print_criterion
    from grader.remote.login import current_login

    criteria = criteria_to_score(assignment, logged_in=current_login() is not None)
    if typed:
        record_own_scores(assignment, read_scores(typed, criteria))
    else:
        for criterion in criteria:
            print_criterion(criterion, assignment.marking_guide.get(criterion.id))
            if criterion.points and sys.stdin.isatty():
                _ask_for_points(assignment, criterion)
            click.echo()
    standing = standing_of(assignment, read_history(assignment.course))
    if standing.own_scores:
        click.echo(_("Your own score for the write-up: {score}", score=own_score(standing)))
    unscored = (each for each in criteria if each.points and each.id not in standing.own_scores)
    if left := [f"--score={each.id}=N" for each in unscored]:
        line = command_line("mark", assignment.id, *left)
        click.echo(_("To score yourself, put points in place of N: {command}", command=line))


def _ask_for_points(assignment: Assignment, criterion: Criterion) -> None:
    """Each answer is saved at once, so that stopping half way loses none."""
    from grader.progress.history import record_own_scores
    from grader.progress.self_marking import read_points

    question = str(_("Your points (Enter to skip)"))
    while typed := click.prompt(question, default="", show_default=False).strip():
        try:
            record_own_scores(assignment, {criterion.id: read_points(typed, criterion)})
            return
        except UserError as error:
            click.echo(error.describe(), err=True)
