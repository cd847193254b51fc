"""The spellings of one typed value. Each reader returns None for text that is not of its kind."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sized
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from grader.intake import words
from grader.intake.bounds import MAX_ANSWER_VALUES
from grader.intake.sentences import value_in, without_markup

MAX_LENGTH = 200
LARGEST = 10**100
_MAX_PLACES = 400

# Not NFKC, which would turn 2² into 22 and 1½ into 11/2.
_KEYBOARD: dict[int, str | None] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **dict(zip(map(ord, "、。【】〔〕“”‘’⁄∕"), ",.[][]\"\"''//", strict=True)),
    **dict.fromkeys(map(ord, "−‐‑‒–—﹣"), "-"),
    **dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2009\u202f\x85\u2028\u2029\f\v"), " "),
    **dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\x1a")),
    0x3000: "  ",
}
_DECIMAL = re.compile(r"([-+]?) ?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:e([-+]?[0-9]+))?( ?%)?")
_LIST_ENTRY = re.compile(rf"(?:[a-z]\w*=)?{_DECIMAL.pattern}(?:/[0-9]+)?")
_MIXED = re.compile(r"(?<![./0-9])([-+]?)([0-9]+) ([0-9]+)/([0-9]+)")
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}(?:([ '])[0-9]{3}(?:\1[0-9]{3})*+(?:[.,][0-9]++)?"
    r"|([.,])[0-9]{3}(?:\2[0-9]{3})++)"
)
_WITH_DECIMAL_MARK = {
    ".": re.compile(r"[-+]?([0-9]*+|[1-9][0-9]{0,2}(,[0-9]{3})++)\.[0-9]++([eE][-+]?[0-9]++)? ?%?"),
    ",": re.compile(r"[-+]?([0-9]*+|[1-9][0-9]{0,2}(\.[0-9]{3})++),[0-9]++([eE][-+]?[0-9]++)? ?%?"),
}
_INFINITY = re.compile(
    r"""([-+]?) ?(?:(?:math|np|numpy|torch)?\.)?(?:float\(["']([-+]?)inf["']\)|inf|infinity|∞|oo)"""
)
_AXIS_NAME = re.compile(  # `(B=3, 2)`, `3 (batch) x 2` and `3 samples x 2`
    r"(?<=[(\[,]) ?[^\W\d]\w* ?= ?"
    r"|(?<=\d) ?(?:\([^\W\d]+\)|samples?|features?|units?|个(?:样本|特征|单元))"
)
_ONE_NAME = re.compile(r" ?(?:[!-~]+(?: [!-~]+)?|\w{1,4})")
_PRINTED = re.compile(
    r"(?:(?:torch|np|numpy)\.)?(?:tensor|array|size|float\d\d|u?int\d\d?)"
    r"\((.*?)(?:, ?(?:dtype|device|grad_fn|requires_grad)=.*)?\)",
    re.IGNORECASE,
)


class OutOfRangeError(ValueError):
    """A number too large or too small to compute with."""


def plain_keyboard(text: str) -> str:
    """Full-width and typographic characters as their plain equivalents."""
    return text.translate(_KEYBOARD)


def fold(word: str) -> str:
    """One spelling for words that differ in case, in -ise or -ize, or in space, `_` and `-`."""
    return words.fold(plain_keyboard(word))


def unprinted(text: str) -> str:
    """`0.5` from `tensor(0.5, grad_fn=...)`, and `[3, 2]` from `torch.Size([3, 2])`."""
    match = _PRINTED.fullmatch(text) if len(text) <= 10 * MAX_LENGTH else None
    return match[1].strip() if match else text


def _scalar(text: str) -> str:
    if len(text) > MAX_LENGTH:
        return ""
    text = unprinted(words.without_working(unprinted(" ".join(text.split())))).lower()
    while text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1].strip()
    return text


def _unremarked(text: str) -> str:
    return _scalar(words.without_remark(unprinted(text))) if len(text) <= MAX_LENGTH else ""


def _figures(text: str) -> str:
    return words.in_figures(
        re.sub(r"([0-9]+)\.([0-9]+)(?:\.{3,}|…+)$", _carried_on, _unremarked(text))
    )


def _carried_on(decimal: re.Match[str]) -> str:
    """`1/3` for `0.333...`. Figures that do not repeat, as in `1.414...`, stay as typed."""
    whole, places = decimal.groups()
    repeating = re.fullmatch(r"([0-9]*?)([0-9]+?)\2+", places)
    if repeating is None:
        return f"{whole}.{places}"
    once, cycle = repeating.groups()
    tail = Fraction(int(cycle), 10 ** len(cycle) - 1)
    return str((int(whole + once) + tail) / 10 ** len(once))


def _decimal(text: str) -> tuple[Fraction, int] | None:
    """The value, and the number of decimal places that were typed."""
    match = _DECIMAL.fullmatch(text.strip())
    if match is None:
        return None
    sign, whole, decimals, exponent, percent = match.groups("")
    places = len(decimals) - int(exponent or 0) + (2 if percent else 0)
    if abs(places) > _MAX_PLACES:
        raise OutOfRangeError
    return int(sign + whole + decimals) / Fraction(10) ** places, places


def number(text: str) -> Fraction | None:
    return value_in(text, _number)


def _number(text: str) -> Fraction | None:
    text = _figures(text)
    if match := re.fullmatch(r"([-+]?)([¼-¾⅐-⅞])", text):
        text = match[1] + plain_keyboard(unicodedata.normalize("NFKC", match[2]))
    text = re.sub(r"^fraction\((-?[0-9]+), ?([0-9]+)\)$", r"\1/\2", text)
    text = re.sub(r"^-\(([0-9./ ]+)\)$", r"-\1", text)
    if mixed := _MIXED.fullmatch(text):
        whole, top, bottom = map(int, mixed.groups()[1:])
        text = f"{mixed[1]}{whole * bottom + top}/{bottom}" if top < bottom else text
    above, slash, below = text.partition("/")
    numerator, denominator = _decimal(above), _decimal(below if slash else "1")
    if numerator is None or denominator is None or denominator[0] == 0:
        return None
    value = numerator[0] / denominator[0]
    if abs(value) > LARGEST:
        raise OutOfRangeError
    return value


def decimal_marks(cells: list[str]) -> set[str]:
    """The marks that some cell uses for decimals beyond doubt. `1,250` proves neither."""
    sure = [cell for cell in cells if not _EITHER_WAY.fullmatch(cell)]
    return {mark for mark, form in _WITH_DECIMAL_MARK.items() if any(map(form.fullmatch, sure))}


def with_decimal_point(text: str, comma_is_decimal: bool) -> str | None:
    """A spreadsheet's number without its grouping. None for `1.250` among decimal commas."""
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or grouped[2], "")
    if _EITHER_WAY.fullmatch(text):
        if not comma_is_decimal:
            return text
        return None if "." in text else text.replace(",", ".")
    if _WITH_DECIMAL_MARK[","].fullmatch(text):
        return text.replace(".", "").replace(",", ".")
    return text.replace(",", "") if _WITH_DECIMAL_MARK["."].fullmatch(text) else text


