"""Watching in each style of check, what the reference excuses, and what a check may ask for."""

import json
import shutil

import pytest

from grader.authoring.release import released_course
from grader.authoring.tree import write_tree
from grader.authoring.validate import problems_by_assignment
from grader.checks.training import reruns
from grader.course import Course
from grader.disclosure import Audience, to_json
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.platforms.bundles import write_gradescope_zip
from grader.reports.outline import first_fix
from grader.sandbox.session import Session

RIGHT = """import torch
from torch import nn

def build():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv1d(1, 2, 2), nn.Flatten(), nn.Linear(4, 1))

def train(model, x, steps):
    opt = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(steps):
        opt.zero_grad()
        loss = (model(x) - 1).square().mean()
        loss.backward()
        opt.step()
    return loss.item()
"""
NO_ZERO = RIGHT.replace("opt.zero_grad()", "pass")
HEAD_ONLY = RIGHT.replace("model.parameters()", "model[2].parameters()")
FROZEN = RIGHT.replace("    opt = ", "    model[0].requires_grad_(False)\n    opt = ")
MISSING = {"missing-zero-grad": "loss.backward()"}

LIKE = '''
@like_reference("training")
def test_train(draw):
    """Trains."""
    import torch
    import solution

    x, held = torch.tensor(draw.normal(2, 8, 1, 3)).float()
    draw.hold_out(held)
    solution.HELD = held
    return solution.train(solution.build(), x, 5)
'''
FAILS = '''
@inside
def trained(steps):
    import torch
    import solution

    return solution.train(solution.build(), torch.rand(8, 1, 3), steps)

@check("training")
@pytest.mark.parametrize("steps", [300, 301])
def test_train(steps):
    """Trains."""
    trained(steps)
    fail("Unrelated.")
'''
ASKS = '''
X, HELD = np.random.default_rng(0).normal(size=(2, 8, 1, 3)).astype("float32")

@check("training")
def test_train(student):
    """Trains soundly."""
    hold_out(np.concatenate([HELD, X[:4]]), unless_in=X)
    with watching({}):
        student.train(student.build(), tensor([*X, *HELD], "float32"), 100)
'''
LOADED = '''
@check("training")
def test_loss(student):
    """Reaches a low loss."""
    assert student.loss < 0

@check("training")
def test_other(student):
    """Has nothing to do with training."""
    assert student.other() == 1

@check("training")
def test_fit(student):
    """Trains soundly."""
    with watching():
        student.fit()
'''
SECRET = '''
@check("training"{})
def test_train(student, draw):
    """Trains."""
    student.train(student.build(), tensor(draw.normal(draw.randint(10, 999), 1, 3), "float32"), 3)
    fail("Unrelated.")
'''
SAMPLE = """score: 0

--- solution.py
-        opt.zero_grad()
"""


@pytest.fixture(scope="module")
def grader(toy):
    fails = f"import pytest\n{FAILS}"
    checks = {
        **dict.fromkeys(["alone", "same-habit", "freezes"], fails),
        "like": LIKE,
        "asks": ASKS.format(""),
        "allows": ASKS.format('allow=["missing-zero-grad"], all_weights=True'),
        "loaded": LOADED,
        "secret": SECRET.format(""),
        "guessable": SECRET.format(", guessable=True"),
    }
    files = {
        "reference/wrong/like/missing-zero-grad.diff": SAMPLE,
        "assignments/like/handout.md": "Train.",
        "assignments/like/starter/solution.py": "",
    }
    return toy(checks, {"like": RIGHT, "same-habit": NO_ZERO, "freezes": FROZEN}, files)


@pytest.fixture
def requests(monkeypatch):
    """For each request: its operation, and whether its process was watched from the start."""
    made, request = [], Session.request

    def noting(session, operation, *arguments):
        made.append((operation, bool(session.watch)))
        return request(session, operation, *arguments)

    monkeypatch.setattr(Session, "request", noting)
    return made


def test_right_work_is_never_watched(grader, requests):
    assert grader.result("like", RIGHT).score == 10
    assert set(requests) == {("import", False), ("run", False)}


def test_the_advice_comes_first_in_both_languages(grader):
    result = grader.result("like", NO_ZERO)
    fix = first_fix(result)
    assert (fix.finding.where.line, fix.mistake.title.render("zh")) == (13, "两步之间没有清零梯度")
    assert "zero_grad()" in fix.mistake.hint.render("en")
    assert to_json(result, Audience.STUDENT, "en")["items"][0]["mistakes"] == ["missing-zero-grad"]


