"""Results like those that grading gives, built by hand."""

import math
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from grader.errors import Location
from grader.figures import (
    Band,
    Bar,
    Bars,
    Flow,
    Line,
    Panels,
    Plot,
    Points,
    Regions,
    Rule,
    Step,
)
from grader.reports.svg.png import indexed_png
from grader.result import (
    CheckResult,
    Criterion,
    Example,
    Feedback,
    Finding,
    ItemResult,
    Mistake,
    Note,
    Result,
)
from grader.text import Text

say = Text.verbatim


def both(english, chinese):
    return Text.translated({"en": english, "zh": chinese})


def check(status="passed", *findings, points=10, goal="It works.", figures=(), notes=(), **more):
    return CheckResult(
        name="test_it",
        goal=goal if isinstance(goal, Text) else say(goal),
        status=status,
        score=more.pop("score", points if status == "passed" else 0),
        max_score=points,
        feedback=Feedback(list(findings), list(notes), list(figures)),
        **more,
    )


def item(name, *checks, title=None, **more):
    points = sum(check.max_score for check in checks)
    blank = ItemResult(
        id=name, title=title or say(name.title()), status="error", score=0, max_score=points, **more
    )
    return blank.with_checks(list(checks))


def review(status="pending", score=0, **more):
    criteria = [
        Criterion("runs", both("Says why some runs fail.", "说明部分运行失败的原因。"), 6),
        Criterion("claim", both("Claims no more than the runs show.", "结论不超出实验所示。"), 4),
    ]
    title = both("Reflection", "反思")
    return ItemResult(
        id="reflection",
        title=title,
        status=status,
        score=score,
        max_score=10,
        criteria=criteria,
        **more,
    )


def result(*items, **more):
    title = more.pop("title", both("XOR: two widths, five seeds", "XOR：两种宽度，五个种子"))
    return Result(assignment="hw05", title=title, **more).with_items(list(items))


def loss_curves():
    steps = list(range(600))
    lines = [
        Line(
            steps,
            [floor + (0.7 - floor) / (1 + (step / (25 + 6 * run)) ** 2.6) for step in steps],
            both("failed", "未解决") if floor else both("solved", "已解决"),
            "bad" if floor else "good",
            dashed=bool(floor),
        )
        for run, floor in enumerate([0, 0.347, 0, 0.477, 0, 0, 0, 0, 0, 0])
    ]
    return Plot(
        both("Your ten runs", "你的十次运行"),
        [*lines, Rule(y=0.02, label=both("solved below this", "低于此线即为解决"))],
        both("step", "步数"),
        both("loss", "损失"),
        log_y=True,
    )


def decision_regions():
    axis = [-0.5 + index / 12 for index in range(25)]
    corners = [
        Points([0, 1], [0, 1], both("label 0", "标签 0"), "a"),
        Points([0, 1], [1, 0], both("label 1", "标签 1"), "b", "triangle"),
    ]

    def panel(seed):
        grid = [
            [1 / (1 + math.exp(12 * abs(x + y * (1 + seed / 20) - 1) - 6)) for x in axis]
            for y in axis
        ]
        title = both(f"width 2, seed {seed}", f"宽度 2，种子 {seed}")
        return Plot(title, [Regions((-0.5, 1.5), (-0.5, 1.5), grid), *corners])

    return Panels(both("Decision regions", "决策区域"), [panel(seed) for seed in range(10)])


def other_figures():
    layers = [
        Step(both("input", "输入"), ["[4, 2]"], "muted"),
        Step(say("Linear"), ["weight [8, 2]", "bias [8]", "out [4, 8]"]),
        Step(say("Tanh")),
        Step(say("Linear"), ["weight [1, 8]", "bias [1]", "out [4, 1]"]),
        Step(say("Sigmoid"), [], "bad"),
    ]
    pieces = [
        Band(0, 0.5, say("both active")),
        Line([-1, 0, 0.5, 2], [3, 1, 0.5, 2], say("true function"), "expected"),
        Line([-1, 0, None, 0, 0.5, None, 0.5, 2], [3, 1, None, 1, 0, None, 0.5, 2], say("yours")),
        Points([0.5], [0], say("gap"), "bad", "cross"),
    ]
    return [
        Flow(both("Your model", "你的模型"), layers),
        Plot(say("Your pieces"), pieces, say("x"), say("f(x)"), caption=say("One piece is off.")),
        Bars(say("Parameters"), [Bar(say("wide"), 109), Bar(say("deep"), 64.25, "b")]),
    ]


