"""The form of the data, the protocol and the table, and the handout's example."""

from itertools import product

from grader.checks import (
    Answer,
    Files,
    Numbers,
    Part,
    Report,
    Student,
    _,
    check,
    depends_on,
    expect,
    fail,
)
from grader.checks.networks import class_points, plane
from grader.figures import Bar, Bars
from hw09.data import expect_same_data_again, read_data
from hw09.example import COST, WIDTHS, hint_on_counts, wrong_costs
from hw09.protocol import (
    CONFIGS,
    MOST_SEEDS,
    expect_given,
    expect_wide_and_deep,
    read_config,
    read_rule,
    read_seeds,
    read_steps,
    read_table,
)


@check("task")
def test_data_has_three_splits(student: Student, variant: Numbers, report: Report) -> None:
    """`make_data()` returns three splits of 32 to 512 labelled points, the same every time."""
    data = read_data(student)
    report.figure(plane(_("Your `train` split"), class_points(*data["train"])))
    for name, split in data.items():
        if not 32 <= (count := len(split.labels)) <= 512:
            message = _(
                "`{split}` needs 32 to 512 points, but has {count}.", split=name, count=count
            )
            fail(message, at=student.make_data)
    if variant["train_size"] not in (None, count := len(data["train"].labels)):
        message = _(
            "Your handout asks for {given} points in `train`, but it has {count}.",
            given=variant["train_size"],
            count=count,
        )
        fail(message, at=student.make_data)
    expect_same_data_again(student)


@check("cost")
def test_cost_of_the_example(student: Student) -> None:
    """`cost` gives the counts in the handout."""
    found = student.cost(WIDTHS)
    expect(found, COST, mistakes=wrong_costs(COST), hint=hint_on_counts(found, COST))


@check("protocol")
def test_protocol_keeps_to_the_rules(answers: Answer, variant: Numbers, part: Part) -> None:
    """The two networks, the seeds and the number of steps are within the handout's limits."""
    with part():
        expect_wide_and_deep(answers)
    with part():
        seeds = answers["seeds"]
        if not 3 <= len(read_seeds(answers)) == len(seeds.entries()) <= MOST_SEEDS:
            fail(_("`seeds` should be three to five different whole numbers."), at=seeds)
    with part():
        if not 50 <= read_steps(answers) <= 500:
            fail(_("`steps` should be from 50 to 500."), at=answers["steps"])
    if variant["wide"]:
        expect_given(answers, variant)


@check("run-table")
def test_every_run_is_listed(files: Files, report: Report) -> None:
    """`runs.csv` has both figures for both networks and every seed."""
    table, bars = read_table(files), []
    for (config, seed), loss in sorted(table.figures("val_loss").items()):
        label = _("`{config}`, seed {seed}", config=config, seed=seed)
        bars.append(Bar(label, loss, "c" if config == "wide" else "d"))
    caption = _("Lower is better. Compare the gap between the networks with that between seeds.")
    report.figure(Bars(_("`val_loss` in your table"), bars[: 4 * MOST_SEEDS], caption))
    with depends_on("protocol"):
        seeds = read_seeds(files.answers())
    table.expect_every_run(product(CONFIGS, seeds))


@check("selection")
def test_selection_is_filled_in(answers: Answer) -> None:
    """`select_by` and `selected` are among the allowed words."""
    read_rule(answers)
    read_config(answers["selected"])
