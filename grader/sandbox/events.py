"""What a student process saw torch do. It is recorded there, and judged in the check process.

A weight is a tensor that collects a gradient, and goes by a number. A line is the student's own
innermost one, and is None where a check's own code acted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Line = tuple[str, int | None, int]  # file, cell and line
Weights = frozenset[int]

FEWEST = 3  # held-out samples make a mistake, as a label or a statistic may happen to equal one


class _Event(Struct, frozen=True, tag=True, array_like=True):
    line: Line | None


class Optimiser(_Event, frozen=True):
    """One was made."""

    weights: Weights
    number: int
    loop: int = 0  # the same for all that one run of a loop makes
    settings: str = ""


class Cut(_Event, frozen=True):
    """A value that was computed from these weights left their graph."""

    weights: Weights
    by_no_grad: bool = False


class Backward(_Event, frozen=True):
    weights: Weights  # those that it reached
    stale: Weights = frozenset()  # those of them that still had a gradient
    cuts: tuple[Cut, ...] = ()  # on the way to its loss
    inputs: Weights = frozenset()  # those of them that are a model's input
    call: int = 0  # the same within one call from the check
    in_step: bool = False  # an optimiser's closure made it


class Clear(_Event, frozen=True):
    """Gradients that were there were removed."""

    weights: Weights


class Read(_Event, frozen=True):
    """Code outside torch looked at `.grad`."""

    weights: Weights
    is_empty: bool
    after_forward: bool  # a graph was waiting for its backward pass


class Write(_Event, frozen=True):
    """Weights were changed, other than by a `torch.optim.Optimizer`."""

    weights: Weights


class Step(_Event, frozen=True):
    weights: Weights
    optimiser: Optimiser
    is_empty: bool  # none of its weights had a gradient
    after_forward: bool
    began_state: bool  # the optimiser remembers something, and this was the first of it


class Stray(_Event, frozen=True):
    """A model used weights that its `parameters()` leaves out. The line is where they were made."""

    weights: Weights


class FrozenWeights(_Event, frozen=True):
    """A model was run that has parameters without `requires_grad`."""


class Forward(_Event, frozen=True):
    """A model with dropout or batch normalisation was run. Each kind of run is told once."""

    in_training: bool  # the model's mode
    is_active: bool  # whether any such layer behaved as in training
    active_line: Line | None
    has_graph: bool
    fate: Literal["run", "in a loss", "learnt from"]


class Loss(_Event, frozen=True):
    """A loss that wants logits was given the output of `after`, which is on this line."""

    after: Literal["sigmoid", "softmax"]


class Mismatch(_Event, frozen=True):
    """Outputs met labels of another shape."""

    outputs: tuple[int, ...]
    labels: tuple[int, ...]


class Samples(_Event, frozen=True):
    """Inputs that weights were updated on."""

    fingerprints: bytes
    size: int = 0  # the numbers in each, if a module was given them. Other data may be no input


class KeptOut(_Event, frozen=True):
    """Inputs that a check says must not be learnt from."""

    fingerprints: bytes
    fewest: int  # that it takes to make a mistake


class Confined(_Event, frozen=True):
    """The only inputs of their size that a check says may be learnt from."""

    fingerprints: bytes
    size: int
    count: int


Outcome = Literal["returned", "stopped", "raised", "met None", "no parameters"]


class End(_Event, frozen=True):
    """A request ended. The line is that of its exception."""

    outcome: Outcome = "returned"
    moved: Weights = frozenset()  # those that differ from when they were first seen
    is_whole: bool = True  # False if later steps went unrecorded


Event = (
    Optimiser
    | Backward
    | Clear
    | Read
    | Write
    | Step
    | Stray
    | FrozenWeights
    | Forward
    | Loss
    | Mismatch
    | Samples
    | KeptOut
    | Confined
    | End
)


class Trace(Struct):
    """`loading` is from the top-level statements behind the names that the check used."""

    events: list[Event] = []
    loading: list[Event] = []
    names: list[str] = []


def held_out_event(inputs: ArrayLike, unless_in: ArrayLike | None, fewest: int = FEWEST) -> KeptOut:
    import numpy as np

    def in_any_precision(values: ArrayLike) -> list[NDArray[Any]]:
        exact = np.atleast_1d(np.asarray(values, np.float32))
        bits = np.ascontiguousarray(exact).view(np.uint32)
        bfloat16 = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)
        with np.errstate(over="ignore"):
            return [fingerprints(cast) for cast in (exact, exact.astype(np.float16), bfloat16)]

    held = in_any_precision(inputs)
    shared = np.concatenate(in_any_precision([] if unless_in is None else unless_in))
    count = len(np.setdiff1d(held[0], shared))
    return KeptOut(None, np.setdiff1d(np.concatenate(held), shared).tobytes(), min(count, fewest))


def confined_event(inputs: NDArray[Any]) -> Confined:
    return Confined(None, fingerprints(inputs).tobytes(), inputs[0].size, len(inputs))


def fingerprints(samples: NDArray[Any]) -> NDArray[Any]:
    """A number for each sample, whatever its shape and dtype. Samples of all zeros are left out."""
    import numpy as np

    if not samples.size:
        return np.empty(0, np.uint64)
    rows = samples.reshape(len(samples), -1).astype(np.float32) + np.float32(0)  # -0.0 is 0.0
    rows = rows[rows.any(axis=1)]  # padding and first states are such, too
    factors = np.random.PCG64(rows.shape[1]).random_raw(rows.shape[1]) | np.uint64(1)
    found: NDArray[Any] = np.ascontiguousarray(rows).view(np.uint32).astype(np.uint64) @ factors
    return found
