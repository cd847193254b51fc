"""The handout's examples, and whether `answers.yaml` can be read."""

import numpy as np

from common.line_network import as_network
from common.own_example import read_interval
from grader.checks import (
    Answer,
    Example,
    Numbers,
    Report,
    Student,
    _,
    as_bool,
    check,
    expect,
    fail,
    hinting,
    show,
)
from hw10.pair import (
    CONCLUSIONS,
    EXAMPLE_A,
    EXAMPLE_B,
    pair_plot,
    read_own_pair,
    require_given_ends,
)


@check("counterexample")
def test_pair_is_filled_in(answers: Answer, variant: Numbers) -> None:
    """`a`, `b`, `interval` and `outside` can be read."""
    read_own_pair(answers)
    read_interval(answers["interval"])
    require_given_ends(answers, variant)
    for key in ("x", "a", "b"):
        answers["outside"][key].number()


@check("conclusions")
def test_conclusions_are_filled_in(answers: Answer) -> None:
    """Both conclusions are `true` or `false`."""
    for key in CONCLUSIONS:
        answers[key].boolean(asks_if_same=True)


@check("twin")
def test_twin_of_the_example(student: Student, report: Report) -> None:
    """For the handout's `a`, `twin` returns a line network that matches it at sample inputs."""
    found = student.twin(EXAMPLE_A.as_argument(), 0.0, 4.0)
    hint = _("Return a dict like `net`: `b2`, and a number for each unit in `w1`, `b1` and `w2`.")
    if isinstance(found, dict) and any(value is None for value in found.values()):
        hint = _("Find where that entry is set. A list's `append`, for one, returns `None`.")
    with hinting(hint):
        twin = as_network(found)
    title = _("Your twin of the handout's `a`")
    report.figure(pair_plot(title, {"a": EXAMPLE_A, "twin(a, 0, 4)": twin}, (0, 4)))
    for x in np.linspace(0, 4, 9):
        if not abs(twin.outputs([x]) - EXAMPLE_A.outputs([x])) <= 0.001:
            message = _("`twin(a, 0, 4)` differs from `a` at `x = {x}`.", x=x)
            example = Example(call="twin(a, 0.0, 4.0)", found=show(found))
            fail(message, at=student.twin, mistake="differ-inside-interval", example=example)


@check("agree")
def test_agreement_of_the_example(student: Student) -> None:
    """`agree` gives the results in the handout."""
    a, b = EXAMPLE_A.as_argument(), EXAMPLE_B.as_argument()
    hint = _(
        "At `x = -1`, `a` gives -1 and `b` gives -2. Print the inputs that `agree` examines, and "
        "what it finds at each."
    )
    expect(as_bool(student.agree(a, b, -1.0, 4.0)), False, hint=hint)
    hint = _(
        "Both are `6x + 2` on `[0, 4]`, and they differ only outside it. Print the comparison that "
        "makes `agree` say no, with its input and both values."
    )
    expect(as_bool(student.agree(a, b, 0.0, 4.0)), True, hint=hint)
