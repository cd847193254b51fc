"""A student's training runs, and the figures that they report of them.

Replay stands in for a run only once the student's `train` has been seen to do what it does.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import (
    Answer,
    Array,
    CheckFailure,
    Draw,
    Model,
    Report,
    Student,
    SubmissionError,
    _,
    fail,
)
from grader.checks.experiments.agreement import CLOSE_STEPS, RECORD
from grader.checks.experiments.replay import (
    Recipe,
    Run,
    loss_of,
    nudged,
    replay,
    replay_all,
    replay_nudged,
)
from grader.checks.experiments.run_tables import Margin, Row, RunTable, expect_rows, first_miss
from grader.checks.experiments.table_slips import hint_on_table
from grader.checks.experiments.training_check import TrainingCheck
from grader.checks.experiments.training_fault import Fault, Slip, matching_slip
from grader.checks.networks.mlp import Mlp
from grader.checks.networks.shallow import Network

Key = TypeVar("Key", bound=Hashable)  # the argument of `build_model`, or a tuple of them


@dataclass
class Experiment(Generic[Key]):
    """Slow work is done once, and only if a check asks for it. No handles are kept."""

    student: Student
    keys: Sequence[Key]
    build: Callable[[Key], Network]
    records: Callable[[Student, Model, int], Mapping[str, Array]]  # calls `train`, and reads it
    recipe: Recipe
    steps: int
    # The values that each cell may hold. The first of them follows from the weights alone.
    figures: Callable[[Run], Mapping[str, Sequence[float]]]
    tolerances: Mapping[str, Margin]  # for those, of which one is `final_loss`
    slips: Sequence[Slip] = ()  # those that only this assignment invites
    nearby: bool = False  # see `TrainingCheck`
    _in_full: dict[Key, Run] = field(default_factory=dict)
    _endings: dict[Key, Run] = field(default_factory=dict)

    def expect_example(self, key: Key, weights: ArrayLike, activation: str, steps: int) -> None:
        """From a worked example's weights, in the order of `Mlp.flat`. Rounding must not matter."""
        network = self.build(key)
        start = network.load_example(np.asarray(weights), activation)
        if not start:  # a wrong model has its own item, and may still be trained in the right way
            self.records(self.student, network.model, steps)
            return
        run, right = self._observe(network, start, steps), replay(start, self.recipe, steps)
        if not self._judge(key).follows(run, right):
            slip = matching_slip(run, self.train(key, start, 1).end, self.recipe, self.slips)
            which = _("Your model was given the weights of the handout's example.")
            fault = Fault(self.recipe, run, right, slip, partial(self.train, key))
            fault.fail(which, self.student.train)

    def expect_follows_recipe(self, report: Report) -> None:
        """The first steps of every run, and the whole of the best run and of the worst."""
        if self.fault:
            key, fault = self.fault
            call = f"build_model{key if isinstance(key, tuple) else f'({key!r})'}"
            which = _("`{call}` was trained for {steps} steps.", call=call, steps=fault.run.steps)
            if not fault.is_in_the_records:
                report.figure(fault.figure(which))
            fault.fail(which, self.student.train)

    def expect_any_start(self, key: Key, draw: Draw, names: Sequence[str] = ("loss",)) -> None:
        """From drawn weights, and once more on a model that has been trained before."""
        used = self.build(key)
        like, judge = self._start_of(used), self._judge(key, draw.getrandbits(64))
        if fault := judge.fault_from_calm(like, draw.randint(12, 18), names):
            fault.fail(_("Your model was given other starting weights."), self.student.train)
        judge.expect_steep_start(like, names, self.student.train)
        self._observe(used, like, 3)
        judge = replace(judge, train=partial(self._observe, used))
        if judge.fault_from_calm(like, 5, names):
            message = _("`train` is right on a new model, but not when it gets that model again.")
            hint = _("Keep nothing between calls: make a new optimiser, and clear old gradients.")
            fail(message, at=self.student.train, hint=hint)

    def expect_rows(self, table: RunTable, report: Report) -> None:
        """Every run has a row that the student's code makes. Each that has not costs a quarter."""
        keys: Sequence[Any] = self.keys
        try:
            expect_rows(table, keys, partial(self.unreproduced, report=report))
        except CheckFailure as failure:
            if failure.mistake == "table-not-reproduced" and (recipe := self.own_recipe):
                rows = [table.rows[key] for key in keys if key in table.rows]
                runs = [self.outcome(key) for key in keys if key in table.rows]
                figures = [*map(self.figures, runs)]
                failure.hint = hint_on_table(rows, runs, figures, self.tolerances, recipe)
            raise

    def unreproduced(self, key: Key, row: Row, report: Report) -> Answer | None:
        """The first cell that the student's code, with all its faults, does not give."""
        if self.own_recipe and not self._miss(row, self._own_replays[key]):
            return None
        if not (cell := self._miss(row, self._ending(key))) or not self._is_sensitive(key):
            return cell
        note = _(
            "The run on line {line} is so sensitive to rounding that it ends differently from "
            "machine to machine. What you report for it is accepted as it stands.",
            line=cell.where.line,
        )
        report.note(note)
        return None

    def expect_own_table(self, table: RunTable) -> None:
        """A right table beside a wrong `train` was made by other code, however chaotic that is."""
        if self.own_recipe is self.recipe:
            return
        rows: Mapping[Any, Row] = table.rows
        is_right = all(k in rows and not self._miss(rows[k], self.right[k]) for k in self.keys)
        if is_right and any(self._miss(rows[key], self._ending(key)) for key in self.keys):
            message = _("The table is right, but the `train` that you handed in does not make it.")
            fail(message, at=self.student.train, hint=_("Fix `train`, and the table will count."))

    @cached_property
    def starts(self) -> dict[Key, Mlp]:
        return {key: self._start_of(self.build(key)) for key in self.keys}

    @cached_property
    def right(self) -> dict[Key, Run]:
        """The whole of the right recipe, from the student's own starts."""
        return self._replayed(self.recipe, self.steps)

    @cached_property
    def fault(self) -> tuple[Key, Fault] | None:
        """What is wrong with `train`, in the first run that shows it."""
        for key, right in self._replayed(self.recipe, CLOSE_STEPS).items():
            if fault := self._judge(key).fault_in(self.train(key, right.start, CLOSE_STEPS), right):
                return key, fault
        by_loss = sorted(self.keys, key=lambda key: self.right[key].losses[-1])
        for key in (by_loss[-1], by_loss[0]):
            if fault := self._judge(key).fault_in(self.in_full(key), self.right[key]):
                return key, fault
        return None

    def train(self, key: Key, start: Mlp, steps: int) -> Run:
        return self._observe(self.build(key), start, steps)

    def in_full(self, key: Key) -> Run:
        if key not in self._in_full:
            self._in_full[key] = self.train(key, self.starts[key], self.steps)
        return self._in_full[key]

    def outcome(self, key: Key) -> Run:
        """The run that the student's code makes, be that code right or wrong."""
        if key not in self._in_full and self.own_recipe:
            return self._own_replays[key]
        return self.in_full(key)

    def elsewhere(self, key: Key) -> Iterator[Run]:
        """The same run as other machines might make it."""
        start, rng = self.starts[key], np.random.default_rng(0)
        if self.own_recipe:
            replays = replay_nudged([start], self.own_recipe, self.steps, 32)
            is_steady = all(self._end_alike(run, self._own_replays[key]) for run in replays)
            if not is_steady or self._end_alike(self._ending(key), self._own_replays[key]):
                yield from replays
                return
        yield from (self._unrecorded(key, nudged(start, rng)) for _nudge in range(2))

    def _is_sensitive(self, key: Key) -> bool:
        return not all(self._end_alike(run, self._ending(key)) for run in self.elsewhere(key))

    def _judge(self, key: Key, seed: int = 0) -> TrainingCheck:
        train, final = partial(self.train, key), self.tolerances["final_loss"]
        return TrainingCheck(self.recipe, train, final, seed, self.nearby, self.slips)

    def _observe(self, network: Network, start: Mlp, steps: int) -> Run:
        network.load(start)
        records = self.records(self.student, network.model, steps)
        return Run(start, start.with_flat(network.weights().flat), steps, records)

    def _ending(self, key: Key) -> Run:
        """Records that cannot be read cost their own item. The trained model still tells all."""
        if not self._endings:
            with suppress(CheckFailure):
                return self.in_full(key)
        if key not in self._endings:
            self._endings[key] = self._unrecorded(key, self.starts[key])
        return self._endings[key]

    def _unrecorded(self, key: Key, start: Mlp) -> Run:
        network = self.build(key)
        network.load(start)
        self.student.train(network.model, self.steps)
        end = start.with_flat(network.weights().flat)
        return Run(start, end, self.steps, {"loss": np.array([loss_of(end, self.recipe)])})

    def _start_of(self, network: Network) -> Mlp:
        """A model that ends in a sigmoid trains as one without, if its loss takes probabilities."""
        start = network.start
        if start.output_activation == "sigmoid" and self.recipe.loss == "bce":
            logits = replace(start, output_activation="none")
            telling = logits.with_flat(np.linspace(0.2, 1, start.flat.size))
            with suppress(SubmissionError):
                found = self._observe(network, telling, 1).losses[0]
                if RECORD.allows(found, loss_of(telling, self.recipe)):
                    return logits
        return start

    @cached_property
    def own_recipe(self) -> Recipe | None:
        """What the student's `train` does, if that is known."""
        with suppress(CheckFailure):
            if not self.fault:
                return self.recipe
            fault = self.fault[1]
            if fault.slip and (fault.slip.changes or fault.is_in_the_records):
                return replace(self.recipe, **fault.slip.changes)
        return None

    @cached_property
    def _own_replays(self) -> dict[Key, Run]:
        recipe = self.own_recipe or self.recipe
        return self.right if recipe is self.recipe else self._replayed(recipe, self.steps)

    def _replayed(self, recipe: Recipe, steps: int) -> dict[Key, Run]:
        runs = replay_all(list(self.starts.values()), recipe, steps)
        return dict(zip(self.keys, runs, strict=True))

    def _miss(self, row: Row, run: Run) -> Answer | None:
        return first_miss(row, self.figures(run), self.tolerances)

    def _end_alike(self, a: Run, b: Run) -> bool:
        found, other = self.figures(a), self.figures(b)
        return all(self.tolerances[name].allows(found[name][0], other[name][0]) for name in found)
