"""`grade batch`: grade a whole class."""

from __future__ import annotations

from pathlib import Path

import click
from click.core import ParameterSource

from grader.batch import collect_seldom
from grader.cli._batch import run_and_print
from grader.cli._gradebook import current_user
from grader.cli._options import chosen_course, common_options
from grader.text import _, current_language


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--assignment", "assignment_id", metavar="ID", help="[default: from PATH's name]")
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of the gradebook and the reports. It is for staff only.",
)
@click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="How many submissions to grade at once.  [default: one for each core]",
)
@click.option(
    "--layout",
    type=click.Choice(["folders", "canvas", "moodle", "blackboard", "chaoxing", "github"]),
    help="How the names in PATH tell the students apart.  [default: from the names]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
@click.option("--regrade", is_flag=True, help="Grade everything again, though nothing has changed.")
@common_options
@click.pass_context
def command(
    ctx: click.Context,
    path: Path,
    assignment_id: str | None,
    out: Path,
    jobs: int | None,
    layout: str | None,
    scheduler: str | None,
    regrade: bool,
) -> None:
    """Grade a class: a folder for each student, or a platform's download.

    Run it again at any time. It grades only new work, and open work whose checks have changed.
    """
    collect_seldom()
    from grader.operations.batch import Batch

    if jobs and scheduler:
        raise click.UsageError(
            str(_("--jobs is for this machine. A cluster uses its workers' threads."))
        )
    course = chosen_course(out)
    sources = {level.get_parameter_source("lang") for level in (ctx, ctx.find_root())}
    batch = Batch(
        path=path,
        assignment=course.assignment(assignment_id)
        if assignment_id
        else course.assignment_at(path),
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        layout=layout,
        language=current_language.get(),
        resets_language=ParameterSource.COMMANDLINE in sources,
        regrade=regrade,
        who=current_user(),
    )
    run_and_print(batch)
