from __future__ import annotations

from pathlib import Path

import click

from grader.cli._options import chosen_course, common_options
from grader.errors import UserError
from grader.text import _, current_language, listed


@click.command()
@click.argument("section", required=False)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write lesson.html into this folder, and open nothing.",
)
@common_options
def command(section: str | None, out: Path | None) -> None:
    """Open the course's lesson in your browser, at SECTION if you name one."""
    from grader.lesson import write_lesson
    from grader.lesson.opening import open_in_browser, own_folder

    course, language = chosen_course(), current_language.get()
    if section and course.lesson and section not in course.lesson_sections:
        ids = listed(course.lesson_sections)
        raise UserError(_("The lesson has no section `{id}`. It has: {ids}.", id=section, ids=ids))
    page = write_lesson(course, language, out or own_folder(course, language))
    click.echo(_("The lesson is in {file}", file=page))
    if not out and not open_in_browser(page, section):
        click.echo(_("No browser could be started here. Open that file in one."))
