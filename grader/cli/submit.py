from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import EXIT_BAD_INPUT, EXIT_GRADER_FAILED, EXIT_POINTS_LOST
from grader.cli._options import chosen_course, command_line, common_options
from grader.errors import UserError
from grader.text import Text, _, current_language

if TYPE_CHECKING:
    from grader.course import Assignment
    from grader.result import Result


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--assignment", "assignment_id", metavar="ID", help="[default: from PATH's name]")
@click.option(
    "--out",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where to write report.html and result.json.  [default: PATH/feedback]",
)
@click.option("--json", "as_json", is_flag=True, help="Print only the result, as JSON.")
@click.option("--fresh", is_flag=True, help="Draw new random inputs.")
@click.option("--local", is_flag=True, help="Grade on this machine, even when logged in.")
@click.option("--late", is_flag=True, help="Replace earlier work at a late penalty, unasked.")
@click.option(
    "--format",
    "platform",
    type=click.Choice(["classroom", "classroom50", "gradescope"]),
    help="Print only that platform's JSON.",
)
@common_options
def command(
    path: Path,
    assignment_id: str | None,
    out: Path | None,
    as_json: bool,
    fresh: bool,
    local: bool,
    late: bool,
    platform: str | None,
) -> None:
    """Grade your work: a folder, a single file or a zip.

    After `grade login`, this hands it in to your class server.
    """
    from grader.remote.login import current_login

    if as_json and platform:
        raise click.UsageError(str(_("Choose one of --json and --format.")))
    out = out or (path if path.is_dir() else path.parent) / "feedback"
    remarks: Sequence[Text] = ()
    student = ""
    assignment: Assignment | None
    if login := None if local else current_login():
        from grader.remote.handing_in import hand_in

        if fresh:
            raise UserError(_("The server chooses its own inputs. Add `--local` to use `--fresh`."))
        returned = hand_in(
            login, path, assignment_id, out, _tell, lambda: late or _ask_about_late()
        )
        result, remarks, student = returned.result, returned.remarks, returned.student
        if returned.is_new:
            _remember(returned.course, result)
        assignment = _own_copy(returned.course, result.assignment)
    else:
        course = chosen_course()
        assignment = (
            course.assignment(assignment_id) if assignment_id else course.assignment_at(path)
        )
        result = _grade_here(assignment, path, out, fresh)
        _remember(course.outline.title.source, result)
    _show(result, assignment, out, as_json, platform, student, remarks)
    if assignment and not (as_json or platform):
        _offer_self_marking(assignment, result)
    raise SystemExit(_exit_code(result))


def _own_copy(course_title: str, assignment_id: str) -> Assignment | None:
    """The server's assignment in the course on this machine, whose lesson a report can link to."""
    with suppress(UserError):
        if (course := chosen_course()).outline.title.source == course_title:
            return course.assignment(assignment_id)
    return None


def _offer_self_marking(assignment: Assignment, result: Result) -> None:
    from grader.progress.self_marking import criteria_to_score
    from grader.remote.login import current_login

    is_written = any(item.status == "pending" for item in result.items)
    with suppress(UserError, OSError):
        if is_written and criteria_to_score(assignment, current_login() is not None):
            line = command_line("mark", assignment.id, "--write-up")
            click.echo(_("Studying alone? Score your own write-up with: {command}", command=line))


def _ask_about_late() -> bool:
    from grader.remote.wording import LATE_QUESTION

    return sys.stdin.isatty() and click.confirm(str(LATE_QUESTION), err=True)


def _grade_here(assignment: Assignment, path: Path, out: Path, fresh: bool) -> Result:
    from grader.grading import PRACTICE_KEY, Grader, new_key, unreadable

    with Grader(assignment.course, own_work=True) as grader:
        grader.warm_up(assignment.id)  # all that follows overlaps with the template's imports
        from grader import lesson, reports
        from grader.errors import SubmissionError
        from grader.intake import read_submission
        from grader.reports.terminal import progress

        try:
            submission = read_submission(path, assignment.file_rules, skip=[out])
        except SubmissionError as error:
            return unreadable(assignment, error)
        with progress(0) as on_progress:
            reports.warm_up(current_language.get())
            lesson.warm_up(assignment.course, current_language.get())
            key = new_key() if fresh else PRACTICE_KEY
            return grader.grade(assignment.id, submission, key, True, on_progress)


def _remember(course_title: str, result: Result) -> None:
    from grader.progress.history import record_result

    try:
        record_result(course_title, result)
    except OSError as error:
        _tell(_("This attempt is not in your history: {reason}", reason=error))


def _show(
    result: Result,
    assignment: Assignment | None,
    out: Path,
    as_json: bool,
    platform: str | None,
    student: str,
    remarks: Sequence[Text],
) -> None:
    from grader.disclosure import Audience
    from grader.lesson import lesson_beside
    from grader.reports import render_json, write_outputs
    from grader.reports.terminal import print_summary

    language = current_language.get()
    lesson = lesson_beside(result, assignment, language, out)
    report = write_outputs(
        result, out, Audience.STUDENT, language, student=student, remarks=remarks, lesson=lesson
    )
    for remark in remarks:
        _tell(remark)
    # As bytes, because JSON is UTF-8 whatever the console's encoding is.
    if as_json:
        click.echo(render_json(result, Audience.STUDENT, language).encode(), nl=False)
    elif platform:
        from grader.platforms import platform_json

        click.echo(platform_json(platform, result, language), nl=False)
    else:
        print_summary(result, Audience.STUDENT, report, lesson)


def _tell(message: Text) -> None:
    from grader.reports.sanitise import loggable

    click.echo(loggable(str(message)), err=True)


def _exit_code(result: Result) -> int:
    if result.has_error:
        return EXIT_GRADER_FAILED
    if result.problem:
        return EXIT_BAD_INPUT
    return EXIT_POINTS_LOST if result.lost_automatic_points else 0
