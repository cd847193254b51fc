"""A student's copies of the given files are no part of their work."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from grader.course import FileRules
from grader.course.given import code_print
from grader.errors import Location, SubmissionError
from grader.intake.bounds import MAX_CODE_BYTES
from grader.intake.contents import without
from grader.intake.names import Tree, canonical
from grader.intake.sources import Entry
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _


def given_copies(names: Collection[str], rules: FileRules) -> dict[str, str]:
    """The given file that each copy stands for. Copies lie at the top, or beside the main file."""
    if not rules.given:
        return {}
    originals = {name.casefold(): name for name in rules.given}
    mains = [name for name in names if _may_be_main(name) and not rules.files]
    folders = {"", *(name[: name.rfind("/") + 1] for name in mains[:20])}
    return {
        name: original
        for name in names
        for folder in folders
        if name.startswith(folder) and (original := originals.get(name[len(folder) :].casefold()))
    }


def without_copies(entries: list[Entry], rules: FileRules) -> tuple[list[Entry], list[Note]]:
    """The notes name each module that the student has edited."""
    copies = given_copies([entry.name for entry in entries], rules)
    message = _("This file is given by the course, so it is graded without your changes.")
    notes = [
        Note(message, Location(entry.name))
        for entry in entries
        if entry.name in copies and _is_edited(entry, rules.given[copies[entry.name]])
    ]
    return [entry for entry in entries if entry.name not in copies], notes


def without_given(submission: Submission, rules: FileRules) -> Submission:
    """For work that was stored before a file became a given one."""
    if not (copies := given_copies(submission.files, rules)):
        return submission
    return replace(submission, files=without(submission.files, copies))


def uncovered(names: Collection[str], given: Mapping[str, object]) -> list[str]:
    """Those of `names` that can lie among the given files, and hide none of them from `import`."""
    tree = Tree(given)
    taken = {name.casefold() for name in given}
    taken |= {f"{name[:-3]}/__init__.py" for name in taken if name.endswith(".py")}
    return [name for name in names if name.casefold() not in taken and tree.add(name)]


def _may_be_main(name: str) -> bool:
    return canonical(name) == "solution.py" or canonical(name).endswith(".ipynb")


def _is_edited(entry: Entry, original_print: str) -> bool:
    try:
        return bool(original_print) and (
            entry.size > MAX_CODE_BYTES or code_print(entry.read()) != original_print
        )
    except SubmissionError:
        return False
