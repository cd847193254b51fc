"""Random inputs for a check, which are the same in the check process and in any sandbox."""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grader.sandbox.inside import models

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Draw(random.Random):
    """A `random.Random` (`randint`, `choice`, `sample`, `uniform`...) that also makes arrays."""

    on_hold_out: Callable[..., object] = staticmethod(lambda *_inputs: None)

    def hold_out(self, *inputs: Any) -> None:
        """`hold_out` for a body, which calls it before the training starts."""
        self.on_hold_out(*inputs)

    def integers(self, lo: int, hi: int, count: int) -> list[int]:
        """`count` whole numbers from `lo` to `hi`, both included."""
        return [self.randint(lo, hi) for _ in range(count)]

    def normal(self, *shape: int, deviation: float = 1) -> NDArray[np.float64]:
        import numpy as np

        tracer = sys.gettrace()
        sys.settrace(None)  # or these would use up the calls that `origins` follows in a body
        try:
            values = [self.gauss(0, deviation) for _ in range(math.prod(shape))]
        finally:
            sys.settrace(tracer)
        return np.array(values).reshape(shape)

    def fill(self, model: Any, *inputs: object) -> list[Any]:
        """In a body, give a model weights that do not depend on how it names or creates them.

        With `inputs`, they follow the order in which `model(*inputs)` first uses the parameters.
        Without, those of one shape get the same values. Returns the parameters in that order.
        """
        if not models.is_model(model):
            raise TypeError(f"`draw.fill` needs an `nn.Module`, not `{type(model).__name__}`")
        return models.fill(model, inputs, self.getrandbits(64))
