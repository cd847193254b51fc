"""Hiding who wrote something from its marker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from html import escape, unescape
from itertools import permutations
from pathlib import PurePosixPath
from typing import Protocol

from markupsafe import Markup

from grader.intake.names import DOCUMENTS, PICTURES, suffix_of
from grader.reports.safe_html import TAG

COVER = "▒▒▒"

_INERT = (".csv", ".ipynb", ".json", ".md", ".pt", ".pth", ".tex", ".xlsx", ".yaml")
_ARCHIVES = (".7z", ".rar", ".zip")
_SHORTEST_NUMBER = 6  # a shorter id could as well be one of the write-up's own numbers
_PLAIN_NAME = re.compile(
    r"(?:answers?|boundary|curves?|fig(?:ure)?|final|hw|image|img|loss|main|model|notes?|page"
    r"|photo|plot|readme|report|results?|runs|scan|solution|train|untitled|utils|write-?up"
    r"|实验|报告|作业|图片?|[0-9]{1,4}+(?![0-9])|[-_ ()])++(?:\.[a-z]+)?",
    re.IGNORECASE,
)


class NamedPerson(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str: ...


class Anonymiser:
    """Covers the authors' names, ids and emails, and file names that could be a nickname."""

    def __init__(self, authors: Iterable[NamedPerson], file_names: Iterable[str]) -> None:
        patterns = [pattern for author in authors for pattern in _patterns(author)]
        names = {PurePosixPath(name).name for name in file_names}
        patterns += [re.escape(n) for n in names if "." in n and not _PLAIN_NAME.fullmatch(n)]
        longest_first = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
        self._telling = re.compile(f"(?<![a-z0-9])(?:{longest_first})(?![a-z0-9])", re.IGNORECASE)

    def cover(self, text: str) -> str:
        return self._telling.sub(COVER, text)

    def file_name(self, name: str) -> str:
        """Without its folders, which are often named after the student."""
        path = PurePosixPath(name)
        is_plain = self.cover(path.name) == path.name and path.suffix
        return path.name if is_plain else COVER + self.cover(path.suffix)

    def over(self, html: str) -> Markup:
        """For HTML that is already safe, in which every attribute is in double quotes."""
        pieces = TAG.split(html)
        pieces[::2] = [escape(self.cover(unescape(text))) for text in pieces[::2]]
        pieces[1::2] = map(_without_words, pieces[1::2])
        return Markup("".join(pieces))


def neutral_name(attempt_id: int, number: int, name: str) -> str:
    """For a download. It keeps the suffix only of a kind of file that does not run when opened."""
    suffix = suffix_of(name)
    is_inert = suffix in (*DOCUMENTS, *PICTURES, *_INERT, *_ARCHIVES) and suffix != ".svg"
    return f"attempt-{attempt_id}-file-{number + 1}{suffix if is_inert else '.txt'}"


def _patterns(author: NamedPerson) -> Iterator[str]:
    parts = re.findall(r"\w+", author.name)
    if len(parts) == 1 and not parts[0].isascii() and len(parts[0]) <= 4:
        yield r"\s{0,3}".join(parts[0])  # 张 三, as a title page spaces it
    for order in permutations(parts) if len(parts) <= 3 else [tuple(parts)]:
        if len("".join(order)) > 1:
            yield r"[\s_,.'’-]{0,3}".join(order)
    if author.email:
        yield re.escape(author.email)
    if len(author.id) >= (_SHORTEST_NUMBER if author.id.isdigit() else 3):
        yield re.escape(author.id)


def _without_words(tag: str) -> str:
    """A picture's description and a link's address can hold a name too. Our own links stay."""
    telling = r' (?:alt="[^"]*"|href="http[^"]*")'
    return re.sub(telling, ' alt=""' if tag.startswith("<img ") else "", tag)
