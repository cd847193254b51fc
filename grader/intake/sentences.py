"""Finding the one value in a sentence, such as `still 21, as the batch adds no weights`.

Beside the value, only words that cannot change it are dropped. Other words must be in a clause of
their own. Which clause holds the value never depends on which value would be right.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from grader.intake import words

T = TypeVar("T")
Reader = Callable[[str], T | None]

_LONGEST = 2000
_ENGLISH = (
    "an?|the|it|it's|is|are|and|also|still|again|same|just|exactly|unchanged|as|given|before|in|"
    "total|of|answer|result|value|equals?(?: to)?|shape|size|length|vector|matrix|tensor|entries|"
    "elements|param(?:eter)?s?|weights|slope|intercept|interval|closed|open|from|between|"
    "biases|labels|breakpoints|trainable|remains|stays|[12]-?d|"
    "i g[eo]t|[xyhz] is|axis|dim(?:ension(?:al)?)?"
)
_CHINESE = (
    "答案?|结果|等于|[为是取的个维值从也在]|[共总]计|[一总]?共有?|还是|仍然?|参数量?|元素|向量|矩阵|张量|"
    "长度|形状|大小|斜率|截距|[开闭]?区间|之间|不变|保持|依然|总数|号?轴|第(?= ?0)|"
    "权重|偏置|标签|断点|各点|分别"
)
_FILLER = rf"(?:(?<![a-z0-9])(?:{_ENGLISH})(?![a-z0-9])|{_CHINESE})"
_PADDING = re.compile(
    rf"^(?:(?:x ?∈|x in|{_FILLER}),? ?)++|(?:[ -]?{_FILLER}){{1,8}}+$", re.IGNORECASE
)
_MARKUP = [
    (r"^(\*\*?|\$\$?)(.+)\1$", r"\2"),
    (r"\\[dt]?frac\{([-0-9.]+)\}\{([0-9.]+)\}", r"\1/\2"),
    (r"\\times", "×"),
    (r"\\infty", "∞"),
    ("÷", "/"),
    (r"^[<⟨〈《]([-0-9., /]+)[>⟩〉》]$", r"[\1]"),
    (r"\b0th\b", "0"),
    (r"(?i)^(?:(?:the )?(?:first|1st) (?:axis|dim\w*)|第[一1]个?(?:轴|维度?)) ?\(0\)", "0"),
    (r"(?<=\w) ?[✓✔✅]\ufe0f?$", ""),
    (r"(?<!\.)[.!]$", ""),
]

_REASON = re.compile(
    r",? ?(?:\b(?:because|since)\b|因为|由于)| (?://|--|<-|i\.e\.|e\.g\.) "
    r"|(?<=[\d\])]),? (?:at|when|where|if|for(?! each| every))\b",
    re.IGNORECASE,
)
_THEREFORE = re.compile(r"\b(?:so|hence|thus|therefore)\b|所以|因此", re.IGNORECASE)
# Not before a figure, which would be the next entry of a list or the decimals of a number.
_PAUSE = re.compile(
    r"(?:[,;]|[.!] ) ?(?=[^\W\d])| - (?=[^\W\d]{2})"
    r"|(?<=[^\W\d]): |(?<=[\d\])]): (?=[^\W\d])"
    r"|(?<=[\])]) ?(?:-> )?(?=[^\W\d]{2})|(?<=[\d)]) (?=[一-鿿]{3})"
    r"|(?:(?<=[^\W\d])|(?<=[^\W\d]\d)), ?(?=[\[(])"
)
_EQUALS = re.compile(r"(?<![<>!=])(?:=>|=|≈)")
_ARROW = re.compile("->|→")
_ARITHMETIC = re.compile(r"[\d)] ?[-+*×·x] ?[\d(]")
_HEDGE = re.compile(rf"{words.HEDGE}|\bactually\b", re.IGNORECASE)
# A clause that goes on with the value, or takes it back.
_NO_ASIDE = re.compile(
    r"^(?:[-+.\d\[(]|\w+ ?=|(?:and|but|then|times|plus|minus|over|divided|per|each)\b)"
    r"|^[乘加减除再每]|transpos|revers|转置|(?:\bnot|n't|不是|不等于|非)$",
    re.IGNORECASE,
)


def value_in(text: str, read: Reader[T]) -> T | None:
    """What `read` makes of the text, or else of the one answer that the text gives."""
    if len(text) > _LONGEST:
        return read(text)
    # First, or the `x = 2` of `5 at x = 2` would be taken for a result.
    claim = _split(_REASON, text)[0]
    if words.SECOND_GUESS.search(claim):
        return None
    for reading in dict.fromkeys((claim, text)):
        if (value := read(reading)) is not None:
            return value
    if _HEDGE.search(claim):
        return None
    conclusions_first = reversed(_split(_THEREFORE, without_markup(claim)))
    found = (_in_clauses(part.strip(" ,"), read) for part in conclusions_first)
    return next((value for value in found if value is not None), None)


def without_markup(text: str) -> str:
    """Without Markdown's emphasis, LaTeX and a full stop."""
    for pattern, plain in _MARKUP:
        text = re.sub(pattern, plain, text)
    return text


def _in_clauses(text: str, read: Reader[T]) -> T | None:
    if (whole := _in_clause(text, read)) is not None:
        return whole
    clauses = [(clause, _in_clause(clause, read)) for clause in _split(_PAUSE, text)]
    found = [value for _clause, value in clauses if value is not None]
    asides = [clause for clause, value in clauses if value is None]
    if not found or any(value != found[0] for value in found) or any(map(_NO_ASIDE.search, asides)):
        return None
    return found[0]


def _in_clause(clause: str, read: Reader[T]) -> T | None:
    clause = words.without_remark(_PADDING.sub("", clause))
    *working, result = _split(_EQUALS, _ARROW.sub("=", clause) if _is_worked(clause) else clause)
    if any(len(_split(re.compile(r",|\bnot\b|不"), step)) > 1 for step in working):
        return None
    value = read(bare) if (bare := _PADDING.sub("", result)) else None
    if value is None and len(working) == 1 and _is_worked(result):
        return _in_clause(working[0], read)  # `450 = 9*49 + 9`
    return value


def _is_worked(text: str) -> bool:
    return bool(_ARITHMETIC.search(text))


def _split(separator: re.Pattern[str], text: str) -> list[str]:
    """At the separators that are in no brackets."""
    parts, start = [], 0
    for match in separator.finditer(text):
        before = text[: match.start()]
        if sum(map(before.count, "([")) == sum(map(before.count, ")]")):
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()]
