"""The one place where bytes become text."""

from __future__ import annotations

from grader.errors import Location, SubmissionError
from grader.text import _

ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def decode_text(data: bytes, name: str) -> str:
    """Text with no byte order mark and `\\n` line ends, however an editor or Excel saved it."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, cp_isolation=ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise SubmissionError(
            _("This is not a plain text file. Save it as text, in the UTF-8 encoding."),
            Location(name),
        )
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
