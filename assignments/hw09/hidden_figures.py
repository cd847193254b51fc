"""Whether a column of `runs.csv` holds what the runs give, and if not, what it holds instead."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from math import exp, inf, isfinite

import numpy as np

from common.logits import accuracy, cross_entropy
from common.rounding import NUDGES, REACH, nudges
from grader.checks import Answer, Array, CheckFailure, SubmissionError, Text, _
from grader.checks.experiments import Margin, RunTable, expect_rows, not_reproduced, reproduces
from grader.checks.networks import sigmoid
from hw09.hidden_reruns import Experiment, Run

Figure = Callable[[Array, Array], float]  # of logits and labels
EXACT = Margin(0.005, 0.005)
LAST_DIGITS = 5e-4  # by which a figure or a logit may differ even after the same training
ANOTHER_RUN = 50  # a loss that is this many of its last typed digit away

COLUMNS: dict[str, tuple[Figure, str]] = {
    "val_loss": (cross_entropy, "val"),
    "test_accuracy": (accuracy, "test"),
}
SLIPS: dict[Figure, list[tuple[Figure, Text]]] = {
    cross_entropy: [
        (
            lambda logits, labels: cross_entropy(sigmoid(logits), labels),
            _("You get such losses if the sigmoid is applied twice. The loss takes logits."),
        ),
        (
            lambda logits, labels: cross_entropy(logits, labels) * len(labels),
            _("You get such losses by summing over the points. Take the mean."),
        ),
    ],
    accuracy: [
        (
            lambda logits, labels: accuracy(logits[:, None], labels),
            _(
                "You get such accuracies by comparing a `[B, 1]` tensor with a `[B]` one, which "
                "pairs every prediction with every label. Print both shapes."
            ),
        ),
        (
            lambda logits, labels: accuracy(logits - 0.5, labels),
            _("You get such accuracies if you cut the logits at 0.5. Cut them at 0."),
        ),
        (
            lambda logits, labels: 100 * accuracy(logits, labels),
            _("These accuracies are percentages. Write each as a share from 0 to 1."),
        ),
    ],
}


def expect_column(experiment: Experiment, table: RunTable, column: str) -> None:
    cells = {run: table.rows[run][column] for run in experiment.runs if run in table.rows}

    def misses(figure: Figure, tries: int) -> Iterator[Run]:
        for run, cell in cells.items():
            if not is_reproduced(experiment, run, cell, column, figure, tries):
                yield run

    figure = min(readings(COLUMNS[column][0]), key=lambda figure: len([*misses(figure, 0)]))
    # Two nudges may miss what rounding did to a run or two, but not what it did to most.
    half = len(cells) // 2
    is_mostly_wrong = any(islice(misses(figure, 2), half, None))
    tries = 2 if is_mostly_wrong else len(NUDGES)
    at_odds = at_odds_with_loss(experiment, table, figure, tries) if column != "val_loss" else []

    judged: dict[Run, bool] = {}

    def miss(run: Run, _row: Answer) -> Answer | None:
        cell = cells[run]
        judged[run] = run not in at_odds and is_reproduced(
            experiment, run, cell, column, figure, tries
        )
        return None if judged[run] else cell

    try:
        expect_rows(table, experiment.runs, miss)
    except CheckFailure as failure:
        if failure.mistake == "table-not-reproduced":
            experiment.expect_repeatable()
            if column == "val_loss":
                _refuse_other_steps(experiment, table, failure.credit)
            slip = _slip_behind(experiment, table, column)
            failure.hint = slip or _where_to_look(experiment, table, column, judged)
        raise


def figure_of(experiment: Experiment, run: Run, column: str, nudge: int = 0) -> float:
    figure, split = COLUMNS[column]
    return figure(experiment.logits(run, nudge)[split], experiment.data[split].labels)


def at_odds_with_loss(
    experiment: Experiment, table: RunTable, figure: Figure, tries: int
) -> list[Run]:
    """Runs whose loss is the one found here, to its last digit, but whose accuracy is not.

    Rounding that ends in another loss cannot excuse these. One alone may be a coincidence,
    unless another run that rounding moves has kept its loss too.
    """
    found, others = [], {}
    for run in experiment.runs:
        if run in table.rows:
            loss, cell = table.rows[run]["val_loss"], table.rows[run]["test_accuracy"]
            here = figure_of(experiment, run, "val_loss")
            digit = last_digit(loss, here)
            if abs(loss.real() - here) <= digit:
                far = ANOTHER_RUN * digit
                if is_reproduced(experiment, run, cell, "test_accuracy", figure, tries, far):
                    others[run] = here, far
                else:
                    found.append(run)
    is_moved = (
        abs(figure_of(experiment, run, "val_loss", NUDGES[0]) - here) > far
        for run, (here, far) in others.items()
    )
    return found if len(found) != 1 or any(is_moved) else []


def last_digit(cell: Answer, value: float) -> float:
    """It may have been cut off, not rounded. Under two decimals, zeros were dropped."""
    return min(2 * float(cell.rounding()) or 1, 0.005 * max(1, value))


def is_reproduced(
    experiment: Experiment,
    run: Run,
    cell: Answer,
    column: str,
    figure: Figure,
    tries: int,
    loss_within: float = inf,
) -> bool:
    """Right to its typed digits, but for as much as rounding is seen to move this very run.

    Rounding that moves the run's loss further than `loss_within` does not count.
    """
    split = COLUMNS[column][1]
    logits, labels = experiment.logits(run)[split], experiment.data[split].labels
    here = figure(logits, labels)
    typed, loss = last_digit(cell, here), figure_of(experiment, run, "val_loss")
    for nudge in islice(nudges(lambda nudge: experiment.logits(run, nudge)["val"]), 1 + tries):
        if abs(figure_of(experiment, run, "val_loss", nudge) - loss) > loss_within:
            continue
        moved = experiment.logits(run, nudge)[split]
        there = figure(moved, labels)
        margin = typed + LAST_DIGITS + (REACH * abs(there - here) if isfinite(there - here) else 0)
        if split == "test" and (abs(logits) <= REACH * abs(moved - logits) + LAST_DIGITS).any():
            margin += 1 / len(labels)  # that sample could have gone either way
        diverged = [] if np.isfinite(moved).all() else [np.nan]  # so it may have no accuracy
        if reproduces(cell, [here, there, *diverged], Margin(margin)):
            return True
    return False


def readings(figure: Figure) -> list[Figure]:
    """The usual ways to measure it, which differ a little. A column keeps to one."""
    found: list[Figure] = [figure]
    found += [partial(_by_batches, figure, size) for size in (16, 32, 64, 100, 128, 256)]
    if figure is cross_entropy:
        found += [partial(_from_probabilities, floor) for floor in (1e-7, 1e-8, 1e-12, exp(-100))]
    return found


def _by_batches(figure: Figure, size: int, logits: Array, labels: Array) -> float:
    """A mean of batches' means, in which a short last batch counts for too much."""
    starts = range(0, len(labels), size)
    return float(np.mean([figure(logits[i : i + size], labels[i : i + size]) for i in starts]))


