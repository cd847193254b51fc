from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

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
@click.option(
    "--variants",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    help="How many variants each verdict must hold on.",
)
@click.option(
    "--write-samples",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Test nothing, but write each sample as a folder in DIR, to try with `grade submit`.",
)
@common_options
def command(ids: tuple[str, ...], keys: int, variants: int, write_samples: Path | None) -> None:
    """Test a course's rubrics, checks and texts against its sample submissions."""
    from grader.authoring import validate
    from grader.batch.workers.pool import usable_cores
    from grader.course import load_course

    course = load_course(authored_course_root())
    course.require_samples()
    chosen = ids or course.ids
    if write_samples:
        validate.write_samples([course.assignment(id) for id in chosen], write_samples)
        click.echo(_("The samples are in {folder}.", folder=write_samples))
        return
    found = _report("course.yaml", validate.course_problems(course))
    results = validate.problems_by_assignment(course, chosen, keys, usable_cores(), variants)
    for name, problems in results:
        found += _report(name, problems)
    raise SystemExit(1 if found else 0)


def _report(name: str, problems: Iterable[Text]) -> int:
    lines = [f"  {problem}" for problem in problems]
    verdict = _("{name}: problems found: {count}", name=name, count=len(lines))
    click.echo("\n".join([str(verdict if lines else _("{name}: valid", name=name)), *lines]))
    return len(lines)
