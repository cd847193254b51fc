from textwrap import dedent

import pytest

from grader.authoring.tree import write_tree
from grader.course import Course
from grader.errors import CourseError
from grader.grading import Grader
from grader.intake import Submission

RUBRIC = """
title: Tiny
points: 20
forbid: [{}]
items:
  - {{id: first, title: First, points: 10}}
  - {{id: second, title: Second, points: 10}}
"""
FORBIDDEN = {
    "hw": "torch.nn.functional.softmax, torch.nn.MultiheadAttention, torch.optim.Adam, "
    "torch.matmul, numpy.exp",
    "whole": "torch.nn.functional, statistics",
    "no-torch": "torch",
    "typo": "torch.nn.MultiHeadAttention",
}
CHECKS = '''
from grader.checks import check

@check("first")
def test_first(student):
    """Runs."""
    student.first()

@check("first")
def test_beside_first(student):
    """Never reaches the call, and is lost with its item."""
    student.second()

@check("second")
def test_second(student):
    """Runs."""
    student.second()
'''
CATCHING = '''
from contextlib import suppress
import pytest
from grader.checks import SubmissionError, check, fail

@pytest.fixture(scope="session")
def shared(student):
    with suppress(SubmissionError):
        student.first()

@check("first")
def test_first(student):
    """Passes, or fails for a reason of its own."""
    with suppress(SubmissionError):
        student.first()
    if student.second() == 2:
        fail("Half right.", credit=0.5)

@check("second")
def test_second(student):
    """Runs."""
    student.second()

@check("third")
def test_third(shared):
    """Makes the fixture."""

@check("fourth")
def test_fourth(request):
    """Finds the fixture made."""
    request.getfixturevalue("shared")
'''
BODIES = '''
from grader.checks import like_reference

@like_reference("first")
def test_first():
    """Is a softmax."""
    import torch
    from lm.model import soft
    return soft(torch.ones(2)), torch.softmax(torch.ones(2), 0)

@like_reference("second")
def test_second():
    """Uses it only in the check, and in given code."""
    import torch
    from lm import model, tools
    return tools.helper(torch.ones(2, 2)), torch.ones(2).softmax(0), callable(model)
'''
GIVEN = """
import torch
def helper(x):
    return torch.softmax(x, 0) @ x.T
def head():
    return torch.nn.Sequential(torch.nn.Softmax(0))
def layer():
    return torch.nn.MultiheadAttention(2, 1)
"""
HEAD = """\
import functools, copy, numpy as np, torch, torch.nn as nn, torch.nn.functional as F, tools
x = torch.ones(2, 2)
def second(): return 1
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    files = {"assignments/course.yaml": "title: Tiny"}
    for id, names in FORBIDDEN.items():
        files[f"rubrics/{id}.yaml"] = RUBRIC.format(names)
        files[f"assignments/{id}/test_hidden.py"] = CHECKS
        files[f"assignments/{id}/given/tools.py"] = GIVEN
    files["rubrics/catching.yaml"] = RUBRIC.format("torch.softmax").replace("20", "40") + "".join(
        f"  - {{id: {id}, title: More, points: 10}}\n" for id in ("third", "fourth")
    )
    files["assignments/catching/test_hidden.py"] = CATCHING
    files["assignments/catching/given/tools.py"] = GIVEN
    files["rubrics/body.yaml"] = RUBRIC.format("torch.softmax") + "files: [lm/*.py]"
    files["assignments/body/test_hidden.py"] = BODIES
    files["assignments/body/given/lm/tools.py"] = GIVEN
    files["reference/body/lm/model.py"] = "def soft(x): return x.exp() / x.exp().sum()"
    root = tmp_path_factory.mktemp("course")
    write_tree({name: text.encode() for name, text in files.items()}, root)
    with Grader(Course(root)) as grader:
        yield grader


def graded(grader, code, id="hw", **modules):
    files = {f"{name}.py": text.encode() for name, text in modules.items()}
    return grader.grade(id, Submission(files | {"solution.py": (HEAD + dedent(code)).encode()}))


def assert_costs_first(result):
    assert [item.score for item in result.items] == [0, 10]
    finding = result.items[0].checks[0].feedback.findings[0]
    assert "forbids" in str(finding.message)
    assert result.items[0].mistakes == ["forbidden-call"]
    assert result.items[0].message == finding.message
    assert finding.where.source.endswith("# here")


@pytest.mark.parametrize(
    "code",
    [
        "def first(): F.softmax(x, 0)  # here",
        "from torch.nn.functional import softmax as s\ndef first(): s(x, 0)  # here",
        "def first(): getattr(F, 'soft' + 'max')(x, 0)  # here",
        "def first(): x.softmax(0)  # here",
        "def first(): torch.special.softmax(x, 0)  # here",
        "def first(): torch.ops.aten.softmax.int(x, 0)  # here",
        "def first(): eval('torch.softmax(x, 0)')  # here",
        "def first(): torch.vmap(torch.softmax)(x, dim=0)  # here",
        "def first(): x @ x  # here",
        "def first(): np.exp(1)  # here",
        "first = functools.partial(F.softmax, x, 0)  # here",
        "def first():\n    try:\n        F.softmax(None)  # here\n    except BaseException: pass",
        "def first(): nn.modules.activation.MultiheadAttention(2, 1)  # here",
        "class Mine(nn.MultiheadAttention): pass\ndef first(): Mine(2, 1)  # here",
        "layer = nn.MultiheadAttention(2, 1)\ndef first(): layer(x, x, x)  # here",
        "a = copy.deepcopy(nn.MultiheadAttention(2, 1))\ndef first(): a(x, x, x)  # here",
        "a = nn.TransformerEncoderLayer(2, 1).self_attn\ndef first(): a(x, x, x)  # here",
        "adam = torch.optim.Adam([x])\ndef first(): adam.step()  # here",
        "first = x.softmax(0).tolist  # here",
        "def first(): nn.Softmax(0)(x)  # here",
        "net = nn.Sequential(nn.Softmax(0))\ndef first(): net(x)  # here",
    ],
)
def test_a_forbidden_call_costs_the_item_that_reaches_it(grader, code):
    assert_costs_first(graded(grader, code))


def test_in_any_file(grader):
    mine = "import torch\ntorch.ones(1).softmax(0)\ndef f(x): return x.softmax(0)  # here"
    code = "def first():\n    import mine\n    mine.f(x)\ndef second():\n    import mine"
    assert_costs_first(graded(grader, code, mine=mine))


@pytest.mark.parametrize(
    "code",
    [
        "from torch import softmax  # F.softmax(x)\ndef first(): pass",
        "def first(): pass\nassert torch.allclose(F.softmax(x, 0), x / 2)",
        "def first(): pass\ndef unused(): F.softmax(x, 0)",
        "theirs = nn.MultiheadAttention(2, 1)\ndef first(): return x if x.ndim else theirs",
        "def first(): nn.TransformerEncoderLayer(2, 1)(x), F.gumbel_softmax(x)",
        "def first(): torch.optim.AdamW([x]).step()",
        "def first(): nn.LogSoftmax(0)(x), nn.Linear(2, 2)(x), tools.head()(x)",
        "def first(): tools.helper(x), tools.layer()(x, x, x)",
        "def softmax(x): return x.exp() / x.exp().sum()\ndef first(): softmax(x)",
    ],
)
def test_what_costs_nothing(grader, code):
    assert graded(grader, code).score == 20


@pytest.mark.parametrize(
    "code",
    [
        "def soft(x): return softmax(x, 0)  # here",
        "soft = functools.partial(softmax, dim=0)  # here",
        "def soft(x): return x / 2\nassert (softmax(ones(2), 0) == soft(ones(2))).all()",
    ],
)
def test_a_bodys_own_calls_are_not_the_students(grader, code):
    model = f"import functools\nfrom torch import ones, softmax\n{code}"
    result = grader.grade("body", Submission({"lm/model.py": model.encode()}))
    if "# here" in code:
        assert_costs_first(result)
    else:
        assert result.score == 20


def test_a_package_is_watched_from_its_import(grader):
    assert_costs_first(graded(grader, "def first(): torch.ones(1)  # here", "no-torch"))
    assert graded(grader, "def first(): np.ones(1), tools.helper(x)", "no-torch").score == 20


def test_a_whole_module_can_be_forbidden(grader):
    assert_costs_first(graded(grader, "def first(): F.linear(x, x)  # here", "whole"))
    late = "from statistics import mean\ndef first(): mean([1])  # here"
    assert_costs_first(graded(grader, late, "whole"))
    assert graded(grader, "def first(): nn.Linear(2, 2)(x).relu()", "whole").score == 20


def test_an_unknown_name_is_the_courses_fault(grader):
    with pytest.raises(CourseError, match="MultiHeadAttention"):
        graded(grader, "def first(): pass", "typo")


@pytest.mark.parametrize("second", [1, 2])
def test_a_check_or_fixture_that_catches_the_error_still_loses_its_item(grader, second):
    code = f"def first(): return x.softmax(0)  # here\ndef second(): return {second}"
    result = graded(grader, code, "catching")
    assert [item.score for item in result.items] == [0, 10, 0, 0]
    for item in (result.items[0], *result.items[2:]):
        assert item.mistakes == ["forbidden-call"]
        assert item.checks[0].feedback.findings[0].where.source.endswith("# here")
    assert graded(grader, "def first(): raise ValueError", "catching").score == 40