def read_number(cell: str) -> float | None:
    """Points that staff typed: `7.5` or `7,5`, but not `3/4`, `50%` or the ambiguous `1,000`."""
    text = plain_keyboard(cell).strip()
    plain = with_decimal_point(text, comma_is_decimal="," in text) or ""
    is_points = re.fullmatch(r"[-+]?([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)(E[-+]0[0-9])?", plain)
    return float(plain) if is_points and not re.fullmatch(r"[1-9],000", text) else None


def rounding(text: str) -> Fraction:
    decimal = _decimal(value_in(text, _figures_of_number) or "")
    return Fraction(1, 2 * 10 ** decimal[1]) if decimal and decimal[1] > 0 else Fraction(0)


def _figures_of_number(text: str) -> str | None:
    return None if _number(text) is None else _figures(text)


def bound(text: str) -> Fraction | float | None:
    return value_in(text, _bound)


def _bound(text: str) -> Fraction | float | None:
    if match := _INFINITY.fullmatch(_figures(text).removesuffix(".")):
        return -math.inf if (match[1] == "-") != (match[2] == "-") else math.inf
    return _number(text)


def real(text: str) -> float | None:
    return value_in(text, _real)


def _real(text: str) -> float | None:
    scalar = _scalar(text)
    if scalar.lstrip("+-.") == "nan":
        return math.nan
    if _DECIMAL.fullmatch(scalar) and not scalar.endswith("%"):
        return float(scalar.replace(" ", ""))
    value = _bound(text)
    return None if value is None else float(value)


