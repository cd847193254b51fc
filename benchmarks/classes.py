"""Builds classes of distinct submissions from the samples under reference/, and times commands."""

import ast
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from nbformat import v4

from grader.authoring.tree import write_tree
from grader.course import Course
from grader.samples import Sample, samples_of

ROOT = Path(__file__).resolve().parent.parent
GRADE = str(Path(sys.executable).with_name("grade"))


def timed(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def cores() -> int:
    return len(os.sched_getaffinity(0))


def uniform_class(assignment: str, size: int, folder: Path, notebooks: bool) -> list[Path]:
    """Right work only, so that every grader can be seen to give it full marks."""
    students = _copies(samples_of(Course(ROOT).assignment(assignment), "right")[:1], size, folder)
    for script in (student / "solution.py" for student in students):
        # A notebook kernel would run the block under `if __name__ == "__main__"`, and we would not.
        nodes = ast.parse(script.read_bytes()).body
        blocks = [ast.unparse(node) for node in nodes if not isinstance(node, ast.If)]
        if notebooks:
            script.unlink()
            cells = [v4.new_code_cell(block) for block in blocks]
            script.with_suffix(".ipynb").write_text(
                v4.writes(v4.new_notebook(cells=cells)), "utf-8"
            )
        else:
            script.write_text("\n".join(blocks), "utf-8")
    return students


def mixed_class(assignment: str, size: int, folder: Path) -> list[Path]:
    """Right and wrong samples in turn, scripts and notebooks alike."""
    chosen = Course(ROOT).assignment(assignment)
    right, wrong = samples_of(chosen, "right"), samples_of(chosen, "wrong")
    turns = [(right, wrong)[n % 2] for n in range(size)]
    return _copies([kind[n // 2 % len(kind)] for n, kind in enumerate(turns)], size, folder)


def _copies(samples: Sequence[Sample], size: int, folder: Path) -> list[Path]:
    students = [folder / f"s{number:05}" for number in range(size)]
    for number, student in enumerate(students):
        write_tree(samples[number % len(samples)].submission().files, student)
        signature = f"\nSTUDENT = {number}\n"  # so that no two can share a result
        for script in student.glob("solution.py"):
            script.write_text(script.read_text("utf-8") + signature, "utf-8")
        for path in student.glob("*.ipynb"):
            notebook = json.loads(path.read_bytes())
            notebook["cells"].append(v4.new_code_cell(signature))
            path.write_text(json.dumps(notebook), "utf-8")
    return students
