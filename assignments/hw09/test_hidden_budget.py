"""`cost`, and the budgets in `answers.yaml`."""

import pytest

from common.working import note_followed
from grader.checks import (
    Answer,
    Draw,
    Part,
    Report,
    Student,
    Text,
    _,
    check,
    expect,
    fail,
    is_faithful,
    matches,
    wrong_answer,
)
from hw09.example import COST, WIDTHS, hint_on_counts, wrong_costs
from hw09.hidden_cost import cost
from hw09.protocol import CONFIGS, expect_wide_and_deep, read_widths


@check("cost")
def test_parameters(student: Student, draw: Draw) -> None:
    """`cost` counts the parameters for any widths."""
    expect_counts(student, draw, "parameters")


@check("cost")
def test_multiply_adds(student: Student, draw: Draw) -> None:
    """`cost` counts the multiply-adds for any widths."""
    expect_counts(student, draw, "macs")


@check("protocol")
def test_budgets_match(answers: Answer) -> None:
    """The two networks' parameter counts differ by at most 10% of the larger."""
    expect_wide_and_deep(answers)
    sizes = {config: cost(read_widths(answers[config]))["parameters"] for config in CONFIGS}
    smaller, larger = sorted(sizes, key=sizes.__getitem__)
    if 10 * sizes[smaller] < 9 * sizes[larger]:
        message = _(
            "`{smaller}` has under 90% as many parameters as `{larger}`.",
            smaller=smaller,
            larger=larger,
        )
        fail(message, at=answers[smaller], mistake="budgets-unmatched")


@check("protocol")
def test_budgets_are_stated(
    answers: Answer, part: Part, report: Report, request: pytest.FixtureRequest
) -> None:
    """`budget` gives the parameters and the multiply-adds of both networks."""
    for config in CONFIGS:
        for count in COST:
            with part():
                widths, budget = read_widths(answers[config]), answers["budget"][config]
                typed, right = budget[count].integer(), cost(widths)
                if typed != right[count] and not follows_own_cost(request, widths, {count: typed}):
                    both = {name: budget[name].integer() for name in right}
                    why = how_to_count(count, widths)
                    wrong_answer(budget[count], why, mistake_in(count, both, right))
                if typed != right[count]:
                    note_followed(report, budget[count], "cost")


def how_to_count(count: str, widths: list[int]) -> Text:
    if count == "macs":
        return _("Count one multiply-add for each weight of `{widths}`.", widths=str(widths))
    return _("Count every weight and every bias of `{widths}`.", widths=str(widths))


def expect_counts(student: Student, draw: Draw, count: str) -> None:
    for widths in (
        [2, draw.randint(3, 9), 1],
        draw.integers(2, 64, 2),
        [2, *[draw.randint(3, 30)] * 3, 1],
        draw.sample(range(2, 65), 7),
    ):
        found, right = student.cost(widths), cost(widths)
        mistake = mistake_in(count, found, right)
        mistakes = {mistake: found} if mistake else None
        hint = hint_on_counts(found, right)
        expect(found, {count: right[count]}, mistakes=mistakes, hint=hint)


def mistake_in(count: str, found: object, right: dict[str, int]) -> str | None:
    """A mistake is named only if it explains this very count."""
    other = right["macs" if count == "parameters" else "parameters"]
    named = (mistake for mistake, sign in wrong_costs(right).items() if matches(found, sign))
    return next(named, None) if matches(found, {count: other}) else None


def follows_own_cost(request: pytest.FixtureRequest, widths: list[int], typed: object) -> bool:
    def own_cost(widths: list[int]) -> object:
        return request.getfixturevalue("student").cost(widths)  # answers count without code, too

    return is_faithful(own_cost, [widths], lambda found: matches(found, typed), [WIDTHS], COST)
