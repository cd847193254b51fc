from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import authored_course_root, common_options
from grader.text import _, current_language


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--assignment",
    "ids",
    metavar="ID",
    multiple=True,
    help="Release only this one. May be repeated.  [default: all]",
)
@click.option("--notebook", is_flag=True, help="Students start from solution.ipynb.")
@common_options
def command(folder: Path, ids: tuple[str, ...], notebook: bool) -> None:
    """Write what students receive to DIR, which must be new or empty.

    DIR is both a course for --course and a template repository. It holds no hidden check.
    """
    from grader.authoring.release import require_empty, require_working, write_new_folder
    from grader.course import load_course
    from grader.errors import CourseError
    from grader.platforms.template import template_files
    from grader.text import listed

    course = load_course(authored_course_root())
    assignments = [course.assignment(id) for id in dict.fromkeys(ids or course.ids)]
    if not assignments:
        raise CourseError(
            _("The course has no rubrics yet. Add an assignment with `grade new ID`.")
        )
    require_empty(folder)
    files = template_files(assignments, current_language.get(), notebook)
    require_working(assignments, files)
    write_new_folder(files, folder)
    click.echo(
        _(
            "Released to {folder}: {ids}. Give students this folder, or push it as a template "
            "repository. Its README.md tells them how to begin.",
            folder=folder,
            ids=listed(assignment.id for assignment in assignments),
        )
    )
