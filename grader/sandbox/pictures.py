"""The figures that a notebook was saved with, which go into its author's report."""

from __future__ import annotations

import struct
from base64 import b64decode
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import msgspec

MAX_PICTURES = 8
MAX_BYTES = 400_000
MAX_PIXELS = 2_000  # on each side

_PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"


class _Shown(msgspec.Struct, rename={"png": "image/png"}):
    png: str | list[str] = ""


class _SavedOutput(msgspec.Struct):
    data: _Shown | None = None


class _SavedCell(msgspec.Struct):
    outputs: list[_SavedOutput] = []


class _SavedNotebook(msgspec.Struct):
    cells: list[_SavedCell] = []


def saved_pictures(notebook: bytes) -> list[bytes]:
    """Outputs that cannot be read are left out: they cost the code nothing."""
    return list(islice(filter(is_small_png, _saved(notebook)), MAX_PICTURES))


def _saved(notebook: bytes) -> Iterator[bytes]:
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        text = notebook.removeprefix(BOM_UTF8)
        for cell in msgspec.json.decode(text, type=_SavedNotebook).cells:
            shown = (output.data.png for output in cell.outputs if output.data)
            yield from (b64decode("".join(png)) for png in shown)


def is_small_png(picture: bytes) -> bool:
    if not picture.startswith(_PNG_START) or not len(_PNG_START) + 8 < len(picture) <= MAX_BYTES:
        return False
    width, height = struct.unpack_from("!II", picture, len(_PNG_START))
    return bool(max(width, height) <= MAX_PIXELS)
