from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import authored_course_root, common_options
from grader.text import _, current_language

GRADESCOPE_MB = 768


@click.command()
@click.argument("platform", type=click.Choice(["classroom50", "gradescope"]))
@click.argument("assignment_id", metavar="ID")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Where to write it.  [default: ID-classroom50/ or ID-gradescope.zip]",
)
@click.option(
    "--memory",
    metavar="MB",
    type=click.IntRange(min=GRADESCOPE_MB),
    help=f"The memory of the assignment's container on Gradescope.  [default: {GRADESCOPE_MB}]",
)
@click.option(
    "--attempts",
    metavar="N",
    type=click.IntRange(min=1),
    help="How many uploads of each student Gradescope grades.  [default: no limit]",
)
@common_options
def command(
    platform: str, assignment_id: str, out: Path | None, memory: int | None, attempts: int | None
) -> None:
    """Write an assignment's autograder for Classroom 50 or Gradescope.

    Classroom 50 publishes its folder, so that holds only public checks. Gradescope's zip holds
    the hidden checks and a secret key.
    """
    from grader.authoring.release import require_working, write_new_folder
    from grader.course import load_course
    from grader.platforms import bundles
    from grader.result import total

    assignment = load_course(authored_course_root()).assignment(assignment_id)
    language = current_language.get()
    if platform == "gradescope":
        out = out or Path(f"{assignment.id}-gradescope.zip")
        bundles.write_gradescope_zip(assignment, out, language, memory or GRADESCOPE_MB, attempts)
        items = assignment.rubric.items
        message = _(
            "Wrote {file}. Keep it from students: it holds the hidden checks and their key.\n"
            "On Gradescope, set the autograder's points to {automatic}. "
            "Points left for manual grading: {manual}.",
            file=out,
            automatic=total(item.points for item in items if not item.review),
            manual=total(item.points for item in items if item.review),
        )
    elif memory or attempts:
        raise click.UsageError(str(_("--memory and --attempts are for Gradescope only.")))
    else:
        out = out or Path(f"{assignment.id}-classroom50")
        files = bundles.classroom50_files(assignment, language)
        require_working([assignment], files, "course")
        write_new_folder(files, out)
        message = _(
            "Wrote {folder}. Commit it to your classroom50 repository as "
            "`CLASSROOM/autograders/ASSIGNMENT/`. It runs only the public checks.",
            folder=out,
        )
    click.echo(message)