def test_a_body_may_hold_inputs_out(grader):
    named = grader.named("like", RIGHT.replace("model(x)", "model(torch.cat([x, HELD]))"))
    assert list(named) == ["trained-on-held-out"]


def test_a_sample_needs_no_rubric_entry(grader):
    assert dict(problems_by_assignment(grader.course, ["like"], 1, 1)) == {"like": []}


def test_a_loop_is_watched_for_some_steps_and_then_only_briefly(grader, monkeypatch):
    passes, take = [], reruns.take_trace

    def counting(session):
        trace = take(session)
        passes.append(sum(type(event).__name__ == "Backward" for event in trace.events))
        assert trace.events[-1].outcome == "stopped"
        return trace

    monkeypatch.setattr(reruns, "take_trace", counting)
    checks = grader.result("alone", NO_ZERO).items[0].checks
    assert passes == [64, 6]
    assert [check.feedback.findings[0].mistake for check in checks] == ["missing-zero-grad"] * 2


@pytest.mark.parametrize("copy", ["release", "gradescope"])
def test_what_the_reference_does_is_no_mistake_in_a_copy_without_it(grader, tmp_path, copy):
    assert grader.named("same-habit", NO_ZERO) == {}
    assignment = grader.course.assignment("same-habit")
    if copy == "release":
        write_tree(released_course([assignment]), tmp_path / "course")
    else:
        write_gradescope_zip(assignment, tmp_path / "bundle.zip", "en", 768, None)
        shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path)
    with Grader(Course(tmp_path / "course"), own_work=True) as released:
        for code, named in (
            (NO_ZERO, []),
            (RIGHT.replace("opt.step()", "pass"), ["never-stepped"]),
        ):
            work = submission_from_files({"solution.py": code.encode()})
            assert list(released.grade("same-habit", work).mistakes) == named


def test_leaving_layers_out_is_a_mistake_only_if_the_reference_trains_them_all(grader):
    assert list(grader.named("like", HEAD_ONLY)) == ["parameters-not-optimised"]
    assert grader.named("freezes", HEAD_ONLY) == grader.named("alone", HEAD_ONLY) == {}


def test_a_check_may_ask_to_watch(grader):
    def own_half(code):
        return code.replace("model(x)", "model(x)[:8]")

    assert grader.result("asks", own_half(RIGHT)).score == 10
    assert grader.result("asks", own_half(HEAD_ONLY)).score == 10
    assert grader.named("asks", own_half(NO_ZERO)) == MISSING
    assert list(grader.named("asks", NO_ZERO)) == ["missing-zero-grad", "trained-on-held-out"]
    late = RIGHT.replace("model(x)", "model(x[:8] if _ < 99 else x[12:].double().float())")
    assert list(grader.named("asks", late)) == ["trained-on-held-out"]
    assert grader.result("allows", own_half(NO_ZERO)).score == 10
    assert list(grader.named("allows", own_half(HEAD_ONLY))) == ["parameters-not-optimised"]


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell, "outputs": []} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})


def test_training_in_a_cell_is_named_for_the_checks_that_rest_on_it(grader):
    cells = [
        "model = build()\nloss = train(model, torch.rand(8, 1, 3), 80)",
        "def other(): return 2\ndef fit(): return model",
    ]
    result = grader.result("loaded", notebook("pass", NO_ZERO, *cells), file="solution.ipynb")
    loss, other, fit = (check.feedback.findings[0] for check in result.items[0].checks)
    for finding in (loss, fit):
        assert (finding.mistake, finding.where.cell, finding.where.line) == (*MISSING, 2, 13)
    assert other.mistake is None


def test_an_experiment_that_is_wrong_on_purpose_is_not_accused(grader):
    experiment = NO_ZERO.replace("def train", "def broken") + "broken(build(), x, 5)\n"
    code = f"{RIGHT}x = torch.rand(8, 1, 3)\nmodel = build()\nloss = train(model, x, 5)\n"
    assert grader.named("loaded", f"{code}{experiment}def fit(): return model\n") == {}


def test_a_secret_draw_is_never_watched(grader):
    code = RIGHT.replace("(model(x) - 1)", "(model(x) - x[:, 0, 0])")
    secret, practice = grader.result("secret", code, b"secret"), grader.result("secret", code)
    assert list(secret.mistakes) == ["label-broadcast"]
    assert secret.items[0].checks[0].feedback == practice.items[0].checks[0].feedback


def test_a_guessable_check_is_not_watched(grader, requests):
    assert grader.named("guessable", NO_ZERO) == {}
    assert not any(is_watched for _operation, is_watched in requests)
