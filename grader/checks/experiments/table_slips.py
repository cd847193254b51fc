"""Says what a table that does not reproduce holds instead, or else which parts of it are right.

The script that wrote the table is never run, so a hint says what the figures match and no more.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations, permutations

import numpy as np

from grader.checks import Text, _, listed
from grader.checks.experiments.agreement import PROBABILITY
from grader.checks.experiments.replay import Recipe, Run, replay_all
from grader.checks.experiments.run_tables import Margin, Row, first_miss, reproduces
from grader.checks.networks.mlp import sigmoid

SAME_RUN = Margin(1e-6, 1e-5)  # a loss to its sixth decimal
ROUNDED = Margin(1e-4, 0.01)
SECOND_RUN = Margin(1e-6, 0.05)
MOST_REORDERED = 5  # columns, as every order of them is tried
FEWEST_ALIKE = 5  # rows that must err the same way, for that to be no accident

Figures = Sequence[Mapping[str, Sequence[float]]]  # for each row, what each cell may hold


def hint_on_table(
    rows: Sequence[Row],
    runs: Sequence[Run],
    figures: Figures,
    tolerances: Mapping[str, Margin],
    recipe: Recipe,
) -> Text | None:
    """`runs` are what the student's code makes of each row, by `recipe`."""
    columns = [name for name in figures[0] if name != "final_loss"]
    exact = {
        index
        for index, row in enumerate(rows)
        if reproduces(row["final_loss"], figures[index]["final_loss"], SAME_RUN)
    }
    slip = (
        _logits_for_probabilities(rows, figures, columns)
        or _sigmoid_twice(rows, figures, columns)
        or _swapped_columns(rows, figures, columns)
        or _mean_of_the_curve(rows, runs)
        or _other_steps(rows, runs, figures, recipe)
        or _one_model_for_each_width(rows, runs, exact)
        or _one_width_throughout(rows, runs)
        or _trained_twice(rows, runs, recipe)
    )
    if slip:
        return slip
    facts = (
        _at_odds_with_itself(rows, columns, recipe),
        _all_lower(rows, runs),
        _right_columns(rows, figures, tolerances),
        _right_rows(rows, figures, tolerances),
    )
    return reduce(_followed_by, facts)


def _followed_by(first: Text | None, second: Text | None) -> Text | None:
    return (
        _("{first} {second}", first=first, second=second) if first and second else first or second
    )


def _all_lower(rows: Sequence[Row], runs: Sequence[Run]) -> Text | None:
    are_lower = [
        row["final_loss"].real() < run.losses[-1]
        for row, run in zip(rows, runs, strict=True)
        if not reproduces(row["final_loss"], run.losses[-1], SECOND_RUN)
    ]
    if len(are_lower) >= FEWEST_ALIKE and all(are_lower):
        return _(
            "Each loss that misses is lower than that of its run, as after more or faster "
            "training. A row needs a newly built model, and one call of `train`."
        )
    return None


def _right_columns(
    rows: Sequence[Row], figures: Figures, tolerances: Mapping[str, Margin]
) -> Text | None:
    pairs = list(zip(rows, figures, strict=True))
    names = [
        f"`{name}`"
        for name, margin in tolerances.items()
        if all(reproduces(row[name], right[name], margin) for row, right in pairs)
    ]
    return _("Every row is right in {columns}.", columns=listed(names)) if names else None


def _right_rows(
    rows: Sequence[Row], figures: Figures, tolerances: Mapping[str, Margin]
) -> Text | None:
    lines = sorted(
        row["final_loss"].where.line or 0
        for row, right in zip(rows, figures, strict=True)
        if not first_miss(row, right, tolerances)
    )
    return _("Lines that do reproduce: {lines}.", lines=listed(lines)) if lines else None


def _logits_for_probabilities(
    rows: Sequence[Row], figures: Figures, columns: list[str]
) -> Text | None:
    are_logits = [
        PROBABILITY.allows(float(sigmoid(np.array(row[name].real()))), right[name][0])
        for row, right in zip(rows, figures, strict=True)
        for name in columns
    ]
    if not columns or np.mean(are_logits) <= 0.75:
        return None
    named = listed(f"`{name}`" for name in columns)
    return _("The columns {named} hold logits. Put them through `torch.sigmoid`.", named=named)


def _sigmoid_twice(rows: Sequence[Row], figures: Figures, columns: list[str]) -> Text | None:
    pairs = zip(rows, figures, strict=True)
    cells = [(row[name], right[name]) for row, right in pairs for name in columns]
    if all(reproduces(cell, right, PROBABILITY) for cell, right in cells):
        return None
    if not all(reproduces(cell, sigmoid(np.array(p)).tolist(), PROBABILITY) for cell, p in cells):
        return None
    return _(
        "The columns {named} hold the sigmoid of each probability. Apply it once, to the logits.",
        named=listed(f"`{name}`" for name in columns),
    )


