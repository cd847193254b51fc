import ast
import json
import subprocess
import sys

import pytest

from grader.authoring.faults import faulty_versions
from grader.authoring.mutants import mutants_of
from grader.authoring.tree import write_tree
from grader.course import Course, load_course
from grader.intake import read_program, read_submission
from grader.samples import Edits

RUBRIC = "title: Tiny\npoints: 10\nitems: [{id: only, title: Only, points: 10}]"
CHECKS = '''
import pytest
from grader.checks import check, expect

@pytest.fixture(scope="module")
def total(student):
    return student.total(3)

@check("only")
def test_total(total):
    """Adds up."""
    expect(total, 6)

@check("only")
def test_again(total):
    """Adds up."""
    expect(total, 6)
'''
CODE = '''\
def total(n, scale=1):
    """1 + 2 + ... + n"""
    result = 0
    while n > 0:
        result += n
        n -= 1
    print(result + 1)
    return result * scale
'''
EXPERIMENT = (
    "curve = [total(n) + 1 for n in range(3)]\nif __name__ == '__main__':\n    total(2 + 2)\n"
)


def course_with(folder, reference):
    files = {
        "assignments/course.yaml": "title: Tiny",
        "assignments/hw/test_hidden.py": CHECKS,
        "rubrics/hw.yaml": RUBRIC,
        **{f"reference/hw/{name}": text for name, text in reference.items()},
    }
    write_tree({name: text.encode() for name, text in files.items()}, folder)
    return Course(folder)


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"nbformat": 4, "cells": cells})


@pytest.mark.parametrize(
    ("source", "faults"),
    [
        ("y = (a) + (b)", {"y = (a) - (b)"}),
        ("y = x.softmax(dim=-1)", {"y = x.softmax(dim=0)"}),
        ("y = x.sum(1)", {"y = x.sum(0)", "y = x.mean(1)"}),
        ("y = é @ w.T", {"y = é * w.T", "y = é @ w"}),
        ("optimiser.zero_grad()", {"pass"}),
        (
            "y = f(0.5, 2, True)",
            {"y = f(1.0, 2, True)", "y = f(0.5, 3, True)", "y = f(0.5, 2, False)"},
        ),
        ("if step % 10 == 0:\n    print(step + 1)", set()),
        ("def f(x: Literal[1]):\n    'Adds.'\n    assert x > 1", set()),
    ],
)
def test_the_faults_that_are_made(source, faults):
    assert set(faulty_versions(source, ast.parse(source).body)) == faults


@pytest.mark.parametrize(
    "reference",
    [
        {"solution.py": CODE + EXPERIMENT},
        {"solution.ipynb": notebook("%matplotlib inline\n" + CODE, EXPERIMENT)},
        {"solution.py": "from pack.sums import total", "pack/sums.py": CODE},
    ],
)
def test_scripts_notebooks_and_packages_get_the_same_faults(tmp_path, reference):
    mutants = mutants_of(course_with(tmp_path, reference).assignment("hw"))
    assert len(mutants) == 10
    assert any(m.diff.endswith("\n-        n -= 1\n+        n += 1") for m in mutants)


def test_every_diff_applies_and_changes_the_code():
    for assignment in map(load_course().assignment, ("hw01", "hw05")):
        reference = read_submission(assignment.reference)
        programs = {repr(read_program(reference))}
        for mutant in (mutants := mutants_of(assignment)):
            files = Edits(mutant.diff, "mutant").apply(dict(reference.files))
            programs.add(repr(read_program(type(reference)(files))))
        assert len(programs) == len(mutants) + 1 > 5


def test_only_the_survivor_is_listed_though_some_never_end(tmp_path):
    course_with(tmp_path, {"solution.ipynb": notebook(CODE, EXPERIMENT)})
    command = [sys.executable, "-m", "grader", "validate", "--mutants", "--course", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.endswith(
        "# solution.ipynb, cell 1, line 8 keeps full marks\n--- solution.ipynb\n"
        "-    return result * scale\n+    return result / scale\n\n"
        "hw: faults that keep full marks: 1 of 10\n"
    )