def _from_probabilities(floor: float, logits: Array, labels: Array) -> float:
    """In float32, a large logit's probability is 1, and its loss is cut off at a floor."""
    p = np.exp(-np.logaddexp(0, -logits)).astype(np.float32).astype(float)
    return float(-np.log(np.maximum(np.where(labels, p, 1 - p), floor)).mean())


def _slip_behind(experiment: Experiment, table: RunTable, column: str) -> Text | None:
    """Advice on a way of measuring that gives most of the column."""
    right, own_split = COLUMNS[column]
    runs = [run for run in experiment.runs if run in table.rows]

    def hits(figure: Figure, split: str) -> int:
        labels = experiment.data[split].labels
        found = {run: figure(experiment.logits(run)[split], labels) for run in runs}
        return sum(reproduces(table.rows[run][column], found[run], EXACT) for run in runs)

    def explains(figure: Figure, split: str) -> bool:
        """A slip may leave most figures as they were. Then it must give every one."""
        found, rightly = hits(figure, split), hits(right, own_split)
        return found > rightly and (found == len(runs) or rightly <= len(runs) / 2 < found)

    # One figure throughout, such as a perfect accuracy, could have come from anywhere.
    is_varied = len({table.rows[run][column].real() for run in runs}) > 1
    for split in experiment.data:
        if is_varied and explains(right, split):
            return _(
                "You get such figures if they are measured on `{found}`. Use `{asked}`.",
                found=split,
                asked=own_split,
            )
    return next((advice for slip, advice in SLIPS[right] if explains(slip, own_split)), None)


def _where_to_look(
    experiment: Experiment, table: RunTable, column: str, judged: dict[Run, bool]
) -> Text:
    """The call behind the first figure that misses, and what is right beside it."""
    wrong = [run for run, is_right in judged.items() if not is_right]
    config, seed = run = min(wrong, key=lambda run: table.rows[run].where.line or 0)
    alike = [other for other in judged if other[0] == config]
    is_repeated = len({table.rows[other]["val_loss"].real() for other in alike}) == 1
    if column == "val_loss" and is_repeated and any(judged[other] for other in alike):
        return _(
            "Every `{config}` row has the same `val_loss`, but the runs differ. Check that each "
            "row is measured on a model from its own seed.",
            config=config,
        )
    advice = _(
        "Make this figure again by itself: call `{call}`, and measure that model on `{split}`.",
        call=f"run({experiment.widths[config]}, {seed}, {experiment.steps})",
        split=COLUMNS[column][1],
    )
    loss = table.rows[run]["val_loss"]
    if column != "val_loss" and is_reproduced(experiment, run, loss, "val_loss", cross_entropy, 0):
        return _("This row's `val_loss` reproduces. {advice}", advice=advice)
    if all(judged.get(other) for other in experiment.runs if other[0] != config):
        return _(
            "In this column, only rows of `{config}` miss. {advice}", config=config, advice=advice
        )
    return advice


def _refuse_other_steps(experiment: Experiment, table: RunTable, credit: float) -> None:
    """Rounding may excuse many a figure of longer or shorter runs, but they are other runs."""
    losses = {run: table.rows[run]["val_loss"] for run in experiment.runs if run in table.rows}
    labels = experiment.data["val"].labels

    def is_loss_after(steps: int, run: Run) -> bool:
        loss = cross_entropy(experiment.val_logits_after(run, steps), labels)
        return abs(losses[run].real() - loss) <= last_digit(losses[run], loss) + LAST_DIGITS

    # The wide runs come first, and are the steadiest. Four wrong figures cost the whole column.
    runs, asked = [*losses], experiment.steps
    first, found, wrong = runs[:3], None, 3
    with suppress(SubmissionError):
        if len(first) == 3 and not any(is_loss_after(asked, run) for run in first):
            tried = (2 * asked, asked // 2)
            found = next((n for n in tried if all(is_loss_after(n, run) for run in first)), None)
        if found:
            wrong += any(is_loss_after(found, r) and not is_loss_after(asked, r) for r in runs[3:])
    if found:
        hint = _(
            "The first losses are those of runs of {found} steps, but your `steps` is {steps}.",
            found=found,
            steps=asked,
        )
        not_reproduced(losses[first[0]], hint=hint, credit=min(credit, 1 - wrong / 4))