def _swapped_columns(rows: Sequence[Row], figures: Figures, columns: list[str]) -> Text | None:
    def misses(swap: Mapping[str, str]) -> int:
        return sum(
            not all(reproduces(row[swap.get(c, c)], right[c], PROBABILITY) for c in columns)
            for row, right in zip(rows, figures, strict=True)
        )

    # Other weights may get stuck on other samples by chance, but then their losses differ too.
    pairs = zip(rows, figures, strict=True)
    if not all(reproduces(row["final_loss"], right["final_loss"], ROUNDED) for row, right in pairs):
        return None
    if not misses({}):
        return None
    for a, b in combinations(columns, 2):
        if not misses({a: b, b: a}):
            return _("The figures of `{a}` and `{b}` are in each other's columns.", a=a, b=b)
    orders = permutations(columns) if len(columns) <= MOST_REORDERED else ()
    if any(not misses(dict(zip(columns, order, strict=True))) for order in orders):
        return _(
            "Each row has the right figures for {columns}, but in another order. Print each "
            "input beside its probability, and compare with the header.",
            columns=listed(f"`{name}`" for name in columns),
        )
    return None


def _mean_of_the_curve(rows: Sequence[Row], runs: Sequence[Run]) -> Text | None:
    is_mean = [
        reproduces(row["final_loss"], run.losses.mean(), ROUNDED)
        for row, run in zip(rows, runs, strict=True)
        if not reproduces(row["final_loss"], run.losses[-1], SECOND_RUN)
    ]
    if sum(is_mean) >= max(3, 0.75 * len(is_mean)):
        return _("These are the means of each run's losses. `final_loss` is the last one alone.")
    return None


def _trained_twice(rows: Sequence[Row], runs: Sequence[Run], recipe: Recipe) -> Text | None:
    """This is not one run of twice the steps, as the second call makes a new optimiser."""
    again = replay_all([run.end for run in runs], recipe, runs[0].steps)
    is_second = [
        reproduces(row["final_loss"], second.losses[-1], SECOND_RUN)
        for row, first, second in zip(rows, runs, again, strict=True)
        if not reproduces(row["final_loss"], first.losses[-1], SECOND_RUN)
    ]
    if sum(is_second) >= max(3, len(is_second) / 2):
        return _(
            "Several of these losses are what you get if a model goes through `train` twice. "
            "Each row needs one call, on a newly built model."
        )
    return None


def _other_steps(
    rows: Sequence[Row], runs: Sequence[Run], figures: Figures, recipe: Recipe
) -> Text | None:
    steps = runs[0].steps
    longer = replay_all([run.start for run in runs], recipe, max(2000, 2 * steps))
    typed = np.array([[row["final_loss"].real()] for row in rows])
    errors = abs(np.array([run.losses for run in longer]) - typed) / np.maximum(typed, 1e-4)
    by_step = np.quantile(errors, 0.75, axis=0)  # a stuck run fits any number of steps
    found = round(int(by_step.argmin()) + 1, -1)
    if not by_step.min() < 0.01 < by_step[steps - 1] or abs(found - steps) <= 10:
        return None
    if not found:
        return _("These are the losses at the start of each run, not at its end.")
    gaps = [
        abs(row[name].real() - right[name][0])
        for row, right in zip(rows, figures, strict=True)
        for name in right.keys() - {"final_loss"}
    ]
    if gaps and np.median(gaps) < 1e-4:  # a run of another length would move these too
        return None
    return _(
        "You get such losses from runs of about {found} steps. Your handout asks for {steps}.",
        found=found,
        steps=steps,
    )


def _one_model_for_each_width(
    rows: Sequence[Row], runs: Sequence[Run], exact: set[int]
) -> Text | None:
    in_order = sorted(range(len(rows)), key=lambda index: rows[index]["final_loss"].where.line or 0)
    firsts = {runs[index].start.widths[1]: index for index in reversed(in_order)}
    if 1 < len(exact) < len(rows) and exact == set(firsts.values()):
        return _(
            "Only the first run of each width has the very loss that your code gives. That is "
            "what you get unless `build_model` is called inside the loop over the seeds, with each "
            "row's own seed."
        )
    return None


def _one_width_throughout(rows: Sequence[Row], runs: Sequence[Run]) -> Text | None:
    losses: dict[int, set[float]] = {}
    for row, run in zip(rows, runs, strict=True):
        losses.setdefault(run.start.widths[1], set()).add(row["final_loss"].real())
    first, *others = losses.values()
    if others and len(first) > 2 and all(other == first for other in others):
        return _(
            "Every width has the same losses. Check that each row's model is built with that "
            "row's own width."
        )
    return None


def _at_odds_with_itself(rows: Sequence[Row], columns: list[str], recipe: Recipe) -> Text | None:
    """A model's probabilities on the whole batch decide its loss, on any machine."""
    if recipe.loss != "bce" or recipe.summed or recipe.squashed or len(columns) != len(recipe.y):
        return None

    def is_at_odds(row: Row) -> bool:
        p = np.array([row[name].real() for name in columns])
        rounding = np.array([2 * float(row[name].rounding()) for name in columns])
        of_label = np.where(recipe.y, p, 1 - p)
        least, most = (
            -np.log((of_label + error).clip(1e-12, 1)).mean() for error in (rounding, -rounding)
        )
        loss = row["final_loss"].real()
        return bool(loss < 0.8 * least - 1e-4 or loss > 1.25 * most + 1e-4)

    if sum(map(is_at_odds, rows)) > len(rows) / 2:
        return _(
            "In most rows, `final_loss` is not the loss of the probabilities beside it. For one "
            "run, print the trained model's logits, and work out both from them."
        )
    return None
