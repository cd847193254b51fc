"""Someone else's HTML, cut down to text, tables and formulas. It can run and fetch nothing."""

from __future__ import annotations

import re
from collections.abc import Callable
from html import unescape

import nh3
from markupsafe import Markup

Picture = Callable[[str], Markup]

_TEXT = "a b blockquote br code del div em h1 h2 h3 h4 h5 h6 hr i kbd mark p pre s span strong"
_STRUCTURE = "caption figcaption figure li ol sub sup table tbody td tfoot th thead tr u ul"
_MATHML = (
    "math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub "
    "msubsup msup mtable mtd mtext mtr munder munderover"
)
TAGS = [*_TEXT.split(), *_STRUCTURE.split()]
_ATTRIBUTES = {
    "*": {"accent", "columnalign", "fence", "form", "linethickness", "mathvariant", "stretchy"},
    "a": {"href"},
    "math": {"display"},
    "mspace": {"width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
TAG = re.compile(r'(<(?:[^<>"]|"[^"]*")*>)')
"""Splits HTML in which every attribute is in double quotes."""

_IMG = re.compile(r"<img\b[^<>]*>", re.IGNORECASE)
_SRC = re.compile(r"""\ssrc=(?:"([^"]*)|'([^']*)|([^\s>]*))""", re.IGNORECASE)
_PLACE = re.compile("\ue003([0-9]{1,9})\ue003")


def safe_html(html: str, picture: Picture) -> Markup:
    """`picture` is given the address of each picture, and returns what stands in its place."""
    addresses: list[str] = []

    def put_aside(match: re.Match[str]) -> str:
        source = _SRC.search(match[0])
        addresses.append(unescape("".join(source.groups("")) if source else ""))
        return f"\ue003{len(addresses) - 1}\ue003"

    def put_back(match: re.Match[str]) -> str:
        return picture(addresses[int(match[1])]) if int(match[1]) < len(addresses) else ""

    cleaned = nh3.clean(
        _IMG.sub(put_aside, html),
        tags={*TAGS, *_MATHML.split()},
        clean_content_tags={"annotation", "script", "style", "title"},
        attributes=_ATTRIBUTES,
        attribute_filter=_checked,
    )
    pieces = TAG.split(cleaned)
    pieces[::2] = [_PLACE.sub(put_back, text) for text in pieces[::2]]
    return Markup("".join(pieces))


def _checked(_tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "href" and not value.startswith(("https://", "http://")) else value
