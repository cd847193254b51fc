"""Code and other text as it was typed, and the style sheet that goes with every view."""

from __future__ import annotations

import re
from functools import cache
from html import unescape
from pathlib import Path

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from grader.reports.markup import as_html
from grader.reports.sanitise import printable
from grader.text import _

MAX_CHARACTERS = 200_000
_MAX_HIGHLIGHTED = 50_000
_MAX_LINE = 500  # on a longer one, a lexer's patterns may take quadratic time
_LEXERS = {".py": "python", ".tex": "tex", ".yaml": "yaml", ".json": "json", ".sh": "bash"}


def listing(text: str, suffix: str, language: str) -> Markup:
    shown = printable(text[:MAX_CHARACTERS])
    is_small = len(shown) <= _MAX_HIGHLIGHTED and max(map(len, shown.split("\n"))) <= _MAX_LINE
    if suffix in _LEXERS and is_small:
        lexer = get_lexer_by_name(_LEXERS[suffix])
        shown = Markup(highlight(shown, lexer, HtmlFormatter(nowrap=True)))
    html = Markup('<pre class="listing">{}</pre>').format(shown)
    if len(text) > MAX_CHARACTERS:
        message = _("Only the start is shown. Download the file to read the rest.")
        html += Markup('<p class="notice warn">{}</p>').format(as_html(message, language))
    return html


def text_of_html(html: str) -> str:
    lines = re.sub(r"</(?:p|h[1-6]|li|tr)>|<br ?/?>", "\n", html)
    return unescape(re.sub(r"<[^<>]*>", "", lines))


@cache
def style_sheet() -> Markup:
    light, dark = (
        "\n".join(HtmlFormatter(style=style).get_token_style_defs(".listing"))  # type: ignore[no-untyped-call]
        for style in ("default", "github-dark")
    )
    own = (Path(__file__).parent / "templates/writeup.css").read_text(encoding="utf-8")
    return Markup(
        f"{own}@media not (prefers-color-scheme: dark) {{\n{light}\n}}\n"
        f"@media (prefers-color-scheme: dark) {{\n{dark}\n}}\n"
    )
