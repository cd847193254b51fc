from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._options import authored_course_root, common_options
from grader.text import Text, _

if TYPE_CHECKING:
    from grader.course import Assignment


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
@click.option(
    "--mutants",
    is_flag=True,
    help="Make small faults in the reference, and list those that keep full marks.",
)
@common_options
def command(
    ids: tuple[str, ...], keys: int, variants: int, write_samples: Path | None, mutants: bool
) -> None:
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
    if mutants:
        crashes = [_report_mutants(course.assignment(id), usable_cores()) for id in chosen]
        raise SystemExit(1 if any(crashes) else 0)
    found = _report("course.yaml", validate.course_problems(course))
    results = validate.problems_by_assignment(course, chosen, keys, usable_cores(), variants)
    for name, problems in results:
        found += _report(name, problems)
    raise SystemExit(1 if found else 0)


def _report_mutants(assignment: Assignment, jobs: int) -> bool:
    """Returns whether a check crashed. Some faults change nothing, so survivors are no failure."""
    from grader.authoring.mutants import fates, mutants_of
    from grader.course.requirements import require_installed

    require_installed(assignment.id, assignment.rubric.requires)
    made, survivors, crashes = mutants_of(assignment), 0, 0
    click.echo(_("{name}: faults to try: {count}", name=assignment.id, count=len(made)))
    for fate in fates(assignment, made, jobs):
        place = fate.mutant.where.describe()
        if fate.survives:
            survivors += 1
            heading = _("{place} keeps full marks", place=place)
        elif fate.crash:
            crashes += 1
            lines = fate.crash.strip().splitlines()
            heading = _(
                "{place} crashes a check: {reason}", place=place, reason=f"{lines[0]} {lines[-1]}"
            )
        else:
            continue
        click.echo(f"\n# {heading}\n{fate.mutant.diff}")
    summary = _(
        "{name}: faults that keep full marks: {survivors} of {count}",
        name=assignment.id,
        survivors=survivors,
        count=len(made),
    )
    click.echo(f"\n{summary}")
    return crashes > 0


def _report(name: str, problems: Iterable[Text]) -> int:
    lines = [f"  {problem}" for problem in problems]
    verdict = _("{name}: problems found: {count}", name=name, count=len(lines))
    click.echo("\n".join([str(verdict if lines else _("{name}: valid", name=name)), *lines]))
    return len(lines)
