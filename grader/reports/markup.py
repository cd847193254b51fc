"""Text as HTML: escaped, with `backticks` as code."""

from __future__ import annotations

import re
from html import escape

from markupsafe import Markup

from grader.reports.inert import printable
from grader.text import Text

_CODE = re.compile(r"`([^`\n]+)`")


def as_html(text: Text, language: str) -> Markup:
    return Markup(_CODE.sub(r"<code>\1</code>", escape(printable(text.render(language)))))


def as_words(text: Text, language: str) -> str:
    """For a place that can hold no tags, such as an attribute. It still needs escaping."""
    return _CODE.sub(r"\1", printable(text.render(language)))
