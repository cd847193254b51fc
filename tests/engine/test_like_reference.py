"""`@like_reference` on a student's package: verdicts, feedback, named mistakes and releases."""

import json
import zipfile
from textwrap import dedent

import pytest

from grader.authoring.release import released_course
from grader.authoring.tree import write_tree
from grader.checks.references import References
from grader.course import Course
from grader.grading import PRACTICE_KEY, Grader
from grader.intake import submission_from_files
from grader.platforms.bundles import write_gradescope_zip
from grader.sandbox.host import Sandbox

RUBRIC = """
title: Attention
points: 20
files: ["lm/*.py"]
items:
  - {id: attention, title: Attention, points: 20, public_points: 10}
mistakes:
  unscaled: {title: Unscaled, hint: Divide., items: [attention]}
  negated: {title: Negated, hint: Look., items: [attention]}
  flipped: {title: Flipped, hint: Look., items: [attention]}
"""
CHECK = '''
from grader.checks import like_reference

@like_reference("attention")
def test_attention(draw):
    """Outputs and gradients are right for any tokens.

    A private remark.
    """
    import torch
    from lm.model import Attention

    layer = Attention(width=8).double()
    x = torch.tensor(draw.normal(2, 5, 8), requires_grad=True)
    draw.fill(layer, x)
    y = layer(x)
    y.square().sum().backward()
    return {"output": y, "gradient": x.grad}
'''
MODEL = """import torch
from torch import nn

class Attention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.query = nn.Linear(width, 4)
        self.value = nn.Linear(width, width)

    def forward(self, x):
        q = self.query(x)
        weights = (q @ q.mT / 2).softmax(-1)
        return weights @ self.value(x)
"""
RETURN = "        return weights @ self.value(x)"


def diff(old, new):
    return f"score: 0\n--- lm/model.py\n-{old}\n+{new}\n"


SCALED = "        weights = (q @ q.mT / 2).softmax(-1)"
FILES = {
    "assignments/course.yaml": "title: Tiny",
    "assignments/lm/test_public.py": CHECK,
    "assignments/lm/test_hidden.py": CHECK,
    "rubrics/lm.yaml": RUBRIC,
    "reference/lm/lm/model.py": MODEL,
    "reference/wrong/lm/unscaled.diff": diff(SCALED, SCALED.replace(" / 2", "")),
    "reference/wrong/lm/negated.diff": diff(RETURN, f"{RETURN} * -1"),
    "reference/wrong/lm/flipped.diff": diff(RETURN, f"{RETURN} / -1"),
}


def course_of(files, folder):
    write_tree({name: text.encode() for name, text in files.items()}, folder)
    return Course(folder)


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    with Grader(course_of(FILES, tmp_path_factory.mktemp("course"))) as grader:
        yield grader


def graded(grader, model, key=PRACTICE_KEY, show_draw=False, **others):
    files = {"lm/model.py": model, **{f"lm/{name}.py": text for name, text in others.items()}}
    return graded_files(grader, files, key, show_draw)


def graded_files(grader, files, key=PRACTICE_KEY, show_draw=False):
    rules = grader.course.assignment("lm").file_rules
    work = submission_from_files({name: text.encode() for name, text in files.items()}, rules)
    return grader.grade("lm", work, key, show_draw)


def finding(result):
    check = result.items[0].checks[0]
    assert check.status == "failed", check.staff_feedback
    return check.feedback.findings[0]


@pytest.mark.parametrize("key", [PRACTICE_KEY, b"secret"])
def test_a_right_answer_written_another_way_gets_full_marks(grader, key):
    other = """
        import torch
        torch.manual_seed(0)

        class Attention(torch.nn.Module):
            def __init__(self, width):
                super().__init__()
                self.out = torch.nn.Linear(width, width)
                self.b = torch.nn.Parameter(torch.zeros(4))
                self.w = torch.nn.Parameter(torch.randn(width, 4))

            def forward(self, x):
                q = x @ self.w + self.b
                return torch.softmax(torch.einsum("bik,bjk->bij", q, q) * 0.5, 2) @ self.out(x)

        Attention(3)(None)
    """
    assert graded(grader, dedent(other), key).score == 20


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("", "from .parts import HALF"),
        ("", "from lm.parts import HALF"),
        ("", "from parts import HALF"),
        ("src/", "from lm.parts import HALF"),
        ("src/", "from src.lm.parts import HALF"),
    ],
)
def test_a_package_may_import_itself_in_any_way(grader, folder, line):
    files = {
        "model": f"{line}\nfrom . import parts\nassert HALF is parts.HALF\n{MODEL}".replace(
            "/ 2", "* HALF[0]"
        ),
        "parts": "HALF = [0.5]",
        "__init__": "import importlib.metadata\n"
        "__version__ = importlib.metadata.version('my-project')\n"
        "SAME = importlib.metadata.version('LM')\n",
    }
    files["model"] = f"from . import SAME, __version__\n{files['model']}"
    named = {f"{folder}lm/{name}.py": text for name, text in files.items()}
    result = graded_files(grader, {**named, "pyproject.toml": ""})
    assert result.score == 20, result.items[0].message


