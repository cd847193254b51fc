"""Winnowed fingerprints of code, by copydetect. Names, comments and spacing do not change them."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
import zlib
from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

SPAN = 20
"""How many characters of normalised code one fingerprint covers."""
WINDOW = 4
METHOD = f"copydetect {SPAN} {WINDOW}"

Hashes = NDArray[np.uint32]

_importing = threading.Lock()


def fingerprints(code: str) -> Hashes:
    """Sorted, and each once."""
    hashes = all_hashes(code)
    return np.unique(_copydetect().winnow(hashes, WINDOW)[0]) if len(hashes) else hashes


def all_hashes(code: str) -> Hashes:
    return _hashes(_normalised(code)[0])


def matching_lines(code: str, wanted: Collection[int]) -> set[int]:
    """The lines, counted from 0, that the `wanted` fingerprints cover."""
    plain, removed = _normalised(code)
    starts = np.flatnonzero(np.isin(_hashes(plain), list(wanted)))
    covered = np.unique(starts[:, None] + np.arange(SPAN))
    # A row of `removed` gives how much had been cut out before its place in `plain`.
    places, cut = removed[1:, 0], np.maximum.accumulate(removed[1:, 1])
    positions = covered + cut[np.minimum(np.searchsorted(places, covered), len(cut) - 1)]
    line_ends = [at for at, character in enumerate(code) if character == "\n"]
    return set(np.searchsorted(line_ends, positions).tolist())


def _normalised(code: str) -> tuple[str, NDArray[np.int64]]:
    plain, removed = _copydetect().filter_code(code, "", language="python")
    return plain, removed


def _hashes(plain: str) -> Hashes:
    """copydetect's own use `hash()`, which differs from run to run and so cannot be stored."""
    spans = (plain[at : at + SPAN] for at in range(len(plain) - SPAN + 1))
    return np.array([zlib.crc32(span.encode("utf-8", "replace")) for span in spans], np.uint32)


@cache
def _copydetect() -> Any:
    """Its `utils` alone. The package's `__init__` would load pyplot, which is slow."""
    with _importing:
        spec = importlib.util.find_spec("copydetect")
        if spec is None or spec.name in sys.modules:
            return importlib.import_module("copydetect.utils")
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module("copydetect.utils")
        finally:
            del sys.modules[spec.name]
