"""Random inputs that depend on a key, the assignment and the check, and never on the student."""

from __future__ import annotations

import hmac
import math
import random

import numpy as np

from grader.checks.coerce import Array


class Draw(random.Random):
    """A `random.Random` (`randint`, `choice`, `sample`, `uniform`...) that also makes arrays."""

    def integers(self, lo: int, hi: int, count: int) -> list[int]:
        """`count` whole numbers from `lo` to `hi`, both included."""
        return [self.randint(lo, hi) for _ in range(count)]

    def normal(self, *shape: int, deviation: float = 1) -> Array:
        values = [self.gauss(0, deviation) for _ in range(math.prod(shape))]
        return np.array(values).reshape(shape)


def derive_seed(key: bytes, *context: object) -> int:
    """A positive 63-bit seed from which the key cannot be worked out."""
    digest = hmac.digest(key, "\0".join(map(str, context)).encode(), "sha256")
    return int.from_bytes(digest[:8]) >> 1 | 1
