"""Text as HTML: escaped, with `backticks` as code."""

from __future__ import annotations

import math
import re
from html import escape

from markupsafe import Markup

from grader.reports.sanitise import printable
from grader.text import Text

_CODE = re.compile(r"`([^`\n]+)`")
_WORD = re.compile(r"([\w.+-]+)")
_DECIMALS = re.compile(r"\d\.(\d+)\b")


def as_html(text: Text, language: str) -> Markup:
    return Markup(_CODE.sub(r"<code>\1</code>", escape(printable(text.render(language)))))


def contrasted(value: str, other: str) -> Markup:
    """`value`, with the numbers and words marked that `other` has otherwise in the same place."""
    ours, theirs = _WORD.split(printable(value)), _WORD.split(printable(other))
    parts = list(map(escape, ours))
    # Trailing zeros are not printed, so a side's longest number tells how it was rounded.
    decimals = min(max(map(len, _DECIMALS.findall(side)), default=0) for side in (value, other))
    pairs = enumerate(zip(ours, theirs, strict=False))
    differing = [at for at, pair in pairs if _differ(*pair, decimals)]
    # Marks help only where the two are laid out alike, and agree somewhere.
    if ours[::2] == theirs[::2] and len(differing) < len(ours) // 2:
        for at in differing:
            parts[at] = f"<mark>{parts[at]}</mark>"
    return Markup("".join(parts))


def _differ(ours: str, theirs: str, decimals: int) -> bool:
    slack = 0.501 * 10.0**-decimals if decimals >= 4 else 0
    try:
        close = math.isclose(float(ours), float(theirs), rel_tol=1e-6, abs_tol=slack)
    except ValueError:  # not numbers
        close = False
    return ours != theirs and not close


def as_words(text: Text, language: str) -> str:
    """For a place that can hold no tags, such as an attribute. It still needs escaping."""
    return _CODE.sub(r"\1", printable(text.render(language)))
