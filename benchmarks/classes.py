"""The classes that are timed, and whether their grades came out right."""

import json
from dataclasses import dataclass
from pathlib import Path

from measure import ROOT
from nbformat import v4
from students import Cohort, Work

from grader.authoring.tree import write_tree
from grader.course import Assignment, Course
from grader.samples import samples_of


@dataclass(frozen=True)
class Samples:
    """A course's right and wrong samples in turn, each marked so that no two share a result."""

    assignment: str
    size: int = 60
    course: Path = ROOT

    def write(self, size: int, folder: Path) -> list[Work]:
        assignment = Course(self.course).assignment(self.assignment)
        kinds = samples_of(assignment, "right"), samples_of(assignment, "wrong")
        students = []
        for number in range(size):
            kind, student = kinds[number % 2], folder / f"s{number:05}"
            sample = kind[number // 2 % len(kind)]
            write_tree(sample.submission().files, student)
            _sign(student, f"\nSTUDENT = {number}\n")
            students.append(Work(student, sample.mistake))
        return students


CLASSES: dict[str, Cohort | Samples] = {
    "hw05-real": Cohort("hw05", 60, ("wrong-learning-rate",)),
    "hw05-plain": Cohort("hw05", 60, experiments=False, script_share=0.5),
    "hw01": Cohort("hw01", 200, ("no-activation", "bias-not-counted"), script_share=0.3),
    **{
        rubric.stem: Samples(rubric.stem, course=ROOT / "examples")
        for rubric in sorted(ROOT.glob("examples/rubrics/*.yaml"))
    },
}


def require_right_grades(assignment: Assignment, students: list[Work], out: Path) -> None:
    """Right work has every automatic point, and wrong work loses some and is told its mistake."""
    automatic = {item.id for item in assignment.rubric.items if not item.review}
    reports = out / assignment.id
    for student in students:
        result = json.loads((reports / student.folder.name / "result.json").read_bytes())
        is_full = all(i["score"] == i["max_score"] for i in result["items"] if i["id"] in automatic)
        assert is_full == (student.mistake is None), student
        assert is_full or student.mistake in result["mistakes"], student
        assert result["isolation"] != "none"


def _sign(student: Path, signature: str) -> None:
    for script in student.rglob("*.py"):
        script.write_text(script.read_text("utf-8") + signature, "utf-8")
    for path in student.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["cells"].append(v4.new_code_cell(signature))
        path.write_text(json.dumps(notebook), "utf-8")