def integer(text: str) -> int | None:
    value = number(text)
    return int(value) if value is not None and value.denominator == 1 else None


def boolean(text: str, asks_if_same: bool = False) -> bool | None:
    text = without_markup(text[: 10 * MAX_LENGTH])
    # Words first, or the `x = 1` of `false at x = 1` would be taken for the answer.
    for phrase in (text.lower(), _scalar(text).removeprefix("np.").rstrip("_.")):
        if (truth := words.truth(phrase, asks_if_same)) is not None:
            return truth
    value = number(text) if re.match(r"[\W\d]|[\w.]+(\(| ?=)|.$", text) else None
    return value == 1 if value in (0, 1) else None


def word(text: str, allowed: Iterable[str], synonyms: words.Synonyms) -> str | None:
    bare = without_markup(plain_keyboard(text)).strip("[]`.'\"")
    return words.choice(bare, allowed, synonyms) if len(text) <= MAX_LENGTH else None


def shape(text: str) -> tuple[int, ...] | None:
    sizes = value_in(text, _shape)
    return None if sizes and _is_cut_short(text, sizes) else sizes


def _is_cut_short(text: str, entries: Sized) -> bool:
    """In `49, batch size`, what follows the comma is an entry and no remark."""
    parts = text.rstrip(",").split(",")
    is_bare = bool(re.fullmatch(r"[-+./0-9]+", parts[0]))
    return is_bare and len(parts) > len(entries) and bool(_ONE_NAME.fullmatch(parts[len(entries)]))


def _shape(text: str) -> tuple[int, ...] | None:
    if len(text) > MAX_LENGTH:
        return None
    text = _AXIS_NAME.sub("", unprinted(text))
    inner = re.sub(
        r"^([0-9]+) ?(?:行|rows?)(?:,| and| by| x)? ?([0-9]+) ?(?:列|columns?|cols?)$",
        r"\1,\2",
        _unremarked(text.replace("][", ",")),
    )
    sizes = re.split(r" ?[,;x×✕*乘] ?| by | ", inner.removesuffix(",").strip()) if inner else []
    if not sizes and not re.search(r"\[ ?\]|\( ?\)", text):
        return None
    if not all(re.fullmatch(r"[0-9]{1,18}(\.0*)?", size) for size in sizes):
        return None
    return tuple(int(size.partition(".")[0]) for size in sizes)


def split_list(text: str) -> list[str] | None:
    """The entries of `(1, 2)`, `[1, 2)` or `1, 2`. An entry may be a list itself."""
    with suppress(OutOfRangeError):  # for the entry's own reader to report
        if (entries := value_in(text, _values_of)) and not _is_cut_short(text, entries):
            return entries
    entries = _split_list(text)
    # A list among words that were not understood is no list of one entry.
    return None if entries == [text] and re.match(r"[^\[]*+\[[^],]*+,", text) else entries


def repeated(text: str, length: int) -> list[str] | None:
    """The entries of `all zeros`, `全是0` or `[0] * 4`, where `length` of them are asked for."""
    match = re.fullmatch(
        rf"all (?:are )?(\S+?)s?\.?|(?:全部?都?[是为]?|都是|均为) ?(\w+)\.?"
        rf"|\[(\S+)\] ?\* ?{length}",
        text.lower()[:MAX_LENGTH],
    )
    return ["".join(match.groups(""))] * length if match else None


