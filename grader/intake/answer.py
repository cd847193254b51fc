"""One typed value, read as whatever kind a check asks for."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeVar

from grader.errors import Location, NotStartedError, SubmissionError
from grader.intake import arithmetic, values
from grader.intake.nodes import (
    Items,
    Node,
    Pairs,
    Scalar,
    TableCell,
    Unreadable,
    as_typed,
    is_unfilled,
)
from grader.intake.words import Synonyms
from grader.text import Text, _, listed

T = TypeVar("T")


class Answer:
    """A value in `answers.yaml`, a row of a table or one of its cells.

    Every reader raises SubmissionError, with the file, line and key, if the value is missing,
    blank, still `TODO`, ambiguous or of another kind. `text`, `path`, `where` and `working` never
    raise.
    """

    def __init__(self, node: Node, file: str, lines: Sequence[str], path: str = "") -> None:
        self._node = node
        self._file = file
        self._lines = lines
        self.path = path

    def __repr__(self) -> str:
        return f"Answer({self.path!r}, {self.text!r})"

    @property
    def text(self) -> str:
        return as_typed(self._node)

    @property
    def where(self) -> Location:
        return self._at(self._node.line)

    def __getitem__(self, key: str) -> Answer:
        found = self._find(key)
        if found is not None:
            return found
        stray_line = self._pairs().stray_line
        if stray_line is not None:
            message = _(
                "`{key}` is missing, and this line is not in the form `name: value`.",
                key=self._path_to(key),
            )
            raise SubmissionError(message, self._at(stray_line))
        message = _(
            "`{key}` is missing. Add it as `{name}: ...`, indented as in the starter.",
            key=self._path_to(key),
            name=key,
        )
        raise SubmissionError(message, self.where if self.path else Location(self._file))

    def get(self, key: str) -> Answer | None:
        """An optional entry: None if it is absent or blank."""
        found = self._find(key)
        if found is not None and isinstance(found._node, Scalar) and found._node.is_blank:
            return None
        return found

    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for key, _value in self._pairs().pairs))

    def entries(self) -> list[Answer]:
        """The entries of a list, typed as `[1, 2]`, `(1, 2)`, `1, 2` or with dashes."""
        node = self._filled()
        items: Sequence[Node]
        if isinstance(node, Items):
            items = node.items
            if len(items) == 1 and isinstance(only := items[0], Scalar) and only.text:
                items = [Scalar(only.line, text) for text in values.split_without_commas(only.text)]
        elif isinstance(node, Scalar) and (texts := values.split_list(node.text)) is not None:
            items = [Scalar(node.line, text) for text in texts]
        else:
            raise self._not_a(_("a list, in square brackets with commas between its entries"))
        return [
            Answer(item, self._file, self._lines, f"{self.path}[{index}]")
            for index, item in enumerate(items)
        ]

    def number(self) -> Fraction:
        """Finite, at most 1e100 in size, and exact as typed: `0.1` is 1/10."""
        return self._read(values.number, _("one finite number, as a decimal or a fraction"))

    def bound(self) -> Fraction | float:
        """A number, or `inf` or `-inf` as a float."""
        return self._read(values.bound, _("one number, `inf` or `-inf`"))

    def real(self) -> float:
        """A measured figure, which may be `nan` or `inf`. pandas writes `nan` as an empty cell."""
        if isinstance(self._node, TableCell) and not self._node.text:
            return math.nan
        return self._read(values.real, _("one number"))

    def integer(self) -> int:
        return self._read(values.integer, _("one whole number"))

    def rounding(self) -> Fraction:
        """Half a unit in the last typed decimal place; 0 for fractions and whole numbers."""
        self.real()
        try:
            return values.rounding(self.text)
        except values.OutOfRangeError:
            return Fraction(0)

    def working(self) -> Fraction | None:
        """What the first step of `4*5 + 1 = 20 + 1 = 21` comes to. None if there is no working."""
        steps = map(arithmetic.evaluate, self.text.split("=", 10)[:-1])
        return next((value for value in steps if value is not None), None)

    def numbers(self, length: int = 0) -> list[Fraction]:
        """With the `length` that is asked for, `all zeros` is read too. It is not enforced."""
        if texts := values.repeated(self.text, length):
            items = Items(self._node.line, [Scalar(self._node.line, text) for text in texts])
            return Answer(items, self._file, self._lines, self.path).numbers()
        return [entry.number() for entry in self.entries()]

    def boolean(self, *, asks_if_same: bool = False) -> bool:
        """If the question is whether two things are the same, `different` is read as a no."""
        return self._read(lambda text: values.boolean(text, asks_if_same), _("`true` or `false`"))

    def booleans(self) -> list[bool]:
        return [entry.boolean() for entry in self.entries()]

    def word(self, *allowed: str, synonyms: Synonyms | None = None) -> str:
        """Whichever of `allowed` was meant. `synonyms` lists other phrases for any of them."""
        return self._read(
            lambda text: values.word(text, allowed, synonyms or {}),
            _("one of these words: {words}", words=listed(f"`{word}`" for word in sorted(allowed))),
        )

    def shape(self) -> tuple[int, ...]:
        return self._read(values.shape, _("a shape: whole numbers in square brackets, with commas"))

    def _read(self, reader: Callable[[str], T | None], kind: Text) -> T:
        node = self._filled()
        if isinstance(node, Items):
            for entry in self.entries():
                entry._filled()
        try:
            if values.has_second_value(self.text, self.path):
                message = _(
                    "`{key}` is `{text}`, which gives two different values. Keep one of them.",
                    key=self.path,
                    text=self._quoted(),
                )
                raise SubmissionError(message, self.where)
            value = reader(self.text)
        except values.OutOfRangeError:
            message = _("`{key}` is too large or too small a number to work with.", key=self.path)
            raise SubmissionError(message, self.where) from None
        if value is None:
            raise self._not_a(kind)
        return value

    def _filled(self) -> Scalar | Items | Pairs:
        node, key = self._node, self.path or self._file
        if isinstance(node, Unreadable):
            message = _("`{key}` cannot be read. {reason}", key=key, reason=node.reason)
        elif isinstance(node, Scalar) and node.is_blank:
            message = _("`{key}` is blank. Type your answer there.", key=key)
        elif isinstance(node, Scalar) and node.is_placeholder:
            message = _(
                "`{key}` is not filled in yet. Replace `{text}` with your answer.",
                key=key,
                text=self._quoted(),
            )
            raise NotStartedError(message, self.where)
        else:
            return node
        raise SubmissionError(message, self.where)

    def _pairs(self) -> Pairs:
        if isinstance(self._node, Scalar) and self._node.is_blank:
            message = _(
                "`{key}` has no entries. Indent them under it, as in the starter.", key=self.path
            )
            raise SubmissionError(message, self.where)
        node = self._filled()
        if not isinstance(node, Pairs):
            raise self._not_a(_("entries of the form `name: value`, as in the starter"))
        return node

    def _find(self, key: str) -> Answer | None:
        pairs = self._pairs().pairs
        exact = [node for name, node in pairs if name == key and not is_unfilled(node)]
        alike = exact or [node for name, node in pairs if values.fold(name) == values.fold(key)]
        if not alike:
            return None
        first, *repeats = [node for node in alike if not is_unfilled(node)] or alike[:1]
        for repeat in repeats:
            if as_typed(repeat) != as_typed(first):
                message = _(
                    "`{key}` is given different values here and on line {line}. Keep one of them.",
                    key=self._path_to(key),
                    line=first.line,
                )
                raise SubmissionError(message, self._at(repeat.line))
        return Answer(first, self._file, self._lines, self._path_to(key))

    def _not_a(self, kind: Text) -> SubmissionError:
        parts = {"key": self.path or self._file, "text": self._quoted(), "kind": kind}
        message = _("`{key}` is `{text}`, but should be {kind}.", **parts)
        if values.has_ambiguous_comma(self.text):
            message = _(
                "`{key}` is `{text}`, where the comma could be read in more than one way. "
                "Type {kind}, with a point for decimals and no thousands separator.",
                **parts,
            )
        elif set(self.text) & set("+*×·") and arithmetic.evaluate(self.text) is not None:
            message = _(
                "`{key}` is `{text}`, but should be {kind}. Work the arithmetic out, and type its "
                "result.",
                **parts,
            )
        return SubmissionError(message, self.where)

    def _quoted(self) -> str:
        text = " ".join(self.text.replace("`", "'").split())
        return text if len(text) <= 60 else f"{text[:60]}…"

    def _path_to(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path else key

    def _at(self, line: int) -> Location:
        source = self._lines[line - 1] if line <= len(self._lines) else ""
        return Location(self._file, line, source=source.strip()[:200])
