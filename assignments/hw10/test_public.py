"""The handout's examples, and whether `answers.yaml` can be read."""

import numpy as np

from common.line_network import as_network
from common.own_example import read_interval
from grader.checks import Answer, Numbers, Report, Student, _, check, expect, fail, hinting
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
    hint = _(
        "Return a dict like `net`. A new unit needs one entry in each of `w1`, `b1` and `w2`. "
        "Note that `append` changes a list and returns `None`."
    )
    with hinting(hint):
        twin = as_network(student.twin(EXAMPLE_A.as_argument(), 0.0, 4.0))
    title = _("Your twin of the handout's `a`")
    report.figure(pair_plot(title, {"a": EXAMPLE_A, "twin(a, 0, 4)": twin}, (0, 4)))
    for x in np.linspace(0, 4, 9):
        if not abs(twin.outputs([x]) - EXAMPLE_A.outputs([x])) <= 0.001:
            message = _("`twin(a, 0, 4)` differs from `a` at `x = {x}`.", x=x)
            fail(message, at=student.twin, mistake="differ-inside-interval")


@check("agree")
def test_agreement_of_the_example(student: Student) -> None:
    """`agree` gives the results in the handout."""
    a, b = EXAMPLE_A.as_argument(), EXAMPLE_B.as_argument()
    expect(student.agree(a, b, -1.0, 4.0), False)
    hint = _(
        "These two differ only outside `[0, 4]`. Print the inputs that `agree` examines, and both "
        "outputs at each. Is every input between `lo` and `hi`?"
    )
    with hinting(hint):
        expect(student.agree(a, b, 0.0, 4.0), True)
