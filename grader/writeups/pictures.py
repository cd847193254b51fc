"""The pictures of one page: finding the one that a text means, and placing it."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from markupsafe import Markup

from grader.reports.markup import as_html
from grader.text import _
from grader.writeups.conversion import Converter

EMBEDDED = re.compile(r"data:image/[\w+]+;base64,([A-Za-z0-9+/=]+)")

_SVG = re.compile(rb"<svg[\s>]")
_FRAME = Markup(
    '<label class="picture"><input type="checkbox" hidden>'
    '<img src="{}" alt="" loading="{}"></label>'
)
_EAGER = 2


class Pictures:
    """`address` gives the URL of a picture in the converter's store."""

    def __init__(self, converter: Converter, address: Callable[[str], str], language: str) -> None:
        self.count = 0
        self.placed: set[str] = set()
        self._converter = converter
        self._address = address
        self._language = language

    def stored(self, name: str) -> Markup:
        return self._frame(self._address(name))

    def show(self, content: bytes) -> Markup | None:
        if name := self._converter.store.add(content):
            return self.stored(name)
        if _SVG.search(content, 0, 2000):  # as a file, it could be opened and run its scripts
            return self._frame(f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}")
        names = self._converter.convert(content).pictures
        return self.stored(names[0]) if names else None

    def linked(self, address: str, files: Mapping[str, bytes], beside: str = "") -> Markup:
        """What `address` means in the file `beside`. Nothing is ever fetched from elsewhere."""
        written = unquote(address).replace("\\", "/").removeprefix("attachment:")
        path, known = PurePosixPath(written.lower()), {name.lower(): name for name in files}
        name = known.get(str(PurePosixPath(beside.lower()).parent / path)) or next(
            (name for lower, name in known.items() if lower.rpartition("/")[2] == path.name), None
        )
        if name and (shown := self.show(files[name])):
            self.placed.add(name)
            return shown
        return self.missing("" if name else PurePosixPath(written).name[:80])

    def missing(self, name: str = "") -> Markup:
        message = _("A picture or chart here cannot be shown.")
        if name:
            message = _("The picture `{file}` was not handed in.", file=name)
        return Markup('<span class="missing">{}</span>').format(as_html(message, self._language))

    def _frame(self, address: str) -> Markup:
        self.count += 1
        return _FRAME.format(address, "eager" if self.count <= _EAGER else "lazy")


def take_embedded(text: str) -> tuple[str, dict[str, bytes]]:
    """The text with a short name in place of each picture that was pasted into it, and those."""
    pictures: dict[str, bytes] = {}

    def take(match: re.Match[str]) -> str:
        name = f"pasted-picture-{len(pictures) + 1}"
        with suppress(ValueError):
            pictures[name] = base64.b64decode(match[1])
        return name

    return EMBEDDED.sub(take, text), pictures
