from __future__ import annotations

from collections.abc import Iterable

import click

from grader.cli._options import authored_course_root, common_options
from grader.text import Text, _


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--keys",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="How many draws of random inputs each verdict must hold on.",
)
@common_options
def command(ids: tuple[str, ...], keys: int) -> None:
    """Test a course's rubrics, checks and texts against its sample submissions."""
    from grader.authoring.validate import assignment_problems, course_problems
    from grader.course import load_course
    from grader.grading import Grader

    course = load_course(authored_course_root())
    course.require_samples()
    found = _report("course.yaml", course_problems(course))
    with Grader(course, own_work=True) as grader:
        for assignment_id in ids or course.ids:
            found += _report(assignment_id, assignment_problems(grader, assignment_id, keys))
    raise SystemExit(1 if found else 0)


def _report(name: str, problems: Iterable[Text]) -> int:
    lines = [f"  {problem}" for problem in problems]
    verdict = _("{name}: problems found: {count}", name=name, count=len(lines))
    click.echo("\n".join([str(verdict if lines else _("{name}: valid", name=name)), *lines]))
    return len(lines)
