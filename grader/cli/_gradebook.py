"""What the commands that work on a gradebook share."""

from __future__ import annotations

import getpass
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.text import _

if TYPE_CHECKING:
    from grader.gradebook import Gradebook
    from grader.operations import Context

gradebook_folder = click.argument(
    "folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path)
)
reason_option = click.option("--why", default="", help="The reason, for the audit record.")
reopen_option = click.option(
    "--reopen", is_flag=True, help="Even for students who were shown their true/false verdicts."
)


def percent(text: str) -> float:
    """The type of an option that may be typed with its sign."""
    return float(text.rstrip("%％ "))


def current_user() -> str:
    """The name that goes into the audit record. An account that all machines have names nobody."""
    try:
        account = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        account = "root"
    if account == "root":
        account = os.environ.get("SUDO_USER", "root")
    return os.environ.get("GRADE_USER") or ("instructor" if account == "root" else account)


def acting_on(book: Gradebook) -> Context:
    """What a command passes to an operation. Whoever can write to the gradebook is staff."""
    from grader.operations import Context

    return Context(book, current_user())


def say(*lines: object) -> None:
    """Print lines that may hold students' text."""
    from grader.reports.sanitise import printable

    for line in lines:
        click.echo(printable(str(line)))


def say_table(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Aligned columns that stay one line a row, for `grep`."""
    from rich.cells import cell_len

    table = [[" ".join(str(cell).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        say(indent + "  ".join(cells).rstrip())


def open_for(folder: Path, assignment_id: str | None, *, create: bool) -> Gradebook:
    """The gradebook, with any such assignment in it. A new one is announced: DIR may be a slip."""
    from grader.cli._options import chosen_course
    from grader.gradebook import Gradebook
    from grader.gradebook.book import FILE_NAME
    from grader.operations.rules import register

    is_new = create and not (folder / FILE_NAME).is_file()
    if not is_new:
        book = Gradebook(folder)
        if not assignment_id or assignment_id in book.rules.assignments():
            return book
        book.close()
    assignment = chosen_course(folder).assignment(assignment_id) if assignment_id else None
    book = Gradebook(folder, create=True)
    if is_new:
        say(_("Started a new gradebook in {folder}.", folder=folder))
    if assignment:
        register(acting_on(book), assignment)
    return book


@contextmanager
def open_to_preview(folder: Path, assignment_id: str | None) -> Iterator[Gradebook]:
    """Where there is no gradebook yet, an empty one that is thrown away."""
    from tempfile import TemporaryDirectory

    from grader.gradebook import Gradebook
    from grader.gradebook.book import FILE_NAME

    with TemporaryDirectory() as scratch:
        if not (folder / FILE_NAME).is_file():
            folder = Path(scratch)
            Gradebook(folder, create=True).close()
        with open_for(folder, assignment_id, create=False) as book:
            yield book


def given(**values: object) -> dict[str, Any]:
    """The options that were typed."""
    return {name: value for name, value in values.items() if value is not None}
