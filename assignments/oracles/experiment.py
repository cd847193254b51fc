"""A student's training runs. Replay stands in for one if its first steps show that it can."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Generic, TypeVar

import numpy as np

from common.mlp import Mlp
from common.shallow import Network
from grader.checks import Array
from oracles.agreement import CLOSE_STEPS, departure
from oracles.replay import Recipe, Run, nudged, replay_all, replay_nudged
from oracles.training_check import Fault, TrainingCheck
from oracles.training_mistakes import with_slips

Key = TypeVar("Key", bound=Hashable)  # tells runs apart, as a width and a seed might


class Experiment(ABC, Generic[Key]):
    """Slow work is done once, and only if a check asks for it. No handles are kept."""

    def __init__(self, keys: Sequence[Key], recipe: Recipe, steps: int) -> None:
        self.keys = keys
        self.recipe = recipe
        self.steps = steps
        self._in_full: dict[Key, Run] = {}

    @abstractmethod
    def build(self, key: Key) -> Network:
        """Call the student's code for a new model."""

    @abstractmethod
    def records(self, network: Network, steps: int) -> Mapping[str, Array]:
        """Call the student's `train`, and read what it returns."""

    def start_of(self, network: Network) -> Mlp:
        return network.start

    def training_check(self, key: Key, seed: int = 0) -> TrainingCheck:
        return TrainingCheck(self.recipe, partial(self.train, key), seed=seed)

    def train(self, key: Key, start: Mlp, steps: int) -> Run:
        return self.observe(self.build(key), start, steps)

    def observe(self, network: Network, start: Mlp, steps: int) -> Run:
        network.load(start)
        records = self.records(network, steps)
        return Run(start, start.with_flat(network.weights().flat), steps, records)

    @cached_property
    def starts(self) -> dict[Key, Mlp]:
        return {key: self.start_of(self.build(key)) for key in self.keys}

    @cached_property
    def right(self) -> dict[Key, Run]:
        """The whole of the right recipe, from the student's own starts."""
        return self._replayed(self.recipe, self.steps)

    @cached_property
    def early_fault(self) -> tuple[Key, Fault] | None:
        """What is wrong with the first steps, in the run that shows it best."""
        brief, right = self._brief, self._replayed(self.recipe, CLOSE_STEPS)
        for key in sorted(self.keys, key=lambda k: -abs(brief[k].losses - right[k].losses).max()):
            if fault := self.training_check(key).fault_in(brief[key], right[key]):
                return key, fault
        return None

    def late_fault(self, *keys: Key) -> tuple[Key, Fault] | None:
        """What is wrong with these runs when they are made in full."""
        for key in keys:
            if fault := self.training_check(key).fault_in(self.in_full(key), self.right[key]):
                return key, fault
        return None

    def in_full(self, key: Key) -> Run:
        if key not in self._in_full:
            self._in_full[key] = self.train(key, self.starts[key], self.steps)
        return self._in_full[key]

    def outcome(self, key: Key) -> Run:
        """The run that the student's code makes, be that code right or wrong."""
        if key not in self._in_full and self._own_recipe:
            return self._own_replays[key]
        return self.in_full(key)

    def elsewhere(self, key: Key) -> Iterator[Run]:
        """The same run as other machines might make it."""
        if self._own_recipe:
            yield from replay_nudged([self.starts[key]], self._own_recipe, self.steps, 32)
        if not self._is_predicted(key):
            rng = np.random.default_rng(0)
            for _nudge in range(2):
                yield self.train(key, nudged(self.starts[key], rng), self.steps)

    @cached_property
    def _brief(self) -> dict[Key, Run]:
        return {key: self.train(key, start, CLOSE_STEPS) for key, start in self.starts.items()}

    @cached_property
    def _own_recipe(self) -> Recipe | None:
        """What the student's `train` does, if that is known."""
        slips = self.early_fault[1].slips if self.early_fault else []
        return None if slips is None else with_slips(self.recipe, slips)

    @cached_property
    def _own_replays(self) -> dict[Key, Run]:
        recipe = self._own_recipe or self.recipe
        return self.right if recipe is self.recipe else self._replayed(recipe, self.steps)

    def _is_predicted(self, key: Key) -> bool:
        return bool(self._own_recipe) and not departure(self._brief[key], self._own_replays[key])

    def _replayed(self, recipe: Recipe, steps: int) -> dict[Key, Run]:
        runs = replay_all(list(self.starts.values()), recipe, steps)
        return dict(zip(self.keys, runs, strict=True))
