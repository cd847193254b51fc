"""Which submissions share code that few others have. Time is linear in the size of the class."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader.insights.fingerprints import Hashes

FEWEST_SHARED = 30
"""Fingerprints: about five lines of code. Honest students share less than that by chance."""
LEAST_SHARE = 0.6
MOST_VERSIONS = 20
"""Code that is in more different submissions than this is common. That bounds the comparisons."""
MOST_LISTED = 100


@dataclass(frozen=True)
class Match:
    """`left` and `right` number the submissions. Those on one side have the same code."""

    left: list[int]
    right: list[int]
    share: float  # of the uncommon code of whichever has less
    shared: Hashes


def find_matches(submissions: Iterable[Hashes], given: Hashes) -> tuple[list[Match], int]:
    """The closest matches, and how many there are in all. What was `given` is discounted."""
    # Identical code counts once, so that being copied by many does not make it look common.
    authors_by_code = defaultdict(list)
    for number, hashes in enumerate(submissions):
        if len(own := np.setdiff1d(hashes, given, assume_unique=True)):
            authors_by_code[own.astype(np.uint32).tobytes()].append(number)
    if not authors_by_code:
        return [], 0
    authors = list(authors_by_code.values())
    rare = _uncommon([np.frombuffer(code, np.uint32) for code in authors_by_code], authors)
    del authors_by_code
    count = 0

    def counted() -> Iterator[tuple[float, int, int, int]]:
        nonlocal count
        for pair in _pairs(rare, authors):
            count += 1
            yield pair

    closest = heapq.nlargest(MOST_LISTED, counted(), key=lambda pair: pair[:2])
    matches = [
        Match(
            authors[left][:1] if left == right else authors[left],
            authors[right][1:] if left == right else authors[right],
            share,
            np.intersect1d(rare[left], rare[right]),
        )
        for share, _size, left, right in closest
    ]
    return matches, count


def _uncommon(codes: list[Hashes], authors: list[list[int]]) -> list[Hashes]:
    """Each one's fingerprints, without those that much of the class has."""
    class_size = sum(map(len, authors))
    hashes, versions = np.unique(np.concatenate(codes), return_counts=True)
    students = versions.copy()
    for code, group in zip(codes, authors, strict=True):
        if len(group) > 1:
            students[np.searchsorted(hashes, code)] += len(group) - 1
    is_common = versions > min(MOST_VERSIONS, max(3, class_size / 6))
    is_common |= students > max(3, class_size / 3)
    return [code[~is_common[np.searchsorted(hashes, code)]] for code in codes]


def _pairs(rare: list[Hashes], authors: list[list[int]]) -> Iterator[tuple[float, int, int, int]]:
    """The share, the number of shared fingerprints and the two sides, through an inverted index."""
    sizes = np.array([len(code) for code in rare])
    hashes = np.concatenate(rare)
    order = np.argsort(hashes)
    hashes, holders = hashes[order], np.repeat(np.arange(len(rare), dtype=np.int32), sizes)[order]
    del order
    for left, code in enumerate(rare):
        if len(code) < FEWEST_SHARED:
            continue
        if len(authors[left]) > 1:
            yield 1.0, len(code), left, left
        places = _ranges(np.searchsorted(hashes, code), np.searchsorted(hashes, code, "right"))
        others, shared = np.unique(holders[places], return_counts=True)
        shares = shared / np.minimum(len(code), sizes[others])
        close = (others > left) & (shared >= FEWEST_SHARED) & (shares >= LEAST_SHARE)
        for at in np.flatnonzero(close):
            yield float(shares[at]), int(shared[at]), left, int(others[at])


def _ranges(starts: NDArray[np.intp], ends: NDArray[np.intp]) -> NDArray[np.intp]:
    """All of the `range(start, end)`, one after another."""
    lengths = ends - starts
    places: NDArray[np.intp] = np.repeat(ends - lengths.cumsum(), lengths)
    return places + np.arange(len(places))
