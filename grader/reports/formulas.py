"""LaTeX formulas in prose: telling them from prices and brackets, and drawing them as MathML."""

from __future__ import annotations

import re
from html import escape

_ENVIRONMENTS = r"(?:equation|align|aligned|gather|eqnarray|cases|[pbv]?matrix)\*?"
FORMULA = rf"""
    \$\$ (?:[^$]|\$(?!\$)){{1,2000}}? \$\$
    | \\\[ (?![\d,\ ]*\\\]) (?:[^\\]|\\[^\[\]]){{1,2000}} \\\]
    | \\\( (?:[^\\]|\\[^()]){{1,2000}} \\\)
    | \\begin\{{(?P<environment>{_ENVIRONMENTS})\}}
        (?:(?!\\begin\{{(?P=environment))[^$]){{1,2000}}? \\end\{{(?P=environment)\}}
    | \$ (?=\S) [^$`\n]{{1,2000}} (?<=[^\s\\]) \$ (?!\d)
    | \$ (?!\d) (?=[^$\n]*[\\^_=]|\ [A-Za-z]\ \$) [^$`\n]{{1,2000}} \$ (?!\d)
"""
"""A verbose pattern. With a space just inside a `$`, the rest must look like a formula."""

_DELIMITERS = re.compile(r"\A(?:\$\$?|\\[(\[])|(?:\$\$?|\\[)\]])\Z")
# What latex2mathml does not know, and the nearest thing that it does.
_REWRITES = [
    (re.compile(r"\\(begin|end)\{(?:aligned|align|gather(?:ed)?|eqnarray)\*?\}"), r"\\\1{align*}"),
    (re.compile(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber"), ""),
]


def render_formula(source: str) -> str:
    """MathML that is yet to be sanitised, or the source if it cannot be drawn."""
    from latex2mathml.converter import convert

    latex = _DELIMITERS.sub("", source)
    for pattern, replacement in _REWRITES:
        latex = pattern.sub(replacement, latex)
    is_block = source.startswith(("$$", r"\[", r"\begin"))
    try:
        mathml = convert(latex, display="block" if is_block else "inline")
    except Exception:  # it has an error class for each way in which LaTeX can be broken
        return f"<code>{escape(source)}</code>"
    mathml = re.sub(r"<mi>[a-z]{2,}</mi>(?=<m[in]>)", _with_gap, mathml)
    return re.sub(r"(?<=<mtext>).*?(?=</mtext>)", _as_text, mathml)


def _with_gap(function: re.Match[str]) -> str:
    """Browsers set `\\log p` as one word."""
    return function[0].replace("</mi>", "\u2009</mi>")


def _as_text(match: re.Match[str]) -> str:
    return re.sub(r"\\([_%$#{}])", r"\1", match[0]).replace("<", "&lt;")
