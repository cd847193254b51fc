"""`grade doctor`: what this machine enforces on graded code, and how to improve it."""

from __future__ import annotations

import stat
from pathlib import Path

import click

from grader.cli._options import chosen_course, common_options


@click.command("doctor")
@click.argument("private", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--fix",
    is_flag=True,
    help="As root without Landlock: close the course, PRIVATE and the shared temporary folders "
    "to other users. For containers and machines kept for grading. Otherwise it does nothing.",
)
@common_options
def command(private: tuple[Path, ...], fix: bool) -> None:
    """Test whether this machine can contain other people's code.

    PRIVATE names more folders that graded code must not read, such as the submissions and the
    gradebook. Exits 0 if it is safe to grade here, and 1 if not.
    """
    from contextlib import closing

    from grader.sandbox.host import Sandbox
    from grader.sandbox.selftest.advice import describe, too_open
    from grader.text import _

    folders = [*chosen_course().private_folders, *private]
    if fix:
        with closing(Sandbox(folders)) as sandbox:
            for path, bits in too_open(sandbox.proof()).items():
                path.chmod(stat.S_IMODE(path.stat().st_mode) & ~bits)
                click.echo(_("Closed to other users: {path}", path=path))
    with closing(Sandbox(folders)) as sandbox:
        proof = sandbox.proof()
    for line in describe(proof):
        click.echo(line)
    click.get_current_context().exit(0 if proof.holds else 1)
