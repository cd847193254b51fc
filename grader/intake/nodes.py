"""What was typed, as a tree of text, before any of it is read as a number or a word."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from grader.text import Text

_PLACEHOLDER = re.compile(r"[\[(<]?\s*todo\b.*|\.\.\.|…+|\?+|_{2,}", re.IGNORECASE)


@dataclass
class Scalar:
    line: int
    text: str

    @property
    def is_blank(self) -> bool:
        return self.text in ("", "~", "null")

    @property
    def is_placeholder(self) -> bool:
        return bool(_PLACEHOLDER.fullmatch(self.text))


class TableCell(Scalar):
    """A value in a table."""


@dataclass
class Items:
    line: int
    items: list[Node] = field(default_factory=list)


@dataclass
class Pairs:
    """Keys may repeat. `stray_line` is the first line among them that is no `key: value`."""

    line: int
    pairs: list[tuple[str, Node]] = field(default_factory=list)
    stray_line: int | None = None


@dataclass
class Unreadable:
    """A value that costs only those who ask for it."""

    line: int
    reason: Text


Node = Scalar | Items | Pairs | Unreadable


def as_typed(node: Node) -> str:
    """The value on one line."""
    match node:
        case Scalar():
            return node.text
        case Items():
            return "[" + ", ".join(map(as_typed, node.items)) + "]"
        case Pairs():
            return "{" + ", ".join(f"{key}: {as_typed(value)}" for key, value in node.pairs) + "}"
        case Unreadable():
            return "…"


def is_unfilled(node: Node) -> bool:
    """Whether there is nothing here but the starter's placeholders."""
    match node:
        case Scalar():
            return node.is_blank or node.is_placeholder
        case Items():
            return bool(node.items) and all(map(is_unfilled, node.items))
        case Pairs():
            return bool(node.pairs) and all(is_unfilled(value) for _key, value in node.pairs)
        case Unreadable():
            return False
