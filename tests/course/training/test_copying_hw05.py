"""The steps of docs/experiments.md, which turn hw05 into another task in a course of its own."""

import re
import shutil

import numpy as np
import pytest

from grader.authoring.surprises import surprises, wrong_score
from grader.course import Course
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.samples import samples_of, written_by

pytestmark = pytest.mark.slow

CUBE = [[float(bit) for bit in f"{corner:03b}"] for corner in range(8)]
PARITY = [sum(corner) % 2 for corner in CUBE]
COLUMNS = [f"p{corner:03b}" for corner in range(8)]
EXAMPLE = np.linspace(-0.7, 0.9, 16).round(2).tolist()

EDITS = {
    "rubrics/odd-bits.yaml": {r"(?m)^ +(knowledge|lesson):.*\n": ""},
    "assignments/odd-bits/handout.md": {r".*lesson\.md.*": ""},
    "assignments/odd-bits/handout.zh.md": {r".*lesson\.(zh\.)?md.*": ""},
    "assignments/odd-bits/task.py": {
        r"\nX = .*": f"\nX = np.array({CUBE})",
        r"\nY = .*": f"\nY = np.array({PARITY})",
        r"PROBABILITIES = .*": f"PROBABILITIES = {COLUMNS}",
        r"rate=0.05": "rate=0.03",
        r'"tanh"': '"sigmoid"',
        r"NARROW = 2": "NARROW = 3",
        r"EXAMPLE_WEIGHTS = .*": f"EXAMPLE_WEIGHTS = {EXAMPLE}",
    },
    "reference/wrong/odd-bits/wrong-loss.diff": {r"(?s)--- runs.csv.*": "derive: yes"},
    "reference/odd-bits/solution.py": {
        r"\nX = .*": f"\nX = torch.tensor({CUBE})",
        r"\nY = .*": f"\nY = torch.tensor({PARITY})[:, None]",
        r'"p00", .* "p11"': f"*{COLUMNS}",
        r"lr=0.05": "lr=0.03",
        r"Linear\(2, hidden\), nn.Tanh": "Linear(3, hidden), nn.Sigmoid",
        r"in \(2, 8\)": "in (3, 8)",
    },
}


def test_a_copy_grades_three_bit_parity(checkout, tmp_path):
    for name in ("assignments/hw05", "reference/hw05", "reference/wrong/hw05"):
        shutil.copytree(checkout / name, tmp_path / name.replace("hw05", "odd-bits"))
    for name in ("rubrics/hw05.yaml", "reference/variants/hw05.py"):
        (copy := tmp_path / name.replace("hw05", "odd-bits")).parent.mkdir(exist_ok=True)
        shutil.copy(checkout / name, copy)
    (tmp_path / "assignments/course.yaml").write_text("title: Mine\nknowledge: {}")
    for name, edits in EDITS.items():
        text = (tmp_path / name).read_text("utf-8")
        for old, new in edits.items():
            text, count = re.subn(old, new, text)
            assert count, (name, old)
        (tmp_path / name).write_text(text, "utf-8")
    code = (tmp_path / "reference/odd-bits/solution.py").read_bytes()
    table = written_by({"solution.py": code}, "runs.csv")["runs.csv"].encode()
    (tmp_path / "reference/odd-bits/runs.csv").write_bytes(table)

    course = Course(tmp_path)
    samples = {sample.name: sample for sample in samples_of(course.assignment("odd-bits"))}
    with Grader(course, own_work=True) as grader:
        for sample in (samples["odd-bits"], samples["wrong-loss"]):
            result = grader.grade("odd-bits", sample.submission())
            assert [*surprises(sample, result), *wrong_score(sample, result)] == []
        flipped = {"solution.py": code.replace(b"model(X), Y", b"model(X), 1 - Y")}
        result = grader.grade("odd-bits", submission_from_files(flipped))
        assert list(result.mistakes) == ["wrong-labels"]
