"""The student's ten runs. Replay stands in for a run wherever its first steps show that it can."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from common.logits import CORNERS, XOR
from common.mlp import Mlp
from common.shallow import Network, expect_repeatable
from grader.checks import Student, SubmissionError
from hw05 import task
from oracles.agreement import CLOSE_STEPS, RECORD, departure
from oracles.examiner import Examiner, Fault
from oracles.replay import Recipe, Run, loss_of, nudged, replay_all, replay_nudged
from oracles.slips import with_slips

Key = tuple[int, int]  # a width and a seed

RECIPE = Recipe(CORNERS, XOR, "bce", "adam", 0.05)


def observe(student: Student, network: Network, start: Mlp, steps: int) -> Run:
    """Run the student's `train` from these weights."""
    network.load(start)
    losses = task.train(student, network, steps)
    return Run(start, start.with_flat(network.weights().flat), steps, {"loss": losses})


def as_trained(student: Student, network: Network) -> Mlp:
    """A model that ends in a sigmoid, with a loss on probabilities, trains as one without it."""
    start = network.start
    if start.output_activation != "sigmoid":
        return start
    logits = replace(start, output_activation="none")
    telling = logits.with_flat(np.linspace(0.2, 1, start.flat.size))
    with suppress(SubmissionError):
        if RECORD.allows(observe(student, network, telling, 1).losses[0], loss_of(telling, RECIPE)):
            return logits
    return start


class Experiment:
    """Each piece of slow work is done once, and only if a check asks for it."""

    def __init__(self, student: Student) -> None:
        self._student = student
        self._in_full: dict[Key, Run] = {}
        self.keys = task.runs_of([0, 1, 2, 3, 4])
        with suppress(SubmissionError):  # `SEEDS` counts towards the table alone
            self.keys = task.runs_of(task.read_seeds(student))

    @cached_property
    def starts(self) -> dict[Key, Mlp]:
        return {key: as_trained(self._student, self._build(key)) for key in self.keys}

    @cached_property
    def right(self) -> dict[Key, Run]:
        """All 600 steps of the handout's recipe, from the student's own starts."""
        return self._replayed(RECIPE)

    @cached_property
    def brief(self) -> dict[Key, Run]:
        return {key: self._train(key, start, CLOSE_STEPS) for key, start in self.starts.items()}

    @cached_property
    def early_fault(self) -> tuple[Key, Fault] | None:
        """What is wrong with the first steps, in the run that shows it best."""
        right = replay_all(list(self.starts.values()), RECIPE, CLOSE_STEPS)
        pairs = zip(self.keys, self.brief.values(), right, strict=True)
        for key, run, replayed in sorted(
            pairs, key=lambda p: -abs(p[1].losses - p[2].losses).max()
        ):
            if fault := self._examiner(key).fault_in(run, replayed):
                return key, fault
        return None

    def late_fault(self) -> tuple[Key, Fault] | None:
        """Two runs are made in full: the worst of the narrow ones, and the best of the wide."""
        by_loss = sorted(self.keys, key=lambda key: self.right[key].losses[-1])
        narrow, wide = ([key for key in by_loss if key[0] == width] for width in task.WIDTHS)
        for key in (narrow[-1], wide[0]):
            if fault := self._examiner(key).fault_in(self.in_full(key), self.right[key]):
                return key, fault
        return None

    @cached_property
    def own_recipe(self) -> Recipe | None:
        """What the student's `train` does, right or wrong, if that is known."""
        if self.early_fault is None:
            return RECIPE
        slips = self.early_fault[1].slips
        return with_slips(RECIPE, slips) if slips else None

    def in_full(self, key: Key) -> Run:
        if key not in self._in_full:
            self._in_full[key] = self._train(key, self.starts[key], task.STEPS)
        return self._in_full[key]

    def outcome(self, key: Key) -> Run:
        """The run that the student's code makes."""
        if key not in self._in_full and self._predicts(key):
            return self._own_replays[key]
        return self.in_full(key)

    def elsewhere(self, key: Key) -> Iterator[Run]:
        """The same run as other machines might make it."""
        if self.own_recipe:
            yield from replay_nudged([self.starts[key]], self.own_recipe, task.STEPS, 32)
        if not self._predicts(key):
            rng = np.random.default_rng(0)
            for _nudge in range(3):
                yield self._train(key, nudged(self.starts[key], rng), task.STEPS)

    def expect_repeatable(self, key: Key) -> None:
        expect_repeatable(partial(self._build, key), "unseeded-init")

    def _predicts(self, key: Key) -> bool:
        return bool(self.own_recipe) and not departure(self.brief[key], self._own_replays[key])

    @cached_property
    def _own_replays(self) -> dict[Key, Run]:
        recipe = self.own_recipe or RECIPE
        return self.right if recipe is RECIPE else self._replayed(recipe)

    def _replayed(self, recipe: Recipe) -> dict[Key, Run]:
        runs = replay_all(list(self.starts.values()), recipe, task.STEPS)
        return dict(zip(self.keys, runs, strict=True))

    def _examiner(self, key: Key) -> Examiner:
        return Examiner(RECIPE, partial(self._train, key))

    def _train(self, key: Key, start: Mlp, steps: int) -> Run:
        return observe(self._student, self._build(key), start, steps)

    def _build(self, key: Key) -> Network:
        return task.build_to_train(self._student, *key)
