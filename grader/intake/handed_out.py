"""Recognising the words that staff handed out, so that they never pass for a student's own."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from grader.course import Assignment
from grader.errors import SubmissionError
from grader.intake.decoding import decode_text
from grader.intake.names import suffix_of
from grader.intake.notebooks import read_cells
from grader.text import LANGUAGES

# `grade start` changes these in a handout: links, numbers, and a notice that names the variant.
_LINK = re.compile(r"\]\([^()]*\)|[\[\]]")
_NUMBER = re.compile(r"[-−]?\d+(?:\.\d+)?")
_VARIANT_NOTICE = re.compile(r"> .*`variant: [\w-]+`")


@dataclass(frozen=True)
class HandedOut:
    """Short digests, which a gradebook can keep and use without the course."""

    digests: frozenset[str] = frozenset()

    @classmethod
    def of(cls, assignment: Assignment) -> HandedOut:
        handouts = (path for path in map(assignment.handout, LANGUAGES) if path.is_file())
        files, variants = {path.name: path.read_bytes() for path in handouts}, assignment.variants
        # One variant stands for all, since numbers are not compared.
        forms = (None, variants.numbered(1)) if variants.exist else (None,)
        filled = (variants.fill(files, each, f"assignments/{assignment.id}") for each in forms)
        texts = (data.decode("utf-8-sig") for each in filled for data in each.values())
        lines = cls(frozenset(_handout_line(line) for text in texts for line in text.splitlines()))
        return lines.plus(pair for each in LANGUAGES for pair in assignment.starter(each).items())

    def plus(self, files: Iterable[tuple[str, bytes]]) -> HandedOut:
        """With a starter's files, and each line of its notebooks' text cells."""
        digests = set(self.digests)
        for name, data in files:
            digests.add(_digest(data))
            with suppress(SubmissionError):
                if suffix_of(name) == ".ipynb":
                    cells = [cell.source for cell in read_cells(data, name) if not cell.is_code]
                    digests.update(_words(line) for cell in cells for line in cell.splitlines())
                elif suffix_of(name) in (".md", ".txt", ".tex"):
                    text = decode_text(data, name)
                    digests.update(map(_words, [text, *text.splitlines()]))
        return HandedOut(frozenset(digests))

    def has_file(self, data: bytes) -> bool:
        return _digest(data) in self.digests

    def has_text(self, text: str) -> bool:
        """A starter with lines deleted is not one: deleting may be how it is answered."""
        return _words(text) in self.digests or all(map(self._is_in_handout, text.splitlines()))

    def has_line(self, line: str) -> bool:
        return _words(line) in self.digests or self._is_in_handout(line)

    def _is_in_handout(self, line: str) -> bool:
        is_added = not line.strip() or _VARIANT_NOTICE.match(line)
        return bool(is_added) or _handout_line(line) in self.digests


def _handout_line(line: str) -> str:
    return _words("handout " + _NUMBER.sub("0", _LINK.sub("", line)))


def _words(text: str) -> str:
    return _digest(" ".join(text.split()).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
