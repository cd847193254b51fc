"""Reading `answers.yaml` so that a slip in one entry costs only that entry."""

from __future__ import annotations

import re
from dataclasses import dataclass

from grader.errors import Location, SubmissionError
from grader.intake.answer import Answer
from grader.intake.bounds import MAX_ANSWER_LINES, MAX_ANSWERS_BYTES
from grader.intake.decoding import decode_text, not_plain_text
from grader.intake.lookup import require_file
from grader.intake.names import canonical
from grader.intake.nodes import Items, Node, Pairs, Unreadable
from grader.intake.submission import Submission
from grader.intake.yaml_nodes import Composer, TooMuchError, plain_scalar, tidy_line
from grader.text import _

_KEY = re.compile(r""" *+["']?(\w[\w .-]*+)["']?:(?: ++(.*))?$""")
_QUOTED = re.compile(r"""^(["'])(.*?)\1""")
_DASH = re.compile(r" *+-(?: ++|$)")
_NUMBER = re.compile(r"[0-9∞]|\binf")
_UNFINISHED = (",", "[", "{", ":")
_MAX_RECOVERY_DEPTH = 3

Line = tuple[int, str]


def read_answers(submission: Submission, name: str = "answers.yaml") -> Answer:
    file = require_file(submission, name, MAX_ANSWERS_BYTES, _could_hold_answers)
    text = decode_text(submission.files[file], file)
    if text.startswith("{\\rtf"):
        raise SubmissionError(not_plain_text(), Location(file))
    if not text.strip():
        raise SubmissionError(_("This file is empty. Save your answers in it."), Location(file))
    lines = text.split("\n")
    if len(lines) > MAX_ANSWER_LINES:
        message = _("The file may have {limit} lines at most.", limit=MAX_ANSWER_LINES)
        raise SubmissionError(message, Location(file))
    try:
        tree = _read_block(Composer(), _tidied(lines), 0)
    except TooMuchError as error:
        raise SubmissionError(error.reason, Location(file, error.line)) from None
    return Answer(tree, file, lines)


def _could_hold_answers(path: str) -> bool:
    name = canonical(path)
    is_settings = re.search(r"env|config|conda|compose|docs", name)
    return name == "answers.txt" or ("/" not in path and name.endswith(".yaml") and not is_settings)


def _tidied(lines: list[str]) -> list[Line]:
    """YAML forbids tabs, so take them at whichever usual width lines the file up."""
    widths = (4, 2, 8) if any("\t" in line for line in lines) else (4,)
    versions = [
        [(number, tidy_line(line, width)) for number, line in enumerate(lines, 1)]
        for width in widths
    ]
    if len(versions) == 1:
        return versions[0]
    return next((tidy for tidy in versions if _compose(Composer(), tidy)), versions[0])


def _compose(composer: Composer, lines: list[Line]) -> Node | None:
    return composer.compose("\n".join(text for _number, text in lines), lines[0][0])


def _read_block(composer: Composer, lines: list[Line], depth: int) -> Node:
    """Lines that should be one mapping: as YAML if they are, and otherwise entry by entry."""
    whole = _compose(composer, lines)
    if whole is not None:
        return whole
    entries, stray_line = _entries(lines)
    block = Pairs(lines[0][0], stray_line=stray_line)
    for entry in entries:
        node = _compose(composer, entry.lines)
        if isinstance(node, Pairs):
            block.pairs += node.pairs
        else:
            block.pairs.append((entry.key, _broken_entry(composer, entry, depth)))
    return block


def _broken_entry(composer: Composer, entry: _KeyLines, depth: int) -> Node:
    number, value = entry.lines[0][0], entry.value
    below = [text for _number, text in entry.lines[1:] if text]
    if not value and below and depth < _MAX_RECOVERY_DEPTH:
        read = _read_list if _is_dashed(below[0]) else _read_block
        node = read(composer, entry.lines[1:], depth + 1)
        if node is not None and (not isinstance(node, Pairs) or node.pairs):
            node.line = number
            return node
    if value and not below:
        # No YAML, but perhaps an answer with a remark. Its reader will tell.
        scalar = plain_scalar(number, _QUOTED.sub(r"\2", value))
        is_open = _open_brackets(value) or scalar.text.startswith(("'", '"'))
        if scalar.is_placeholder or not is_open:
            return scalar
    unbalanced = (line for line, text in entry.lines if _open_brackets(text))
    return Unreadable(
        next(unbalanced, number),
        _(
            "Check that its brackets and quotes are closed, that commas separate its entries, "
            "and that its lines are indented alike."
        ),
    )


def _read_list(composer: Composer, lines: list[Line], depth: int) -> Node | None:
    """Item by item. None if a line belongs to no item, as it may be one that lacks its dash."""
    blocks: list[list[Line]] = []
    for number, text in lines:
        if dash := _DASH.match(text):
            blocks.append([(number, " " * dash.end() + text[dash.end() :])])
        elif text and not (blocks and _KEY.match(text)):
            return None
        elif blocks:
            blocks[-1].append((number, text))
    items = Items(lines[0][0])
    for block in blocks:
        number, text = block[0]
        rest = [line for _number, line in block[1:] if line]
        if _open_brackets("".join([text, *rest])) or (rest and not _is_entry(text)):
            return None
        if not rest and not _KEY.match(text):
            items.items.append(_compose(composer, block) or plain_scalar(number, text))
            continue
        # All on one line, with the braces left out.
        braced = None if rest else composer.compose(f"{{{text}}}", number)
        items.items.append(braced or _read_block(composer, block, depth))
    return items


def _is_entry(text: str) -> bool:
    return not text.strip() or bool(_KEY.match(text))


@dataclass
class _KeyLines:
    """A `key:` line, what follows the colon, and the lines that belong to it."""

    key: str
    value: str | None
    lines: list[Line]
    open_brackets: int
    goes_on: bool
    is_list: bool = False

    def takes(self, text: str) -> bool:
        deeper = _indent(text) > _indent(self.lines[0][1])
        if not _KEY.match(text):
            # A list must not lose an item in silence for want of a dash.
            could_be_item = _is_dashed(text) or (self.is_list and bool(_NUMBER.search(text)))
            return deeper or self.goes_on or self.open_brackets > 0 or could_be_item
        if self.open_brackets > 0:
            return deeper or text.endswith(",") or _open_brackets(text) < 0
        # A line that holds a whole value has no entries under it, however they are indented.
        return deeper and not self.value

    def add(self, number: int, text: str) -> None:
        self.lines.append((number, text))
        if text:
            self.open_brackets += _open_brackets(text)
            self.goes_on = text.endswith(_UNFINISHED)
            self.is_list = self.is_list or _is_dashed(text)


def _entries(lines: list[Line]) -> tuple[list[_KeyLines], int | None]:
    """Group lines by the `key:` that they belong to. Also the first line that belongs to none."""
    entries: list[_KeyLines] = []
    stray_line = None
    for number, text in lines:
        if entries and (not text or entries[-1].takes(text)):
            entries[-1].add(number, text)
        elif key := _KEY.match(text):
            goes_on = text.endswith(_UNFINISHED)
            entry = _KeyLines(
                key[1].strip(), key[2], [(number, text)], _open_brackets(text), goes_on
            )
            entries.append(entry)
        elif text:
            stray_line = stray_line or number
            if entries:
                entries[-1].add(number, "")
    return entries, stray_line


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" "))


def _is_dashed(text: str) -> bool:
    return text.lstrip().startswith("-")


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "[{")) - sum(map(text.count, "]}"))
