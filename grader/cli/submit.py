from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import chosen_course, common_options


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--assignment", "assignment_id", metavar="ID", help="[default: the folder's name]")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write report.html and result.json.  [default: PATH/feedback]",
)
@click.option("--json", "as_json", is_flag=True, help="Print only the result, as JSON.")
@click.option("--fresh", is_flag=True, help="Draw new random inputs.")
@common_options
def command(
    path: Path, assignment_id: str | None, out: Path | None, as_json: bool, fresh: bool
) -> None:
    """Grade your work: a folder, a single file or a zip."""
    from grader.grading import PRACTICE_KEY, Grader, new_key, unreadable

    course = chosen_course()
    assignment = course.assignment(assignment_id) if assignment_id else course.assignment_at(path)
    out = out or (path if path.is_dir() else path.parent) / "feedback"
    with Grader(course, own_work=True) as grader:
        grader.warm_up(assignment.id)

        import json

        from grader.disclosure import Audience, to_json
        from grader.errors import SubmissionError
        from grader.intake import read_submission
        from grader.reports import terminal, write_outputs
        from grader.text import current_language

        try:
            submission = read_submission(path, skip=[out])
        except SubmissionError as error:
            result = unreadable(assignment, error)
        else:
            key = new_key() if fresh else PRACTICE_KEY
            result = grader.grade(assignment.id, submission, key, show_draw=True)
    write_outputs(result, out, Audience.STUDENT, current_language.get())
    if as_json:
        click.echo(json.dumps(to_json(result, Audience.STUDENT, current_language.get())))
    else:
        terminal.print_summary(result, Audience.STUDENT, out / "report.html")
    raise SystemExit(
        3 if result.has_error else 2 if result.problem else int(result.lost_automatic_points)
    )
