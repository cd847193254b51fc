"""Random inputs that depend on a key, the assignment and the check, and never on the student."""

from __future__ import annotations

import hmac
from functools import lru_cache

from grader.sandbox.draws import Draw

__all__ = ["Draw", "derive_seed"]


def derive_seed(key: bytes, *context: object) -> int:
    """A positive 63-bit seed from which the key cannot be worked out."""
    return _seed(key, "\0".join(map(str, context)))


@lru_cache(maxsize=4096)  # every student's checks and calls have the same seeds
def _seed(key: bytes, context: str) -> int:
    digest = hmac.digest(key, context.encode(), "sha256")
    return int.from_bytes(digest[:8]) >> 1 | 1
