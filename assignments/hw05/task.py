"""The task as the handout sets it, and the readers that public and hidden checks share."""

from __future__ import annotations

from common.run_tables import RunTable, read_runs
from common.shallow import Network
from grader.checks import (
    Answer,
    Array,
    Files,
    NotStartedError,
    Student,
    _,
    as_array,
    as_integer,
    as_list,
    depends_on,
    fail,
    show,
)

WIDTHS = (2, 8)
STEPS = 600
PROBABILITIES = ("p00", "p01", "p10", "p11")


def build(student: Student, hidden: int, seed: int) -> Network:
    return Network.of(student.build_model(hidden, seed), 2, "tanh")


def build_to_train(student: Student, hidden: int, seed: int) -> Network:
    """A model need not be right for its seeding or its training to be judged."""
    with depends_on("model"):
        network = build(student, hidden, seed)
        network.expect_trainable()
    return network


def expect_xor_model(network: Network, hidden: int) -> None:
    mistakes = {"none": "no-activation", "sigmoid": "model-returns-probabilities"}
    network.expect_architecture([2, hidden, 1], "tanh", mistakes)


def train(student: Student, network: Network, steps: int) -> Array:
    """The losses that `train` says it saw."""
    losses = as_list(student.train(network.model, steps), length=steps)
    curve = as_array(losses)
    return curve.ravel() if curve.size == steps else as_array(losses, shape=(steps,))


def read_seeds(student: Student) -> list[int]:
    entries = as_list(student.SEEDS, "SEEDS")
    if not entries:
        raise NotStartedError(_("`SEEDS` is still empty. Choose five different integers."))
    seeds = [as_integer(seed, f"SEEDS[{index}]") for index, seed in enumerate(entries[:6])]
    if not len(seeds) == len(set(seeds)) == 5:
        fail(_("`SEEDS` should be five different integers, but is `{found}`.", found=show(entries)))
    return seeds


def runs_of(seeds: list[int]) -> list[tuple[int, int]]:
    return [(hidden, seed) for hidden in WIDTHS for seed in seeds]


def read_table(files: Files) -> RunTable:
    keys = {"hidden": Answer.integer, "seed": Answer.integer}
    figures = dict.fromkeys(["final_loss", *PROBABILITIES], Answer.real)
    return read_runs(files, "runs.csv", keys, {**figures, "solved": Answer.boolean})
