"""The task as the handout sets it, and the readers that public and hidden checks share."""

from common.logits import SOLVED
from grader.checks import (
    Answer,
    Files,
    NotStartedError,
    Numbers,
    Student,
    _,
    as_integer,
    as_list,
    depends_on,
    fail,
    show,
)
from grader.checks.experiments import RunTable, read_runs
from grader.checks.networks import Network

PROBABILITIES = ("p00", "p01", "p10", "p11")


def build(student: Student, hidden: int, seed: int) -> Network:
    """A model need not be right for its seeding or its training to be judged."""
    with depends_on("model"):
        network = Network.of(student.build_model(hidden, seed), 2, "tanh")
        network.expect_trainable()
    return network


def expect_xor_model(student: Student, hidden: int, seed: int) -> None:
    network = Network.of(student.build_model(hidden, seed), 2, "tanh")
    mistakes = {"none": "no-activation", "sigmoid": "model-returns-probabilities"}
    network.expect_architecture([2, hidden, 1], "tanh", mistakes)


def read_seeds(student: Student, variant: Numbers) -> list[int]:
    entries = as_list(student.SEEDS, "SEEDS")
    if not entries:
        raise NotStartedError(_("`SEEDS` is still empty. Choose five different integers."))
    seeds = [as_integer(seed, f"SEEDS[{index}]") for index, seed in enumerate(entries[:6])]
    if not len(seeds) == len(set(seeds)) == 5:
        fail(_("`SEEDS` should be five different integers, but is `{found}`.", found=show(entries)))
    if variant["seeds"] and sorted(seeds) != variant["seeds"]:
        hint = _("Use the seeds in your handout, `{seeds}`.", seeds=variant["seeds"])
        fail(_("`SEEDS` is `{found}`, which are not yours.", found=seeds), hint=hint)
    return seeds


def runs_of(seeds: list[int], variant: Numbers) -> list[tuple[int, int]]:
    return [(hidden, seed) for hidden in (2, variant["wide"]) for seed in seeds]


def read_table(files: Files) -> RunTable:
    keys = {"hidden": Answer.integer, "seed": Answer.integer}
    figures = dict.fromkeys(["final_loss", *PROBABILITIES], Answer.real)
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
            hint = _("A run is solved if its final loss is under 0.02.")
            fail(message, at=row, hint=hint, credit=0.9)
