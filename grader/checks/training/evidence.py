"""What a rule finds, and the facts about a loop that several rules need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from grader.sandbox.events import (
    Backward,
    End,
    Event,
    Line,
    Optimiser,
    Read,
    Step,
    Weights,
    Write,
)
from grader.text import Text

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Evidence:
    mistake: str
    line: Line | None  # with none, it was the check's own doing
    message: Text
    may_be_freezing: bool = False  # some weights do not learn, which a task may call for
    needs_reference: bool = False  # only the reference can tell whether it is meant


@dataclass(frozen=True)
class Update:
    """An optimiser's step, or a line that does the same by hand."""

    line: Line | None
    weights: Weights
    is_empty: bool  # it found no gradient
    after_forward: bool


class Training:
    """`steps` are the events, with an `Update` in place of each step and each `Read` for one."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.events = events
        self.passes = self.all(Backward)
        self.reached = Counter(weight for each in self.passes for weight in each.weights)
        self.inputs = union(each.inputs for each in self.passes)
        self.optimisers = [*self.all(Optimiser), *(step.optimiser for step in self.all(Step))]
        self.changed = union(end.moved for end in self.all(End)) | self._rewritten()
        self.outcomes = {end.outcome for end in self.all(End)}
        by_hand = self._lines_that_update()
        self.steps = [
            Update(event.line, event.weights, event.is_empty, event.after_forward)
            if isinstance(event, Step) or (isinstance(event, Read) and event.line in by_hand)
            else event
            for event in events
        ]
        self.updates = [step for step in self.steps if isinstance(step, Update)]
        self.taught = weights_of(update for update in self.updates if not update.is_empty)

    @property
    def has_raised(self) -> bool:
        return not self.outcomes <= {"returned", "stopped"}

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events if isinstance(event, kind)]

    def _rewritten(self) -> Weights:
        """Those written between two passes. A last write may only put back what was saved."""
        written: set[int] = set()
        found: set[int] = set()
        for event in self.events:
            if isinstance(event, Write):
                written |= event.weights
            elif isinstance(event, Backward):
                found |= written & event.weights
        return frozenset(found)

    def _lines_that_update(self) -> set[Line | None]:
        """Those that read a gradient for a write, and those that never find one to read."""
        lines: set[Line | None] = set()
        reading: list[Read] = []
        for event in self.events:
            if isinstance(event, Write):
                lines.update(read.line for read in reading if not read.is_empty)
            elif isinstance(event, End) and event.outcome == "met None":
                lines.update(read.line for read in reading[-1:] if read.is_empty)
            if isinstance(event, Read):
                reading.append(event)
            elif not isinstance(event, Step):
                reading = []
        in_vain = Counter(read.line for read in self.all(Read) if read.is_empty)
        finding = {read.line for read in self.all(Read) if not read.is_empty}
        return lines | {line for line, times in in_vain.items() if times > 1} - finding


def union(sets: Iterable[Weights]) -> Weights:
    return frozenset().union(*sets)


def weights_of(events: Iterable[Backward | Optimiser | Read | Step | Update | Write]) -> Weights:
    return union(event.weights for event in events)
