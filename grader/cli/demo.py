"""`grade demo`: see an instructor's results with no class of one's own."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._batch import run_and_print
from grader.cli._gradebook import say
from grader.cli._options import chosen_course, common_options
from grader.text import _, current_language


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    default="grade-demo",
    type=click.Path(file_okay=False, path_type=Path),
)
@click.option("--assignment", "assignment_id", metavar="ID", help="[default: the first]")
@click.option("--students", default=40, show_default=True, type=click.IntRange(2, 100_000))
@common_options
def command(folder: Path, assignment_id: str | None, students: int) -> None:
    """Grade a sample class, and write its class report.

    The submissions and the results go in DIR, by default grade-demo.
    """
    from grader.demo import build_class, enrol_class, first_with_samples
    from grader.operations.batch import Batch

    course, language, out = chosen_course(), current_language.get(), folder / "results"
    assignment = course.assignment(assignment_id) if assignment_id else first_with_samples(course)
    submissions = build_class(assignment, folder, students, language)
    enrol_class(out, students)
    say(_("The sample class is in {path}.", path=submissions))
    run_and_print(
        Batch(
            path=submissions,
            assignment=assignment,
            out=out,
            language=language,
            resets_language=True,
            who="demo",
        )
    )
    say(_("Open the class report in a browser to see what to reteach."))
