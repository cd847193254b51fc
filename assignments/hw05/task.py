"""The task as the handout sets it. To set another, change these values and the handout."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from grader.checks import Answer, Files, Numbers, Student, SubmissionError, _, depends_on, fail
from grader.checks.experiments import (
    Experiment,
    Margin,
    Recipe,
    Run,
    RunTable,
    as_seeds,
    loss_of,
    losses_of,
    probabilities_of,
    read_runs,
    wrong_labels,
)
from grader.checks.networks import Network

X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
Y = np.array([0.0, 1.0, 1.0, 0.0])
PROBABILITIES = ("p00", "p01", "p10", "p11")  # a column for each row of X
RECIPE = Recipe(X, Y, "bce", "adam", rate=0.05)
ACTIVATION = "tanh"
NARROW = 2  # the wide network and the number of steps are in variant.py
SEED_COUNT = 5
ALIKE_SEEDS = (0, 1, 8001)  # near each other, or with the same last digits
SOLVED = 0.02
TOLERANCES = {"final_loss": Margin(1e-4, 0.05)} | dict.fromkeys(PROBABILITIES, Margin(0.02))
EXAMPLE_WEIGHTS = [0.5, -0.4, 0.3, 0.8, 0.1, -0.2, 0.7, -0.6, 0.4]  # W1, b1, W2 and b2

Runs = Experiment[tuple[int, int]]  # by width and seed


def expect_model(student: Student, hidden: int, seed: int) -> None:
    network = Network.of(student.build_model(hidden, seed), X.shape[1], ACTIVATION)
    mistakes = {"none": "no-activation", "sigmoid": "model-returns-probabilities"}
    network.expect_architecture([X.shape[1], hidden, 1], ACTIVATION, mistakes)


def build(student: Student, hidden: int, seed: int) -> Network:
    """A model need not be right for its seeding or its training to be judged."""
    with depends_on("model"):
        network = Network.on_trust(student.build_model(hidden, seed), X.shape[1], ACTIVATION)
        network.expect_trainable()
    return network


def keys_of(student: Student, variant: Numbers) -> list[tuple[int, int]]:
    seeds = as_seeds(student.SEEDS, "SEEDS", SEED_COUNT, variant["seeds"])
    return [(hidden, seed) for hidden in (NARROW, variant["wide"]) for seed in seeds]


def experiment_of(student: Student, variant: Numbers) -> Runs:
    keys = [(hidden, seed) for hidden in (NARROW, variant["wide"]) for seed in range(SEED_COUNT)]
    with suppress(SubmissionError):  # `SEEDS` counts towards the table alone
        keys = keys_of(student, variant)
    return Experiment(
        student,
        keys,
        build=lambda key: build(student, *key),
        records=losses_of,
        recipe=RECIPE,
        steps=variant["steps"],
        figures=figures_of,
        tolerances=TOLERANCES,
        slips=wrong_labels(RECIPE),
    )


def expect_own_start_for_each_seed(student: Student, hidden: int, own: list[int]) -> None:
    seed_of: dict[bytes, int] = {}
    for seed in (*own, *ALIKE_SEEDS):
        network = build(student, hidden, seed)
        if (first := seed_of.setdefault(network.start.flat.tobytes(), seed)) != seed:
            message = _("Seeds {a} and {b} give the same weights.", a=first, b=seed)
            hint = _("For both, print the number that you seed the generator with.")
            fail(message, at=student.build_model, hint=hint)


def figures_of(run: Run) -> dict[str, list[float]]:
    """The values that each column may hold for this run."""
    probabilities = dict(zip(PROBABILITIES, probabilities_of(run.end, X), strict=True))
    return {"final_loss": [loss_of(run.end, RECIPE), run.losses[-1]], **probabilities}


@lru_cache(maxsize=1)  # `files` is new for each submission
def read_table(files: Files) -> RunTable:
    keys = {"hidden": Answer.integer, "seed": Answer.integer}
    figures = dict.fromkeys(TOLERANCES, Answer.real)
    return read_runs(files, "runs.csv", keys, {**figures, "solved": Answer.boolean})


def expect_solved_to_follow(table: RunTable) -> None:
    for row in table.rows.values():
        loss, solved = row["final_loss"].real(), row["solved"].boolean()
        if solved != (loss < SOLVED) and loss != SOLVED:  # which may have been rounded up
            message = _(
                "`solved` is `{solved}` in a row whose `final_loss` is `{loss}`.",
                solved=row["solved"].text,
                loss=row["final_loss"].text,
            )
            hint = _("A run is solved if its final loss is under {loss}.", loss=SOLVED)
            fail(message, at=row, hint=hint, credit=0.9)
