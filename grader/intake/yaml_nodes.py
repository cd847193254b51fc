"""YAML as a tree of text. PyYAML finds the structure, and never converts a value."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml

from grader.intake.bounds import MAX_ANSWER_DEPTH, MAX_ANSWER_VALUES
from grader.intake.nodes import Items, Node, Pairs, Scalar, Unreadable, as_typed
from grader.intake.values import plain_keyboard
from grader.text import Text, _

# Stand-ins that keep YAML from splitting `(3, 2)` or `torch.Size([3, 2])` inside braces,
# and from taking `- 2` for a list.
_HIDE = str.maketrans(",[]", "\ue000\ue001\ue002")
_SHOW = str.maketrans("\ue000\ue001\ue002\ue003", ",[] ")
_COLON = re.compile(r"\s*+:")
_SEPARATOR_LINE = re.compile(r"(---+|\.\.\.|```\w*|%YAML.*)$")


class TooMuchError(Exception):
    """The whole file is past a limit."""

    def __init__(self, reason: Text, line: int) -> None:
        self.reason = reason
        self.line = line


def tidy_line(line: str, tab_width: int) -> str:
    """A line as its author meant it: no comment, plain punctuation, a space after each colon."""
    line = plain_keyboard(line).partition("#")[0].expandtabs(tab_width).rstrip()
    line = line.rstrip(";").rstrip()
    if _SEPARATOR_LINE.match(line):
        return ""
    line = re.sub(r":(?=\S)", ": ", line.replace("`", "").rstrip())
    line = re.sub(r"^( *)-(?=[\[{])", r"\1- ", line)
    line = re.sub(r"(?<=[:,\[])( *+-) ++(?=[0-9.∞]|inf)", "\\1\ue003", line)
    pieces, depth = re.split(r"([()])", line), 0
    if line.count("(") != line.count(")"):
        # A half-open interval, such as `[0, 1)`.
        return re.sub(r"(?<=: )[\[(]([^][(){}]*+)[\])]$", r"[\1]", line)
    for index, piece in enumerate(pieces):
        depth += (piece == "(") - (piece == ")")
        if depth > 0:
            pieces[index] = piece.translate(_HIDE)
    return "".join(pieces)


class Composer:
    """Builds the trees of one file. They share anchors, and one allowance of values."""

    def __init__(self) -> None:
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        self._events: Iterator[yaml.Event] = iter(())
        self._first_line = 1
        self._deepest = 0
        self._spent = 0

    def compose(self, text: str, first_line: int) -> Node:
        """Raises yaml.YAMLError if `text` is not YAML."""
        self._events, self._first_line = yaml.parse(text, yaml.BaseLoader), first_line
        spent = self._spent
        try:
            trees = [
                self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)
            ]
        except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two: "\UFFFFFFFF"
            self._spent = spent
            raise yaml.YAMLError from error
        if len(trees) > 1:
            raise yaml.YAMLError
        return trees[0] if trees else Pairs(first_line)

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark is not None
        line = event.start_mark.line + self._first_line
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                return Unreadable(line, _("A value cannot begin with `*`."))
            node, size, height = self._anchors[event.anchor]
            self._spend(size, depth + height, line)
            return node
        spent, deepest, self._deepest = self._spent, self._deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            self._spend(1 + len(event.value) // 50, depth, line)
            text = event.value.translate(_SHOW).encode(errors="replace").decode()
            node = Scalar(line, " ".join(text.split()))
        else:
            self._spend(1, depth, line)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = Items(line, self._items(depth)) if is_list else self._pairs(line, depth)
        if (getattr(event, "tag", None) or "tag:").startswith("!"):
            node = Unreadable(line, _("A value cannot begin with `!`."))
        if event.anchor:
            self._anchors[event.anchor] = node, self._spent - spent, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return node

    def _items(self, depth: int) -> list[Node]:
        items = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            items.append(self._node(event, depth + 1))
        return items

    def _pairs(self, line: int, depth: int) -> Pairs:
        pairs: list[tuple[str, Node]] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            key = self._node(event, depth + 1)
            value_event = next(self._events)
            value = self._node(value_event, depth + 1)
            name = as_typed(key)
            before = pairs[-1][1] if pairs else None
            if isinstance(before, Scalar) and _is_bare_number(event):
                # YAML splits `{slope: 0,5}` and `{X: 3, 2}` at the comma. Join them again.
                pairs[-1] = pairs[-1][0], Scalar(before.line, f"{before.text},{name}")
                continue
            if not isinstance(value_event, yaml.AliasEvent) and not isinstance(value, Unreadable):
                value.line = key.line
            pairs.append((name, value))
        return Pairs(line, pairs)

    def _spend(self, size: int, depth: int, line: int) -> None:
        self._spent += size
        self._deepest = max(self._deepest, depth)
        if depth > MAX_ANSWER_DEPTH:
            reason = _("Values may be nested {limit} levels deep at most.", limit=MAX_ANSWER_DEPTH)
            raise TooMuchError(reason, line)
        if self._spent > MAX_ANSWER_VALUES:
            reason = _(
                "The file may hold {limit} values at most, counting each use of an alias.",
                limit=MAX_ANSWER_VALUES,
            )
            raise TooMuchError(reason, line)


def _is_bare_number(event: yaml.Event) -> bool:
    """Whether a key starts like a number and has no colon after it."""
    if not isinstance(event, yaml.ScalarEvent) or not re.match(r"[-+.0-9]", event.value):
        return False
    mark = event.end_mark
    assert isinstance(mark, yaml.Mark) and mark.buffer is not None
    return not _COLON.match(mark.buffer, mark.pointer or 0)
