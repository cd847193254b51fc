"""Markdown as students and markers write it, as HTML.

What CommonMark would garble is first set aside, and put back once the rest is rendered: formulas,
a `*` that multiplies, a `<` that compares, and a `|` inside code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup

from grader.reports.formulas import FORMULA, render_formula
from grader.reports.safe_html import TAGS, Picture, safe_html
from grader.reports.sanitise import printable

MAX_CHARACTERS = 200_000

# Characters for private use, which Markdown takes for letters.
_OPEN, _CLOSE, _LETTER = "\ue000", "\ue001", "\ue002"
_SET_ASIDE = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
_KNOWN_TAG = rf"""/?(?i:{"|".join(TAGS)}|img|center|font)
    (?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
_GARBLED = re.compile(
    rf"""(?P<kept>^[ ]*(?P<fence>```+|~~~+)[^`\n]*$(?s:.*?)(?:^[ ]*(?P=fence)|\Z)
        | \\[\\$`*<] | \]\(< )
    | (?P<code>(?<!`)(?P<ticks>`{{1,3}})[^`\n]+(?P=ticks))
    | (?P<formula>{FORMULA})
    | (?<=[A-Za-z0-9)\]])(?:\*(?=[A-Za-z0-9(\[])|\*\*(?=[a-z0-9]))
    | <(?!{_KNOWN_TAG}|https?://)""",
    re.VERBOSE | re.MULTILINE,
)
# Without a letter just inside them, the stars of `**结论：**宽度` stay as they are.
_BOLD = re.compile(r"(?<!\*)\*\*([^*\s](?:[^*\n]*[^*\s])?)\*\*(?!\*)")
_SPACED_PICTURE = re.compile(r"(!\[[^\[\]\n]*\])\(([^<>\"\n!]{1,300}?\.[A-Za-z]{3,4})\)")
_CODE_OR_TAG = re.compile(r"(<code\b[^<]*</code>|<[^<>]*>)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|: \t]+")
_COLUMN_GAP = re.compile(r"[^\s.?!](?: {2,}|\t+)\S")


def render_markdown(text: str, picture: Picture = Markup.escape) -> Markup:
    """`picture` is given the address of each picture, and returns what stands in its place."""
    text = re.sub(f"[{_OPEN}-{_LETTER}]", "", printable(text))
    if len(text) > MAX_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    aside: list[tuple[str, bool]] = []

    def put_aside(source: str, is_formula: bool = False) -> str:
        aside.append((source, is_formula))
        return f"{_OPEN}{len(aside) - 1}{_CLOSE}"

    def protect(match: re.Match[str]) -> str:
        if match["code"]:
            return re.sub(r"(?<!\\)\|", lambda _pipe: put_aside("|"), match[0])
        return match["kept"] or put_aside(match[0], bool(match["formula"]))

    def put_back(match: re.Match[str], is_prose: bool) -> str:
        source, is_formula = aside[int(match[1])] if int(match[1]) < len(aside) else ("", False)
        return render_formula(source) if is_formula and is_prose else escape(source)

    text = _BOLD.sub(rf"**{_LETTER}\1{_LETTER}**", _GARBLED.sub(protect, text))
    html = _parser().render(_SPACED_PICTURE.sub(r"\1(<\2>)", text)).replace(_LETTER, "")
    pieces = [
        _SET_ASIDE.sub(partial(put_back, is_prose=position % 2 == 0), piece)
        for position, piece in enumerate(_CODE_OR_TAG.split(html))
    ]
    return safe_html("".join(pieces), picture)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # `safe_html` does it
    parser.core.ruler.before("block", "spare_cells", _keep_spare_cells)
    parser.core.ruler.after("block", "printed_tables", _keep_printed_tables)
    return parser


def _keep_spare_cells(state: StateCore) -> None:
    """A row with more cells than its table has columns would lose the last ones."""

    def lines() -> Iterator[str]:
        columns = 0
        for line in state.src.split("\n"):
            cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            if _TABLE_RULE.fullmatch(line):
                columns = len(cells)
            elif "|" not in line:
                columns = 0
            elif 0 < columns < len(cells):
                line = "|".join(["", *cells[: columns - 1], r"\|".join(cells[columns - 1 :]), ""])
            yield line

    state.src = "\n".join(lines())


def _keep_printed_tables(state: StateCore) -> None:
    """Columns that are lined up with spaces, as pandas prints them, stay lined up."""
    lines = state.src.split("\n")
    for token in state.tokens:
        if token.type == "inline" and token.level == 1 and token.map:
            own = lines[token.map[0] : token.map[1]]
            if sum(len(_COLUMN_GAP.findall(line)) > 1 for line in own) > max(len(own) / 2, 1):
                token.type, token.content = "code_block", "\n".join(own)
