"""Hiding who wrote something from its marker."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape, unescape
from itertools import permutations
from pathlib import PurePosixPath

from markupsafe import Markup

from grader.gradebook import Student

COVER = "▒▒▒"

_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')
_SHORTEST_NUMBER = 6  # a shorter id could as well be one of the write-up's own numbers


class Anonymiser:
    """Covers a student's name, id and email, and any file name that they chose themselves."""

    def __init__(self, student: Student, file_names: Iterable[str]) -> None:
        parts = re.findall(r"\w+", student.name)
        orders = permutations(parts) if len(parts) <= 3 else [tuple(parts)]
        patterns = [r"[\s_,.'’-]{0,3}".join(order) for order in orders if len("".join(order)) > 1]
        words = [student.email, *(PurePosixPath(name).name for name in file_names)]
        if len(student.id) >= (_SHORTEST_NUMBER if student.id.isdigit() else 3):
            words.append(student.id)
        patterns += [re.escape(word) for word in words if word]
        longest_first = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
        self._telling = re.compile(f"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])", re.IGNORECASE)

    def over(self, html: str) -> Markup:
        """For HTML that is already safe, in which every attribute is in double quotes."""
        pieces = _TAG.split(html)
        pieces[::2] = [escape(self._telling.sub(COVER, unescape(text))) for text in pieces[::2]]
        pieces[1::2] = map(_without_words, pieces[1::2])
        return Markup("".join(pieces))


def _without_words(tag: str) -> str:
    """A picture's description and a link's address can hold a name too."""
    return re.sub(r' (?:alt|href)="[^"]*"', "", tag) if tag.startswith(("<a ", "<img ")) else tag
