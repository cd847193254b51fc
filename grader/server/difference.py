"""What a student changed between two versions of a write-up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

Change = tuple[Literal["same", "removed", "added"], str]

_WORD = re.compile(r"[A-Za-z0-9]+\s*|.\s*", re.DOTALL)  # Chinese goes by the character
_MOST_PIECES = 1_500  # comparing takes time by the square


def difference(old: str, new: str) -> list[Change]:
    """Both texts whole, in order. Lines are compared first, then the words of those that differ."""
    changes: list[Change] = []
    for before, after in _aligned(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        for was, now in _aligned(_WORD.findall(before), _WORD.findall(after)):
            changes += [("same", now)] if was == now else [("removed", was), ("added", now)]
    return [change for change in changes if change[1]]


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    if old == new or max(len(old), len(new)) > _MOST_PIECES:
        yield "".join(old), "".join(new)
        return
    for _kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield "".join(old[start:end]), "".join(new[new_start:new_end])