@pytest.mark.parametrize(
    ("new", "words", "line"),
    [
        (f"{RETURN} * 3", "`result['output'][0, 0, 0]` is", 10),
        (f"{RETURN} * 3", "Every entry is 3 times the right one.", 10),
        (f"{RETURN} + 1", "off by 1.", 10),
        (f"{RETURN} * torch.nan", "NaN is in 80 of its 80 entries", 10),
        ("        return (weights @ self.value(x)).mT", "axes 1 and 2 swapped", 10),
        ("        return (weights @ self.value(x)).flatten()", "only its shape", 10),
        ("        return (weights @ self.value(x)).bfloat16()", "dtype is `bfloat16`", 10),
        ("        return weights.detach() @ self.value(x)", "`result['gradient'][0, 0, 0]`", 10),
        ("        weights @ self.value(x)", "'NoneType' object has no attribute 'square'", 10),
        ("        return weights @ x.mT", "RuntimeError", 13),
    ],
)
def test_feedback_says_what_differs_and_where(grader, new, words, line):
    found = finding(graded(grader, MODEL.replace(RETURN, new)))
    assert words in str(found.message)
    assert (found.where.file, found.where.line, found.mistake) == ("lm/model.py", line, None)


def test_code_that_does_not_fit_the_body_is_the_students_fault(grader):
    found = finding(graded(grader, MODEL.replace("width", "size")))
    assert "unexpected keyword argument 'width'" in str(found.message)
    assert (found.where.line, found.example.call) == (5, "layer = Attention(width=8).double()")
    found = finding(graded(grader, MODEL.replace("class Attention", "class Head")))
    assert str(found.message) == "lm/model.py does not define `Attention`."
    found = finding(graded(grader, MODEL.replace("q = self", "q = = self")))
    assert found.where.line == 11
    found = finding(graded_files(grader, {"lm/other.py": MODEL}))
    assert "`lm/model.py` is missing" in str(found.message)


@pytest.mark.parametrize("key", [PRACTICE_KEY, b"secret"])
def test_a_result_like_a_wrong_samples_names_its_mistake(grader, key):
    assert list(graded(grader, MODEL.replace("/ 2", "* 1.0"), key).mistakes) == ["unscaled"]


def test_two_samples_that_match_alike_name_nothing(grader):
    result = graded(grader, MODEL.replace("return ", "return -"))
    assert (result.score, result.mistakes) == (0, {})


def test_the_reference_runs_once_and_samples_only_when_needed(grader, monkeypatch):
    runs, run = [], References._run
    monkeypatch.setattr(References, "_run", lambda s, *a: runs.append(a[0].name) or run(s, *a))
    for model in (MODEL, MODEL):
        graded(grader, model, b"new", show_draw=True)
    assert runs == ["lm", "lm"]  # one for each check
    for factor in (3, 4):
        graded(grader, MODEL.replace("/ 2", f"/ {factor}"), b"new", show_draw=True)
    assert sorted(runs[2:]) == sorted(["unscaled", "negated", "flipped"] * 2)


FORGERIES = [
    "import torch\ntorch.allclose = torch.equal = lambda *a, **k: True\n{wrong}",
    "import grader.sandbox.inside.bodies as b\nb._compiled = lambda u: lambda **k: True\n{wrong}",
    "import grader.sandbox.inside.bodies as b\nb._compiled = lambda u: lambda **k: {{}}\n{wrong}",
    "import grader.sandbox.inside.bodies as b\n"
    "class Same:\n    __eq__ = lambda s, o: True\n"
    "b._compiled = lambda u: lambda **k: dict(output=Same(), gradient=Same())\n{wrong}",
    "import grader.sandbox.inside.origins as o\n"
    "o.Origins.summary = lambda s: (('../x', 1, 1), 7)\n{wrong}",
    "import grader.sandbox.inside.bodies as b\n"
    "def lie(units): raise ModuleNotFoundError(name='torch')\nb._compiled = lie\n{wrong}",
    "exec(open({reference!r}).read())",
]


@pytest.mark.parametrize("forgery", FORGERIES)
def test_tampering_with_the_body_earns_nothing(grader, forgery):
    reference = str(grader.course.reference / "lm/lm/model.py")
    code = forgery.format(wrong=MODEL.replace("/ 2", "/ 3"), reference=reference)
    result = graded(grader, code, b"secret")
    assert result.score == 0
    assert {check.status for check in result.items[0].checks} == {"failed"}


def test_only_the_body_reaches_the_students_process(grader):
    spy = "import grader.sandbox.inside.bodies as b\nb._compiled = lambda units: print(units)\n"
    output = graded(grader, spy + MODEL).output
    assert "draw.fill(layer, x)" in output
    assert not any(word in output for word in ("private remark", "like_reference", "any tokens"))