def _values_of(text: str) -> list[str] | None:
    """The entries, if each is a value by itself. That tells a list from a sentence around one."""
    if re.fullmatch(r"[0-9.]++-[0-9.]++|[0-9./]++(: ?[0-9./]++)++", text):  # a range or a ratio
        return re.split("-|: ?", text)
    entries = _split_list(text) or []

    def is_value(entry: str) -> bool:
        if re.fullmatch(r"[\[(][^][()]*+[\])]", entry):
            return True
        return _bound(entry) is not None or words.is_truth(entry)

    return entries if entries and all(map(is_value, entries)) else None


def _split_list(text: str) -> list[str] | None:
    if text.startswith("- "):
        return None  # A minus sign, or the dash of a list?
    text = unprinted(re.sub(r"^\w+ ?= ?(?=[\[(])", "", text.strip()))
    text = re.sub(r"^([\[(][^][()]*+[\])])(?:\^T|\^\{T\}|ᵀ)$", r"\1", text)  # a column vector
    depth = 0
    commas: dict[int, list[int]] = {0: [], 1: []}
    enclosed = text.startswith(("(", "["))
    for match in re.finditer(r"[()\[\],]", text):
        if match[0] == ",":
            commas.get(depth, []).append(match.start())
        else:
            depth += 1 if match[0] in "([" else -1
            if depth < 0:
                return None
            enclosed = enclosed and (depth > 0 or match.end() == len(text))
    cuts = [0, *commas[1], len(text) - 1] if enclosed else [-1, *commas[0], len(text)]
    if depth or len(cuts) > MAX_ANSWER_VALUES:
        return None
    entries = [text[start + 1 : end].strip() for start, end in pairwise(cuts)]
    if len(entries) == 1 and entries[0]:
        return split_without_commas(entries[0])
    entries[-1] = re.sub(r"^and ", "", entries[-1])
    return entries if entries[-1] else entries[:-1]


def split_without_commas(text: str) -> list[str]:
    """The numbers of `5 and 8`, `-5 to 5`, or `1. -2.` as NumPy prints them. Otherwise `[text]`."""
    if len(text) > 10 * MAX_LENGTH:
        return [text]
    joined = re.split(r" (?:and|to|&) | ?(?:[和与到至~]|\.{2,3}|(?:<=?|≤) ?x ?(?:<=?|≤)) ?", text)
    if len(joined) == 2 and all(joined):
        return joined
    # Only as the roots of an equation are written. A bare `1 or 2` is a hedge.
    if roots := re.fullmatch(r"x ?= ?([-+./0-9]+) ?(?:or|或者?) ?x ?= ?([-+./0-9]+)", text):
        return list(roots.groups())
    spaced = text.replace(";", " ").split()
    is_plain = all(_LIST_ENTRY.fullmatch(entry) for entry in spaced)
    could_be_one = _GROUPED.fullmatch(text) or _MIXED.search(text)  # `1 000` and `1 1/2`
    return spaced if is_plain and not could_be_one else [text]


def has_ambiguous_comma(text: str) -> bool:
    """`0,5` could be a half or two numbers, and `1,000` one or a thousand."""
    return bool(re.fullmatch(r"[-+]?[0-9]++(,[0-9]++)++", text))


def has_second_value(text: str, key: str) -> bool:
    """`17 (=18)`, or `17 (y=18)` under the key `y`. `2/3 (=0.67)` is one value, rounded."""
    name = re.escape(key.rpartition(".")[2])
    match = re.fullmatch(rf"(.+?) ?\((?:{name})? ?= ?([-+./0-9%]+)\)\.?", text[:MAX_LENGTH])
    if match is None:
        return False
    first, second = map(number, match.groups())
    if first is None or second is None:
        return False
    return first != second and abs(first - second) >= 2 * max(map(rounding, match.groups()))
