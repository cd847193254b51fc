"""Which variant a submission says that it is for."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.course import Assignment
from grader.course.variants import name_in
from grader.errors import Location
from grader.intake.handed_file import File, kind_of
from grader.intake.main_file import SCRIPT
from grader.intake.names import canonical
from grader.intake.parts import ANSWERS, parts_of
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _

HANDOUT = "handout.md"


@dataclass(frozen=True)
class Markers:
    """The variant named in each file of answers or code, or "". The first one decides."""

    by_file: dict[str, str]
    elsewhere: str = ""  # in the handout or another copy, for work whose own lines were deleted

    @property
    def variant(self) -> str:
        return next(filter(None, self.by_file.values()), self.elsewhere)

    @property
    def others(self) -> list[str]:
        return sorted(set(self.by_file.values()) - {"", self.variant})

    @property
    def notes(self) -> list[Note]:
        """Code often suits any numbers, so it need not name them. Typed answers never do."""
        return [
            Note(
                _(
                    "This file does not say `variant: {name}` as the rest of your work does, but "
                    "it was graded on those numbers.",
                    name=self.variant,
                ),
                Location(file),
            )
            for file, name in self.by_file.items()
            if name != self.variant and (name or not file.endswith((".py", ".ipynb")))
        ]


def markers_in(assignment: Assignment, submission: Submission) -> Markers:
    if not assignment.variants.exist:
        return Markers({})
    files = parts_of(assignment).sort(submission.files, is_attempt=True)
    parts = sorted(
        (f for f in files if f.part and (f.part == ANSWERS or f.kind == ".py")), key=_rank
    )
    # An untouched starter beside real work says nothing of that work. Nor does a spare copy.
    parts = [file for file in parts if file.likeness] or parts
    heard = sorted({file.part: file for file in reversed(parts)}.values(), key=_rank)
    # Another folder may hold a retest, with other numbers.
    folder = PurePosixPath(heard[0].name if heard else "").parent
    beside = [file for file in files if PurePosixPath(file.name).parent == folder]
    others = (name_in(f.text, assignment.id) for f in beside if f.kind in (".py", ".yaml", ".md"))
    by_file = {file.name: name_in(file.text, assignment.id) for file in heard}
    return Markers(by_file, "" if any(by_file.values()) else next(filter(None, others), ""))


def has_numbers(submission: Submission) -> bool:
    """Whether it has code or answers. A write-up or a table alone cannot name a variant."""
    names = submission.files
    return any(kind_of(n) in (".py", ".yaml") or canonical(n).startswith("answers") for n in names)


def _rank(file: File) -> tuple[bool, int, bool, int, bool, str]:
    is_usual = file.name.rpartition(".")[0] == (file.part or SCRIPT).rpartition(".")[0]
    depth = file.name.count("/")
    return (
        file.part != ANSWERS,
        -file.likeness,
        not is_usual,
        depth,
        file.name != file.part,
        file.name,
    )