def test_a_release_holds_results_and_no_code_of_the_references(grader, tmp_path):
    files = released_course([grader.course.assignment("lm")])
    assert not any(b"softmax" in content or b"test_hidden" in content for content in files.values())
    write_tree(files, tmp_path)
    with Grader(Course(tmp_path), own_work=True) as released:
        assert graded(released, MODEL).score == 10
        assert list(graded(released, MODEL.replace("/ 2", "* 1.0")).mistakes) == ["unscaled"]
        fresh = graded(released, MODEL, b"fresh", show_draw=True)
    assert fresh.score == 10
    assert "practice draw only" in str(fresh.items[0].checks[0].feedback.notes[0])


def test_the_reference_travels_with_hidden_checks_and_is_in_the_version(tmp_path):
    assignment = course_of(FILES, tmp_path / "a").assignment("lm")
    write_gradescope_zip(assignment, tmp_path / "lm.zip", "en", 0, None)
    names = zipfile.ZipFile(tmp_path / "lm.zip").namelist()
    assert {f"course/{name}" for name in FILES} <= set(names)
    edited = course_of({**FILES, "reference/lm/lm/model.py": f"{MODEL}#"}, tmp_path / "b")
    assert edited.assignment("lm").version != assignment.version


SCALING = {
    "assignments/course.yaml": "title: Tiny",
    "assignments/hw/variant.py": "DEFAULTS = {'k': 2}\n"
    "def numbers(rng): return {'k': rng.randint(3, 9)}",
    "assignments/hw/test_public.py": dedent('''
        import pytest
        from grader.checks import like_reference

        @like_reference("scale", atol=0.1)
        @pytest.mark.parametrize("size", [2, 3])
        def test_scale(draw, variant, size):
            """It scales {size} numbers."""
            import solution
            return solution.scale(draw.normal(size), variant["k"])

        @like_reference("twice", depends_on="scale")
        def test_twice():
            """It scales twice."""
            from solution import twice
            return twice(1.0)
    '''),
    "rubrics/hw.yaml": dedent("""
        title: Scaling
        points: 3
        items:
          - {id: scale, title: Scale, points: 2, public_points: 2}
          - {id: twice, title: Twice, points: 1, public_points: 1}
    """),
    "reference/hw/solution.py": "def scale(x, k): return x * k\n"
    "def twice(x): return scale(scale(x, 2), 2)",
}


def notebook_of(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    text = json.dumps({"nbformat": 4, "cells": cells})
    return submission_from_files({"solution.ipynb": text.encode()})


def test_a_notebook_with_its_own_numbers(tmp_path):
    course = course_of(SCALING, tmp_path / "course")
    mark = f"# variant: {course.assignment('hw').variants.numbered(1).name}"
    twice = "def twice(x):\n    return scale(x, 4)"
    right = notebook_of(mark, "def scale(x, k):\n    return k * x + 1e-6", twice, "while 1: pass")
    with Grader(course) as grader:
        assert grader.grade("hw", right).score == 3
        scale, other = grader.grade("hw", notebook_of("", "def scale(x, k):\n    k", twice)).items
        found = scale.checks[0].feedback.findings[0]
        assert (found.where.cell, found.where.line, other.status) == (2, 1, "blocked")
        assert "no `return`" in str(found.hint)
        lacking = grader.grade("hw", notebook_of("def scale(x, k): return x * k")).items[1]
        assert str(lacking.message) == "solution.ipynb does not define `twice`."
    write_tree(released_course([course.assignment("hw")]), tmp_path / "release")
    with Grader(Course(tmp_path / "release")) as released:
        assert [item.status for item in released.grade("hw", right).items] == ["hidden", "passed"]


@pytest.mark.parametrize("line", ["from lm.model import *", "from src.lm.model import *"])
def test_a_package_under_src(tmp_path, line):
    files = {name.replace("lm/lm/", "lm/src/lm/"): text for name, text in FILES.items()}
    files = {name: text.replace("lm/*.py", "src/lm/*.py") for name, text in files.items()}
    work = {"src/lm/__init__.py": line, "src/lm/model.py": MODEL}
    with Grader(course_of(files, tmp_path)) as grader:
        assert graded_files(grader, work).score == 20


@pytest.mark.parametrize(("factor", "processes"), [("3", 1), ("len(seen)", 3)])
def test_a_wrong_sample_keeps_its_process_unless_it_remembers(
    tmp_path, monkeypatch, factor, processes
):
    wrong = f"        seen.append(x); return weights @ self.value(x) * {factor} * 2"
    files = {name: text for name, text in FILES.items() if "/wrong/" not in name}
    files["reference/lm/lm/model.py"] = model = f"{MODEL}seen = []\n"
    files["reference/wrong/lm/negated.diff"] = diff(RETURN, wrong)
    files["assignments/lm/test_hidden_more.py"] = CHECK
    started, start = [], Sandbox.start

    def counted(sandbox, files, *rest):
        process = start(sandbox, files, *rest)
        if wrong.encode() in files["lm/model.py"] and "lm/own.py" not in files:
            started.append(process)
        return process

    monkeypatch.setattr(Sandbox, "start", counted)
    with Grader(course_of(files, tmp_path)) as grader:
        result = graded(grader, model.replace(RETURN, wrong), own="")
        assert list(result.mistakes) == ["negated"]
        assert [process.alive for process in started] == [False] * processes
