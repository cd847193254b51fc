"""Answers given in words, in English or Chinese.

A phrase is matched whole, never by a word inside it, so `not affine` cannot be read as `affine`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from grader.intake.arithmetic import evaluate

T = TypeVar("T")
Synonyms = Mapping[str, Iterable[str]]

# Each of these turns into its opposite after `not` or `不`.
_AFFIRMING = (
    "true correct right possible active 是 对 真 能 能够 会 可以 行 正确 成立 一定 能确定 能推出 "
    "能唯一确定 一定相同 一定相等 一定一样 激活 "
    "能保证 唯一 处处饱和 是处处饱和 everywhere determined"
)
# Beyond English and Chinese, these are the words that localised Excel saves.
_TRUE = (
    "yes yep yeah ture ✅ y t on can does ✓ ✔ √ 有 没错 推得出 follows "
    "wahr vrai verdadero verdadeiro vero waar sant sand prawda истина"
)
_FALSE = (
    "false no n f off not incorrect wrong impossible never cannot can't doesnot doesn't "
    "notnecessarily notalways ✗ ✘ 否 错 假 不 非 错误 没有 未必 无法 无法确定 推不出 不可能 "
    "doesnotfollow doesn'tfollow nope noway don't donot 并不 并非如此 "
    "flase fasle inactive notingeneral × ❌ 未激活 未必相同 "
    "falsch faux falso onwaar falskt falsk usann fałsz ложь"
)
_TRUTHS = {
    **dict.fromkeys(f"{_AFFIRMING} {_TRUE}".split(), True),
    **dict.fromkeys(_FALSE.split(), False),
    **{negation + word: False for negation in ("not", "不") for word in _AFFIRMING.split()},
}
# These are a yes or a no only if the question is whether two things are the same.
_SAMENESS = {
    **dict.fromkeys(("same", "equal", "相同", "相等", "一样"), True),
    **dict.fromkeys(
        ("different", "notthesame", "notequal", "不同", "不相同", "不相等", "不一样"), False
    ),
}
HEDGE = r"(?:\b(?:or|maybe|perhaps)\b|(?<!异)或[者许]?|也许|也有?可能)"
_GUESS = r"(?:\b(?:probably|possibly|(?:might|could) be)|(?<!不)(?:可能|应该)[是为]?)"
# A clause that ends by offering another value, as in `17 (I think, or 18)`.
SECOND_GUESS = re.compile(
    rf"(?:{HEDGE}|{_GUESS})"
    r" ?[是为]? ?(?:[-+]?\d[\d./]*+|[\[(][-\d., ]++[\])]) ?(?:[),;?吧]|$)",
    re.IGNORECASE,
)

_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = ["", *"一二三四五六七八九"]
_TENS = ["", "十", *(f"{digit}十" for digit in _DIGITS[2:])]
_NUMERALS = {
    **{word: str(value) for value, word in enumerate(_ENGLISH.split())},
    **{_TENS[value // 10] + _DIGITS[value % 10]: str(value) for value in range(1, 100)},
    **dict.fromkeys(("零", "〇", "第0", "第零"), "0"),  # 第1 might count from 0 or from 1
    **dict.fromkeys(("无穷", "无穷大", "无限", "无限大"), "inf"),
    "两": "2",
}
_NUMBER = re.compile(
    r"(?:about|approximately|approx\.?|roughly|around|nearly|大?约(?:为|等于)?|[≈~]|一?共有?"
    r"|still|仍然?[是为]|还是|axis|dim)? ?=? ?"
    r"(?:(?P<minus>minus|negative|负|-)|plus|positive|正|\+)? ?(?P<size>.+?)"
    r" ?(?:个?参数|个|维|轴|步|次|左右|param(?:eter)?s?|steps?)?\.?"
)
_WORKING = re.compile(r"(?:(?!\b(?:or|and|not)\b)[^,<>!或和不])*[=≈] ?")
_POWER = r"[a-zπ] ?(?:的(?:[平立]方|[^()]+次方)|squared|cubed)"  # a factor, and so no remark
_FACTOR = r"[0-9]{1,9}(?:\.[0-9]{1,9})?"
_WITH_SUM = re.compile(rf"(-?{_FACTOR})\((-?{_FACTOR}(?: ?[-+*×x] ?{_FACTOR}){{1,20}})\)")
# In brackets, such as `3(a=1, b=2)` but not `2(3)` or `3 (or 4)`; words after a dash; a tick.
_REMARK = re.compile(
    r"(?<=[\w\])%])(?:(?: \(|\((?=[^\W\d]{2}|[a-z] [一-鿿]|行)"
    r"|(?<=[\d\])])\((?=\w+ ?=[^(),]+, ?\w+ ?=))"
    rf"(?!{HEDGE}|actually|(?:-?[.0-9/]*|{_POWER})\))[^()]*\)\.?"
    rf"| - (?!{HEDGE})[^\W\d]{{2}}\D*| ?[✓✔√])$",
    re.IGNORECASE,
)
_BREAK = re.compile(
    r"(?:[,(;:]|[.!](?![\d=])| --? | // | ?因为"
    r"| (?=(?:because|since|as|at|it|they|there|you|we)\b))"
    r" ?(?:but |但是?)?(?:actually |其实)?|\)"
)
_ALTERNATIVE = re.compile(rf"{HEDGE} ?(.*)", re.IGNORECASE)


def fold(word: str) -> str:
    """One spelling for words that differ in case, in -ise or -ize, or in space, `_` and `-`."""
    word = re.sub(r"[\s_-]+", "-", word.strip().casefold())
    return re.sub(r"(?<=[iy])z(?=e|ing|ation)", "s", word)


def choice(text: str, allowed: Iterable[str], synonyms: Synonyms) -> str | None:
    """The one word of `allowed` that `text` spells or is a synonym of."""
    words = list(allowed)

    def meant(phrase: str) -> str | None:
        exact = [word for word in words if fold(word) == fold(phrase)]
        gist = _gist(phrase)
        alike = [word for word in words if gist in map(_gist, (word, *synonyms.get(word, ())))]
        return (exact or alike)[0] if exact or len(alike) == 1 else None

    whole = meant(text) or meant(re.sub(r"[,()]", " ", text)) or _before_remark(text, meant)
    return whole or _in_each_language(text, meant)


def truth(text: str, asks_if_same: bool = False) -> bool | None:
    def meant(phrase: str) -> bool | None:
        gist = _gist(phrase)
        return _TRUTHS.get(gist, _SAMENESS.get(gist) if asks_if_same else None)

    text = re.sub(r"^(answer:|答案?[:是]|i think|definitely|of course|they) ?(?=.)", "", text)
    whole = _before_remark(text, meant)
    return _in_each_language(text, meant) if whole is None else whole


def is_truth(text: str) -> bool:
    """Whether it is a word for true or false, and no more."""
    return _gist(text) in _TRUTHS


def without_working(text: str) -> str:
    """`21` from `4*5 + 1 = 21`, and `-3` from `x = -3`. The working is not checked."""
    working = _WORKING.match(text)
    return text[working.end() :] if working else text


def without_remark(text: str) -> str:
    """`348` from `348 (unchanged)` or `348 (172 + 176)`."""
    # With no space, `17(7+10)` could be a product, unless the sum comes to the number before it.
    if (worked := _WITH_SUM.fullmatch(text)) and Fraction(worked[1]) == evaluate(worked[2]):
        return worked[1]
    return _REMARK.sub("", text)


def in_figures(text: str) -> str:
    """`9` from `9个`, `-inf` from `负无穷` and `0.5` from `about 0.5`. `text` is in lower case."""
    match = _NUMBER.fullmatch(text) if re.search(r"[^-+0-9.e]", text) else None
    if match is None:
        return text
    below_and_above = match["size"].split("分之", 1)
    size = "/".join(_NUMERALS.get(part, part) for part in reversed(below_and_above))
    return f"-{size}" if match["minus"] else size


def _before_remark(text: str, read: Callable[[str], T | None]) -> T | None:
    """Reads `no, they may differ` or `affine (constant)`, unless the remark is another answer."""
    answer, *remarks = _BREAK.split(text)
    meant = read(answer)

    def agrees(remark: str) -> bool:
        if alternative := _ALTERNATIVE.match(remark):
            return read(alternative[1]) == meant
        return read(re.sub(rf"^{_GUESS} ?(?=.)", "", remark)) in (None, meant)

    return meant if all(agrees(remark.rstrip("?")) for remark in remarks if remark) else None


def _in_each_language(text: str, read: Callable[[str], T | None]) -> T | None:
    """Reads `affine 仿射` or `false/否`, if both mean the same."""
    meanings = {read(part.strip(" /")) for part in re.findall(r"[ -~]+|[^ -~]+", text)}
    return meanings.pop() if len(meanings) == 1 else None


def _gist(phrase: str) -> str:
    """Without what adds no meaning: `it is a`, `的`, a full stop, and the gaps between words."""
    phrase = re.sub(r"^(it('s| is)? )?((an?|the) (?=\w{3}))?", "", phrase.strip().casefold())
    phrase = re.sub(r"(?<=.)的?[.!]?$", "", phrase)
    return re.sub(r"(?<=[^\W\d])-(?=\w)|(?<=\w)-(?=[^\W\d])", "", fold(phrase))
