"""The one place where bytes become text."""

from __future__ import annotations

from grader.errors import Location, SubmissionError
from grader.text import Text, _

# Bytes seldom fit one of these by chance, so a fit outranks the library's own order, which on a
# short file prefers `3脳2` to `3×2`. Each maps to the codec that reads it as Windows wrote it.
_STRICT = {"utf_8": "utf_8", "utf_16": "utf_16", "gb2312": "gb18030"}
_ENCODINGS = [*_STRICT, "gb18030", "cp1252"]


def decode_text(data: bytes, name: str) -> str:
    """Text with no byte order mark and `\\n` line ends, however an editor or Excel saved it."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    fitting = [encoding for match in matches for encoding in match.could_be_from_charset]
    ranked = [codec for encoding, codec in _STRICT.items() if encoding in fitting] + fitting
    text = data.decode(ranked[0], errors="replace") if ranked else None
    if text is None or "\0" in text:
        raise SubmissionError(not_plain_text(), Location(name))
    return with_plain_newlines(text.lstrip("\ufeff"))


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def not_plain_text() -> Text:
    return _("This is not a plain text file. Save it as text, in the UTF-8 encoding.")
