"""The one place where bytes become text."""

from __future__ import annotations

import re
from functools import lru_cache

from grader.errors import Location, SubmissionError
from grader.text import Text, _

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_WORD = re.compile(rb"(?<![@-~])([@-~]*+([\x80-\xff])[@-~\x80-\xff]*+)")


def decode_text(data: bytes, name: str) -> str:
    """Text with no byte order mark and `\\n` line ends, however an editor or Excel saved it."""
    text = data.decode(_encoding_of(_telling_words(data)), errors="replace")
    if "\0" in text:
        raise SubmissionError(not_plain_text(), Location(name))
    return with_plain_newlines(text.lstrip("\ufeff"))


def _telling_words(data: bytes) -> bytes:
    """One for each first high byte. To chardet, a column of 是 and 否 is too dull to be Chinese."""
    words: dict[bytes, bytes] = {}
    for word, lead in [] if data.isascii() else _WORD.findall(data):
        words.setdefault(lead, word)
    return b" ".join(words.values())


@lru_cache(maxsize=16)  # most files have the starter's telling words, or none
def _encoding_of(words: bytes) -> str:
    import chardet

    return chardet.detect(words + b"\n", include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def not_plain_text() -> Text:
    return _("This is not a plain text file. Save it as text, in the UTF-8 encoding.")