def typical():
    drift = Finding(
        both("Your loss leaves the right curve at step 2.", "你的损失从第 2 步起偏离正确曲线。"),
        where=Location("solution.py", 31, source="        loss.backward()"),
        example=Example("train(build_model(2, seed=0), 3)", "[0.71, 0.69, 0.70]", "[0.71, 0.69]"),
        mistake="missing-zero-grad",
    )
    secret = Feedback([Finding(say("Seed 987654 drifts."))], traceback="Traceback: staff frames")
    rows = [Finding(say(f"Row {row} does not reproduce here.")) for row in range(2, 9)]
    mistake = Mistake(
        both("Gradients are never cleared", "没有清零梯度"),
        both("Call `zero_grad()` before `backward()`.", "在 `backward()` 之前调用 `zero_grad()`。"),
    )
    return result(
        item("model", check(points=15, figures=other_figures()), title=both("The model", "模型")),
        item("reproducible", check("blocked", points=20, blocked_by="training")),
        item(
            "training",
            check(goal=both("`train` returns one loss per step.", "`train` 每步返回一个损失。")),
            check("failed", drift, points=20, figures=[loss_curves()], staff_feedback=secret),
            title=both("The training loop", "训练循环"),
        ),
        item(
            "run-table",
            check("failed", *rows, points=25, figures=[decision_regions()]),
            hint=say("Write `runs.csv` from your code."),
        ),
        review(),
        mistakes={"missing-zero-grad": mistake},
        notes=[Note(say("This line failed."), Location("solution.py", 40, source="plot(x)"))],
        output="step 0 loss 0.71\n",
        pictures=[indexed_png([bytes(200)] * 80, bytes([200, 210, 230]), b"\xff")],
        isolation="landlock",
        course_version="3f2a9c1b",
        submission_hash="ab12" * 16,
    )


def starter():
    blank = [
        Finding(say(f"`shapes.{key}` is not filled in yet."), unstarted=True) for key in "XYZWH"
    ]
    unwritten = Finding(
        say("`train` is not written yet."), where=Location("solution.py", 9), unstarted=True
    )
    return result(
        item("shapes", check("failed", *blank, points=40), hint=say("Start from the input.")),
        item("training", check("failed", unwritten), check("failed", unwritten)),
        item("run-table", check("blocked", points=30, blocked_by="training")),
        review("failed", message=say("`writeup.md` is not written yet.")),
    )


def saying(words):
    """A result with these words in every place that a student or marker can fill."""
    text = say(words)
    where = Location(words, 1, 2, words)
    finding = Finding(text, text, where, Example(words, words, words))
    plot = Plot(text, [Line([0, 1], [0, 1], text)], text, text, caption=text)
    figures = [
        plot,
        Panels(text, [plot] * 4),
        Bars(text, [Bar(text, 1)]),
        Flow(text, [Step(text, [words])] * 2),
    ]
    failing = check("failed", finding, figures=figures, notes=[say(f"{words}.")])
    failing = replace(failing, staff_feedback=Feedback([finding], traceback=words))
    return result(
        item("code", failing, comment=words),
        review(comment=words),
        notes=[Note(text, where)],
        output=words,
        pictures=[words.encode("utf-8", "replace")],
    )


@pytest.fixture(scope="session")
def make():
    builders = [check, item, review, result, typical, starter, saying]
    return SimpleNamespace(**{builder.__name__: builder for builder in builders})
