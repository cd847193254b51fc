"""The one place where bytes become text."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

from grader.errors import Location, SubmissionError
from grader.text import Text, _

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_WORD = re.compile(rb"(?<![@-~])[@-~]*+[\x80-\xff][@-~\x80-\xff]*+")
# Read as Western text, each of these is a pair such as `£¬`, which nobody types.
_CHINESE_PUNCTUATION = re.compile(
    b"|".join(re.escape(m.encode("gbk")) for m in "（），：；。、【】")
)


def decode_text(data: bytes, name: str) -> str:
    """Text with no byte order mark and `\\n` line ends, however an editor or Excel saved it."""
    # Only the telling words, once each: chardet takes a column of 是 and 否 for Western text.
    words = {} if data.isascii() else dict.fromkeys(_WORD.findall(data))
    text = data.decode(_encoding_of(b" ".join(words)), errors="replace")
    if "\0" in text:
        raise SubmissionError(not_plain_text(), Location(name))
    return with_plain_newlines(text.lstrip("\ufeff"))


@lru_cache(maxsize=16)  # most files have the starter's telling words, or none
def _encoding_of(words: bytes) -> str:
    import chardet

    guess = chardet.detect(words + b"\n", include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    is_western = codecs.lookup(guess).name == "cp1252"
    return "gb18030" if is_western and _CHINESE_PUNCTUATION.search(words) else guess


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def not_plain_text() -> Text:
    return _("This is not a plain text file. Save it as text, in the UTF-8 encoding.")
