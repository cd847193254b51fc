"""One handed-in file: its kind, what marks it out, and the other files that it refers to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import PurePosixPath

from grader.errors import SubmissionError
from grader.intake.bounds import MAX_TABLE_BYTES
from grader.intake.contents import Content, whole
from grader.intake.decoding import decode_text
from grader.intake.names import PICTURES, canonical, suffix_of
from grader.intake.notebooks import code_of

_TEXT = (".py", ".ipynb", ".yaml", ".csv", ".tsv", ".md", ".txt")
_CHECKPOINTS = (".pt", ".pth", ".ckpt", ".safetensors")
_ENCODED = re.compile(rb"(?<![\w+/])[\w+/]{1000,}+")
# What tells one assignment's file of a kind from another's.
_TRAITS = {
    ".py": re.compile(r"(?:def|class)[ \t]+(\w+)"),
    ".yaml": re.compile(r"^(\w+) *:", re.MULTILINE),
    ".csv": re.compile(r"\b[^\W\d]\w*"),
    ".md": re.compile(r"^#+ ++(.*\S)", re.MULTILINE),
}


class Likeness(IntEnum):
    """How surely a file holds work on its part. It never replaces one that is surer."""

    BLANK = 0  # empty, or the untouched starter
    DOUBTFUL = 1  # only its name fits
    WORK = 2


@dataclass
class File:
    """With no `part`, it supports one: a helper module, a picture or data."""

    name: str
    data: Content
    part: str | None = None
    likeness: Likeness = Likeness.WORK

    @cached_property
    def kind(self) -> str:
        return kind_of(self.name)

    @cached_property
    def text(self) -> str:
        name = canonical(self.name)
        is_data = len(self.data) > MAX_TABLE_BYTES and not name.endswith(".ipynb")
        if is_data or not name.endswith(_TEXT):
            return ""
        try:
            # A notebook's pictures say nothing, and would be most of its text.
            data = _ENCODED.sub(b"", whole(self.data)) if name.endswith(".ipynb") else self.data
            return decode_text(whole(data), self.name).casefold()
        except SubmissionError:
            return ""

    @cached_property
    def words(self) -> frozenset[str]:
        text = self.text.replace("\\n", " ").replace("\\t", " ")  # as a notebook stores them
        return frozenset(re.findall(r"\w+", text))

    @cached_property
    def code(self) -> str | None:
        """That of a notebook which is not damaged."""
        return code_of(whole(self.data), self.name) if self.is_notebook else None

    @cached_property
    def code_words(self) -> frozenset[str]:
        """As `words`, without a notebook's text cells and outputs."""
        code = self.code
        return self.words if code is None else frozenset(re.findall(r"\w+", code.casefold()))

    @cached_property
    def traits(self) -> frozenset[str]:
        pattern = _TRAITS.get(self.kind)
        return frozenset(pattern.findall(self.text) if pattern else ())

    @property
    def is_notebook(self) -> bool:
        return suffix_of(self.name) == ".ipynb"

    @property
    def is_picture(self) -> bool:
        return self.kind in PICTURES

    @property
    def is_checkpoint(self) -> bool:
        return self.kind in _CHECKPOINTS

    def refers_to(self, other: File) -> bool:
        """Whether it imports `other` or names it."""
        if other._module:
            return other._module in self._imported
        name, words = other._mention
        return words <= self.words and name in self.text

    @cached_property
    def _module(self) -> str:
        path = PurePosixPath(self.name.casefold())
        if path.suffix != ".py":
            return ""
        return path.parent.name if path.stem == "__init__" else path.stem

    @cached_property
    def _mention(self) -> tuple[str, frozenset[str]]:
        """Its name, and the words in that, which rule most texts out without a search."""
        name = PurePosixPath(self.name.casefold()).name
        return name, frozenset(re.findall(r"\w+", name))

    @cached_property
    def _imported(self) -> frozenset[str]:
        lines = self.text.replace("\\n", "\n") if self.kind == ".py" else ""
        statements = re.findall(r"(?:\bfrom +[\w.]+ +import|\bimport|%run) +(?:\([^()]*|.*)", lines)
        return frozenset(re.findall(r"\w+", " ".join(statements)))


def kind_of(name: str) -> str:
    suffix = suffix_of(name)
    return {".ipynb": ".py", ".tsv": ".csv"}.get(suffix, suffix)
