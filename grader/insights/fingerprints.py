"""Winnowed fingerprints of code. Names, comments and spacing do not change them."""

from __future__ import annotations

import builtins
import keyword
import zlib
from collections.abc import Collection
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pygments.lexer import inherit
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Name, Punctuation, String, is_token_subtype
from pygments.token import Text as Spacing

SPAN = 20
"""How many characters of normalised code one fingerprint covers."""
WINDOW = 4
"""Of this many neighbouring hashes, the least is kept."""
METHOD = f"pygments shortcuts {SPAN} {WINDOW}"

Hashes = NDArray[np.uint32]

_CHOSEN_NAMES = {Name: "V", Name.Function: "F", Name.Function.Magic: "F", Name.Class: "C"}
_KNOWN_WORDS = [*keyword.kwlist, *keyword.softkwlist, *dir(builtins), "self", "cls", "lazy"]


class _Lexer(PythonLexer):
    """Tries the commonest tokens first. Pygments tries some forty other patterns before them."""

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"[][{}():,=+*/<>-]+|\.(?!\d)", Punctuation),
            (r"(?<=\S) +", Spacing),
            (rf"(?!(?:{'|'.join(_KNOWN_WORDS)})\b)[a-z]\w*+(?=[].,:=()[ \n])", Name),
            inherit,
        ]
    }


def fingerprints(code: str) -> Hashes:
    """Sorted, and each once."""
    hashes = all_hashes(code)
    if len(hashes) < WINDOW:
        return np.unique(hashes)
    return np.unique(sliding_window_view(hashes, WINDOW).min(axis=1))


def all_hashes(code: str) -> Hashes:
    """One for each span. Unlike `hash()`, CRC-32 is the same in every run, so it can be stored."""
    plain = "".join(text for _line, text in _tokens(code))
    spans = (plain[at : at + SPAN] for at in range(len(plain) - SPAN + 1))
    return np.array([zlib.crc32(span.encode("utf-8", "replace")) for span in spans], np.uint32)


def matching_lines(code: str, wanted: Collection[int]) -> set[int]:
    """The lines, counted from 0, that the `wanted` fingerprints cover."""
    lines = [line for line, text in _tokens(code) for _character in text]
    starts = np.flatnonzero(np.isin(all_hashes(code), list(wanted)))
    return {line for start in starts for line in lines[start : start + SPAN]}


@lru_cache(maxsize=16)  # a program may be in several similar pairs
def _tokens(code: str) -> list[tuple[int, str]]:
    """Each one's line, and its text with whatever the author was free to choose made alike."""
    line, tokens = 0, []
    for _position, kind, text in _Lexer().get_tokens_unprocessed(code):
        if is_token_subtype(kind, String):
            tokens.append((line, '"' if text in ("'", '"') else "S"))
        elif not (is_token_subtype(kind, Spacing) or is_token_subtype(kind, Comment)):
            tokens.append((line, _CHOSEN_NAMES.get(kind, text)))
        line += text.count("\n")
    return tokens
