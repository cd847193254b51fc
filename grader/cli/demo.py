"""`grade demo`: see an instructor's results with no class of one's own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._batch import run_and_print
from grader.cli._gradebook import say
from grader.cli._options import chosen_course, common_options
from grader.cli.serve import port_option, require_server
from grader.errors import UserError
from grader.text import Text, _, current_language

if TYPE_CHECKING:
    from grader.server.classroom import Classroom


@click.command()
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--assignment", "assignment_id", metavar="ID", help="[default: the first]")
@click.option("--students", type=click.IntRange(2, 100_000), help="[default: 40; 12 with --serve]")
@click.option("--serve", is_flag=True, help="Open a sample term on the class server.")
@port_option
@common_options
def command(
    folder: Path | None, assignment_id: str | None, students: int | None, serve: bool, port: int
) -> None:
    """Grade a sample class, and write its class report.

    The submissions and the results go in DIR, by default grade-demo. With --serve, it is
    grade-demo-term.
    """
    if serve and assignment_id:
        raise UserError(_("A sample term has several assignments. Leave out `--assignment`."))
    if serve:
        _serve_term(folder or Path("grade-demo-term"), students or 12, port)
    else:
        _grade_class(folder or Path("grade-demo"), assignment_id, students or 40)


def _grade_class(folder: Path, assignment_id: str | None, size: int) -> None:
    from grader.demo.sample_class import build_class, enrol_class, first_with_samples
    from grader.operations.batch import Batch

    course, language, out = chosen_course(), current_language.get(), folder / "results"
    assignment = course.assignment(assignment_id) if assignment_id else first_with_samples(course)
    submissions = build_class(assignment, folder, size, language)
    enrol_class(out, size)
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


def _serve_term(folder: Path, size: int, port: int) -> None:
    require_server()
    from grader.demo.sample_class import claim, first_with_samples
    from grader.demo.sample_term import build_term, sign_ins
    from grader.server.running import serve

    def prepare(room: Classroom) -> Iterator[Text]:
        build_term(course, room.book, size, room.queue.drain)
        yield _("Sign in with one of these tokens. Each run gives new ones.")
        for role, token in sign_ins(room.book):
            yield Text.verbatim(f"  {token}  {role}")

    course = chosen_course()
    claim(folder, first_with_samples(course), f"term {size}")
    say(_("Grading the sample term's work…"))
    serve(course, folder, "127.0.0.1", port, None, "instructor", say, prepare)
