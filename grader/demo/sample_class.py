"""A sample class for `grade batch`: its students, and their work on one assignment."""

from __future__ import annotations

import random
from collections.abc import Mapping
from pathlib import Path

from grader.authoring.tree import write_tree
from grader.course import Assignment, Course
from grader.errors import UserError
from grader.gradebook import Gradebook, Student
from grader.samples import samples_of
from grader.text import _

Files = Mapping[str, bytes]

_MARK = ".grade-demo"


def first_with_samples(course: Course) -> Assignment:
    """Best for a demonstration is a regular assignment with samples of known mistakes."""

    def drawbacks(each: Assignment) -> tuple[bool, ...]:
        return not samples_of(each, "wrong"), each.rubric.optional, each.id in course.outline.first

    return min(course.assignments(), key=drawbacks)


class SampleWork:
    """An assignment's samples, to be handed in."""

    def __init__(self, assignment: Assignment, choose: random.Random) -> None:
        self.right = [sample.submission().files for sample in samples_of(assignment, "right")]
        self._wrong = [sample.submission().files for sample in samples_of(assignment, "wrong")]
        self._choose = choose
        choose.shuffle(self._wrong)

    def any(self) -> Files:
        return self.mistaken() if self._choose.random() < 0.6 else self.right[0]

    def mistaken(self) -> Files:
        """In a real class, a few mistakes are common and the rest are rare."""
        weights = [1 / rank**1.3 for rank in range(1, len(self._wrong) + 1)]
        return self._choose.choices(self._wrong, weights)[0] if self._wrong else self.right[0]


def build_class(assignment: Assignment, folder: Path, size: int, language: str) -> Path:
    """Write the submissions under `folder`, and return their place."""
    claim(folder, assignment, f"{assignment.id} {size}")
    work = SampleWork(assignment, random.Random(0))
    right = work.right
    unusual: dict[int, Files] = {
        **{3 * rank: files for rank, files in enumerate(right[1:], 1)},
        11: right[min(1, len(right) - 1)],  # a copy of student 3's
        7: assignment.starter(language),
        13: {"work.zip": b"PK\x03\x04 an upload that was cut short"},
    }
    submissions = folder / "submissions"
    for number, student in enumerate(sample_students(size)[:-1], 1):  # the last hands in nothing
        write_tree(unusual[number] if number in unusual else work.any(), submissions / student.id)
    return submissions


def enrol_class(out: Path, size: int) -> None:
    with Gradebook(out, create=True) as book, book.transaction():
        for student in sample_students(size):
            book.roster.enrol(student, who="demo")


def sample_students(size: int) -> list[Student]:
    return [
        Student(f"s{number:03}", f"Student {number:02}", section="BA"[number % 2])
        for number in range(1, size + 1)
    ]


def claim(folder: Path, assignment: Assignment, recipe: str) -> None:
    """Sample students must never end up in a real class's folder."""
    if not assignment.reference.is_dir():
        message = _(
            "The demo is made from sample work in `reference/{id}/`, which this course does not "
            "have.",
            id=assignment.id,
        )
        raise UserError(message)
    mark = folder / _MARK
    is_ours = mark.is_file() and mark.read_text("utf-8") == recipe
    if not is_ours and folder.is_dir() and any(folder.iterdir()):
        message = _("{folder} already holds other files. Name a new folder.", folder=folder)
        raise UserError(message)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mark.write_text(recipe, "utf-8")
