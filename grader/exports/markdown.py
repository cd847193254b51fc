"""A student's Markdown as HTML that is safe to show: with formulas, and only their own pictures."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import cache
from html import escape
from pathlib import PurePosixPath
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.reports.sanitise import printable

MAX_CHARACTERS = 200_000
_MAX_FORMULA = 2_000

_IMG_TAG = re.compile(r"""<img\s[^<>]{0,500}?\bsrc=["']([^"'<>\n]{1,500})["'][^<>]{0,500}>""", re.I)
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")

_HTML = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr img li ol p pre s strong ul div span"
_TABLES = "table tbody td th thead tr b i u sub sup"
_MATHML = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
_ATTRIBUTES = {
    "*": {"accent", "columnalign", "fence", "form", "linethickness", "mathvariant", "stretchy"},
    "a": {"href"},
    "img": {"src", "alt"},
    "math": {"display"},
    "ol": {"start"},
}


def render_markdown(text: str, pictures: Collection[str], address: Callable[[str], str]) -> Markup:
    """`address` gives the URL of one of `pictures`. No other picture is ever fetched.

    Those that the text does not place come after it, so that the marker misses none.
    """
    embedded: dict[str, str] = {}

    def set_aside(match: re.Match[str]) -> str:
        name = f"embedded-picture-{len(embedded)}"
        embedded[name] = match[0]
        return name

    text = _EMBEDDED.sub(set_aside, printable(text))
    unseen = dict.fromkeys(pictures)
    known = {PurePosixPath(name).name.lower(): name for name in pictures}
    known |= {name.lower(): name for name in pictures}

    def checked(_tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return value if value.startswith(("https://", "http://")) else None
        if attribute != "src":
            return value
        path = PurePosixPath(unquote(value).lower().replace("\\", "/"))
        name = known.get(str(path)) or known.get(path.name)
        if name is None:
            return embedded.get(value)
        unseen.pop(name, None)
        return address(name)

    if len(text) > MAX_CHARACTERS:
        html = f"<pre>{escape(text)}</pre>"
    else:
        html = nh3.clean(
            _parser().render(_IMG_TAG.sub(r"![](<\1>)", text)),  # as editors write a resized one
            tags={*_HTML.split(), *_TABLES.split(), *_MATHML.split()},
            attributes=_ATTRIBUTES,
            attribute_filter=checked,
        )
    rest = Markup('<p><code>{0}</code><br><img src="{1}" alt="{0}"></p>')
    return Markup(html) + Markup().join(rest.format(name, address(name)) for name in unseen)


@cache
def _parser() -> MarkdownIt:
    # With HTML on, the sanitiser would swallow prose such as `a<b`.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)


def _formula(latex: str, options: dict[str, bool]) -> str:
    try:
        if len(latex) <= _MAX_FORMULA:
            return convert(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # it has an error class for each way in which LaTeX can be broken
        pass
    return f"<code>{escape(latex)}</code>"
