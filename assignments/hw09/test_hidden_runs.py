"""`run`, and whether `runs.csv` reproduces. Right work takes two full runs and three short ones."""

from dataclasses import dataclass
from math import isfinite

import numpy as np
import pytest

from common.logits import cross_entropy, same_logits
from common.run_tables import Tolerance, not_reproduced, reproduces
from grader.checks import Answer, Array, Files, Report, Student, _, check, depends_on, fail, listed
from grader.figures import Panels
from hw09.data import expect_same_data_again, read_data
from hw09.hidden_reruns import Rerun, Reruns
from hw09.protocol import CONFIGS, MOST_SEEDS, read_seeds, read_steps, read_table, read_widths

FEWEST_STEPS = 50
# Deep ReLU runs are chaotic: rounding alone moves an honest figure by up to this much.
LEEWAY = {"wide": 0, "deep": 0.4}


@dataclass(frozen=True)
class Protocol:
    widths: dict[str, list[int]]
    seeds: list[int]
    steps: int

    @property
    def short_steps(self) -> int:
        """For the quick runs: few, and never the same as `steps`."""
        return FEWEST_STEPS * (2 if self.steps == FEWEST_STEPS else 1)


@pytest.fixture
def protocol(files: Files) -> Protocol:
    with depends_on("protocol"):
        answers = files.answers()
        widths = {config: read_widths(answers[config]) for config in CONFIGS}
        return Protocol(widths, read_seeds(answers)[:MOST_SEEDS], read_steps(answers))


@pytest.fixture(scope="session")
def reruns(student: Student) -> Reruns:
    with depends_on("task"):
        return Reruns(student, read_data(student))


@check("run-table")
def test_run_trains_the_right_model(protocol: Protocol, reruns: Reruns, report: Report) -> None:
    """`run` trains a ReLU logit model of the given widths, which its seed decides."""
    seed, wide = protocol.seeds[0], protocol.widths["wide"]
    both = [reruns.of(protocol.widths[config], seed, protocol.steps) for config in CONFIGS]
    caption = _("The marks are the points of `val`.")
    report.figure(Panels(_("What your `run` learns"), [run.drawing for run in both], caption))
    for rerun in both:
        if rerun.wrong_model:
            raise rerun.wrong_model

    steps, at = protocol.short_steps, reruns.student.run
    short = expect_repeatable(protocol, reruns)
    other = next(iter(protocol.seeds[1:]), seed + 1)
    if np.array_equal(short, reruns.train_logits(wide, other, steps)):
        hint = _("If `make_data` sets a seed too, call it before `torch.manual_seed(seed)`.")
        fail(_("Two different seeds give the very same model."), at=at, hint=hint)
    # An optimiser that has already converged may stand still, so that alone proves nothing.
    labels = reruns.data["train"].labels
    has_learnt = cross_entropy(short, labels) < 0.5
    if np.array_equal(short, both[0].train_logits) and not has_learnt:
        hint = _("Each step needs `zero_grad()`, `backward()` and `step()`, in that order.")
        fail(_("The model is the same however many `steps` it is given."), at=at, hint=hint)


@check("run-table")
def test_table_reproduces(protocol: Protocol, reruns: Reruns, files: Files, report: Report) -> None:
    """The figures in `runs.csv` reproduce from `run`.

    Any honest run may drift on another machine, so one row for each network is enough.
    """
    table, test_size = read_table(files), len(reruns.data["test"].labels)
    for config in CONFIGS:
        seeds = [seed for seed in protocol.seeds if (config, seed) in table.rows]
        misses, drifted = [], []
        for seed in seeds or protocol.seeds:
            row = table.row(config, seed)
            rerun = reruns.of(protocol.widths[config], seed, protocol.steps)
            if first_miss(row, rerun, test_size, leeway=0):
                drifted.append(table.describe((config, seed)))
            if (miss := first_miss(row, rerun, test_size, LEEWAY[config])) is None:
                break
            misses.append(miss)
        else:
            require_same_data(reruns)
            if rerun.wrong_model:  # mending it will change the figures anyway
                raise rerun.wrong_model
            expect_repeatable(protocol, reruns)
            also = _("No other `{config}` row reproduces either.", config=config)
            not_reproduced(misses[0], also=also if misses[1:] else None)
        if drifted:
            note = _(
                "These rows were run again, and did not reproduce here: {runs}. "
                "Runs can drift between machines, so this costs no points.",
                runs=listed(drifted),
            )
            report.note(note)


def first_miss(row: Answer, rerun: Rerun, test_size: int, leeway: float) -> Answer | None:
    losses = [reading.val_loss for reading in rerun.readings]
    if not reproduces(row["val_loss"], losses, Tolerance(max(0.02, leeway), 0.05)):
        return row["val_loss"]
    accuracies = [reading.test_accuracy for reading in rerun.readings]
    accuracies += [loss for loss in losses if not isfinite(loss)]  # a diverged run may give none
    # Two samples' worth must still pass when it has been rounded for the table.
    margin = max(0.03, 2 / test_size + 0.005, leeway)
    if not reproduces(row["test_accuracy"], accuracies, Tolerance(margin)):
        return row["test_accuracy"]
    return None


def expect_repeatable(protocol: Protocol, reruns: Reruns) -> Array:
    """A short run's logits on `train`. No table can reproduce if these do not."""
    first, second = reruns.twice(protocol.widths["wide"], protocol.seeds[0], protocol.short_steps)
    if not same_logits(first, second):
        require_same_data(reruns)
        message = _("Two calls of `run` with the same arguments differ.")
        hint = _("Inside `run`, call `torch.manual_seed(seed)` and then build a new model.")
        fail(message, at=reruns.student.run, hint=hint)
    return first


def require_same_data(reruns: Reruns) -> None:
    """Nothing can repeat if the data does not."""
    with depends_on("task"):
        expect_same_data_again(reruns.student)
