"""A learner's folder holds one variant, since a mixture would be graded on the wrong numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from grader.authoring.starter import NOTEBOOK, SCRIPT, starter_files
from grader.course import Assignment
from grader.course.variants import name_in
from grader.errors import UserError
from grader.intake.handed_file import File
from grader.intake.parts import ANSWERS
from grader.intake.variants import HANDOUT
from grader.lesson import FROM_HANDOUT
from grader.text import LANGUAGES, _


def unused_folder(assignment_id: str) -> Path:
    """`hw01`, or else `hw01-2`, `hw01-3`..."""
    names = (f"{assignment_id}-{number}" if number > 1 else assignment_id for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())


def variant_in(folder: Path, assignment_id: str) -> str:
    texts = (file.text for file in _numbered_files(folder, [ANSWERS]))
    return next(filter(None, (name_in(text, assignment_id) for text in texts)), "")


def default_starters(assignment: Assignment) -> list[dict[str, bytes]]:
    """Every form in which the default numbers are handed out."""
    return [
        starter_files(assignment, language, notebook, page)
        for language in LANGUAGES
        for notebook in (False, True)
        for page in ("", FROM_HANDOUT)
    ]


def make_room(
    folder: Path,
    assignment_id: str,
    variant: str,
    names: Sequence[str],
    replaceable: Sequence[Mapping[str, bytes]] = (),
) -> None:
    """Refuse a folder with work on other numbers. Untouched `replaceable` starters are removed."""
    if variant_in(folder, assignment_id) == variant:
        return
    present = _numbered_files(folder, names)
    for file in present:
        forms = (starter[file.name].split() for starter in replaceable if file.name in starter)
        if (folder / file.name).read_bytes().split() not in forms:
            message = _(
                "{file} is for other numbers, so nothing was written. Name a new folder, such as "
                "{folder}.",
                file=folder / file.name,
                folder=unused_folder(assignment_id),
            )
            raise UserError(message)
    for file in present:
        (folder / file.name).unlink()


def _numbered_files(folder: Path, names: Sequence[str]) -> list[File]:
    """The files that may hold a variant's numbers, the most telling first. No write-up does."""
    notebooks = sorted(path.name for path in folder.glob("*.ipynb"))
    forms = [name for name in names if not name.endswith(".md")]
    wanted = dict.fromkeys([*forms, SCRIPT, NOTEBOOK, *notebooks, HANDOUT])
    return [
        File(name, (folder / name).read_bytes()) for name in wanted if (folder / name).is_file()
    ]
