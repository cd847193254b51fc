"""YAML as a tree of text. PyYAML finds the structure, and never converts a value."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import partial
from typing import Any

import yaml

from grader.intake.bounds import MAX_ANSWER_DEPTH, MAX_ANSWER_VALUES
from grader.intake.nodes import Items, Node, Pairs, Scalar, Unreadable, as_typed
from grader.intake.values import plain_keyboard
from grader.intake.words import HEDGE, SECOND_GUESS
from grader.text import Text, _

# Stand-ins that keep YAML from splitting `(3, 2)` or `torch.Size([3, 2])` inside braces,
# and from taking `- 2` for a list.
_HIDE = str.maketrans(",[]", "\ue000\ue001\ue002")
_SHOW = str.maketrans("\ue000\ue001\ue002\ue003", ",[] ")
_BARE_TAG = re.compile("! ")
_COLON = re.compile(r"\s*+:")
# Short as well, since libyaml does not guard its stack.
_SIMPLE = re.compile(r"[-\w \n:,.+/=(){}\[\]\ue000-\ue003]{0,2000}", re.ASCII)
_REMARK_AFTER_LIST = re.compile(rf"(?<=\]) ?\((?!{HEDGE})[^\W\d]{{2}}[^()]*+\)$", re.IGNORECASE)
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
    if (remark := _REMARK_AFTER_LIST.search(line)) and not SECOND_GUESS.search(remark[0]):
        line = line[: remark.start()]
    pieces, depth = re.split(r"([()])", line), 0
    if line.count("(") != line.count(")"):
        # A half-open interval, such as `[0, 1)`.
        return re.sub(r"(?<=: )[\[(]([^][(){}]*+)[\])]$", r"[\1]", line)
    for index, piece in enumerate(pieces):
        depth += (piece == "(") - (piece == ")")
        if depth > 0:
            pieces[index] = piece.translate(_HIDE)
    return "".join(pieces)


def plain_scalar(line: int, tidied: str) -> Scalar:
    text = tidied.translate(_SHOW).encode(errors="replace").decode()
    return Scalar(line, " ".join(text.split()))


class Composer:
    """Builds the trees of one file, which share one allowance of values."""

    def __init__(self) -> None:
        self._spent = 0
        self._text = ""

    def compose(self, text: str, first_line: int) -> Node | None:
        """None if `text` is not YAML."""
        self._text = text
        try:
            root = _composed(text)
        except RecursionError:
            raise _too_deep(first_line) from None
        except (yaml.YAMLError, ValueError, OverflowError):  # The last two: "\UFFFFFFFF"
            return None
        return self._tree(root, first_line, []) if root else Pairs(first_line)

    def _tree(self, node: yaml.Node, first_line: int, parents: list[yaml.Node]) -> Node:
        line = node.start_mark.line + first_line
        self._spend(node, len(parents), line)
        if node in parents or self._is_tagged(node):
            return Unreadable(line, _("A value cannot begin with `!` or `*`."))
        if isinstance(node, yaml.ScalarNode):
            return plain_scalar(line, node.value)
        tree = partial(self._tree, first_line=first_line, parents=[*parents, node])
        if isinstance(node, yaml.SequenceNode):
            return Items(line, list(map(tree, node.value)))
        if node.value and all(self._is_bare_number(key) for key, _value in node.value):  # `{1, 8}`
            return Items(line, [tree(key) for key, _value in node.value])
        pairs: list[tuple[str, Node]] = []
        for key_node, value_node in node.value:
            key, value = tree(key_node), tree(value_node)
            if (
                pairs
                and isinstance(before := pairs[-1][1], Scalar)
                and self._is_bare_number(key_node)
            ):
                # YAML splits `{slope: 0,5}` and `{X: 3, 2}` at the comma. Join them again.
                before.text += f",{as_typed(key)}"
            else:
                value.line = key.line
                pairs.append((as_typed(key), value))
        return Pairs(line, pairs)

    def _spend(self, node: yaml.Node, depth: int, line: int) -> None:
        self._spent += 1 + (len(node.value) // 50 if isinstance(node, yaml.ScalarNode) else 0)
        if depth > MAX_ANSWER_DEPTH:
            raise _too_deep(line)
        if self._spent > MAX_ANSWER_VALUES:
            reason = _(
                "The file may hold {limit} values at most, counting each use of an alias.",
                limit=MAX_ANSWER_VALUES,
            )
            raise TooMuchError(reason, line)

    def _is_tagged(self, node: yaml.Node) -> bool:
        """YAML would read `! true` as `true`."""
        is_bare = isinstance(node, yaml.ScalarNode) and self._is_at(node.start_mark, _BARE_TAG)
        return is_bare or node.tag.startswith("!")

    def _is_bare_number(self, key: yaml.Node) -> bool:
        """Whether a key starts like a number and has no colon after it."""
        is_number = isinstance(key, yaml.ScalarNode) and re.match(r"[-+.0-9]", key.value)
        return bool(is_number) and not self._is_at(key.end_mark, _COLON)

    def _is_at(self, mark: Any, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self._text, mark.index))


def _composed(text: str) -> yaml.Node | None:
    """libyaml is ten times as quick, but is trusted only with text on which the two agree."""
    root: yaml.Node | None
    if yaml.__with_libyaml__ and _SIMPLE.fullmatch(text):
        with suppress(yaml.YAMLError):
            root = yaml.compose(text, yaml.CBaseLoader)
            return root
    root = yaml.compose(text, yaml.BaseLoader)
    return root


def _too_deep(line: int) -> TooMuchError:
    reason = _("Values may be nested {limit} levels deep at most.", limit=MAX_ANSWER_DEPTH)
    return TooMuchError(reason, line)
