"""The limits on a student's own figures, which go into their report."""

from __future__ import annotations

import struct

MAX_PICTURES = 8
MAX_BYTES = 400_000
MAX_PIXELS = 2_000  # on each side

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"


def is_small_png(picture: bytes) -> bool:
    if not picture.startswith(_PNG_START) or not len(_PNG_START) + 8 < len(picture) <= MAX_BYTES:
        return False
    width, height = struct.unpack_from("!II", picture, len(_PNG_START))
    return bool(max(width, height) <= MAX_PIXELS)
