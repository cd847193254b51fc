"""Has the sandbox convert a document, once for each content. What comes back is a claim."""

from __future__ import annotations

import hashlib
import logging
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

import grader
from grader.errors import MachineError, UserError
from grader.files import write_privately
from grader.limits import Limits
from grader.sandbox import channel, values
from grader.sandbox.host import Sandbox
from grader.sandbox.inside.documents import MAX_PICTURES
from grader.sandbox.process import StudentProcess
from grader.writeups.store import PictureStore

CACHE_FOLDER = ".documents"

_LIMITS = Limits(call_seconds=20)
_LIBRARIES = ["PIL.Image", "PIL.JpegImagePlugin", "mammoth", "pypdfium2"]
_MAX_PICTURE_BYTES = 60 * 2**20  # for one document
_Words = Annotated[str, Meta(max_length=1_000_000)]
_Claim = tuple[_Words, _Words, Annotated[int, Meta(ge=0, le=MAX_PICTURES)], int]

_log = logging.getLogger(__name__)


class Converted(Struct, frozen=True):
    """`html` is yet to be sanitised. It is all empty for a document that cannot be shown."""

    html: str = ""
    text: str = ""
    pictures: list[str] = []  # their names in the store
    pages: int = 0  # more than there are pictures, if a PDF was cut short


class Converter:
    """Threads may share one. `private` lists more folders that a document must not reach."""

    def __init__(self, gradebook_folder: Path, private: Iterable[Path] = ()) -> None:
        self._folder = gradebook_folder / CACHE_FOLDER
        self.store = PictureStore(self._folder / "pictures")
        self._sandbox = Sandbox([gradebook_folder, *private])
        self._lock = threading.Lock()
        # What failed is tried again after an upgrade, or once HEIC can be read.
        self._version = f"{grader.__version__}{'-heic' if find_spec('pi_heif') else ''}"

    def convert(self, content: bytes) -> Converted:
        path = self._folder / self._version / f"{hashlib.sha256(content).hexdigest()}.json"
        if cached := self._cached(path):
            return cached
        with self._lock:
            if cached := self._cached(path):
                return cached
            try:
                converted = self._in_sandbox(content)
                write_privately(path, msgspec.json.encode(converted))
            except (MachineError, UserError) as error:  # not the document's fault, so not kept
                _log.error("A document was not converted. %s", error)
                return Converted()
            return converted

    def close(self) -> None:
        with self._lock:
            self._sandbox.close()

    def _cached(self, path: Path) -> Converted | None:
        with suppress(OSError, msgspec.DecodeError):
            converted = msgspec.json.decode(path.read_bytes(), type=Converted)
            if all(map(self.store.find, converted.pictures)):
                return converted
        return None

    def _in_sandbox(self, content: bytes) -> Converted:
        self._sandbox.machine.shortage = None
        self._sandbox.require_isolation()
        process = self._sandbox.start({"document": content}, _LIMITS, _LIBRARIES)
        with closing(process), suppress(channel.MalformedError, msgspec.ValidationError):
            html, text, count, pages = _ask(process, "convert", "document", _Claim)
            names, size = [], 0
            for number in range(count):
                picture = _ask(process, "converted_picture", number, bytes)
                size += len(picture)
                if size > _MAX_PICTURE_BYTES or not (name := self.store.add(picture)):
                    break
                names.append(name)
            return Converted(html, text, names, pages)
        if self._sandbox.machine.shortage:
            raise self._sandbox.machine.shortage
        return Converted()


def _ask(process: StudentProcess, operation: str, argument: object, kind: Any) -> Any:
    def refuse(_value: object) -> Any:
        raise channel.MalformedError("not plain data")

    arguments = values.encode([argument], refuse, arrays=False)
    outcome = process.request(operation, arguments, 0, _LIMITS.call_seconds - process.seconds)
    if not isinstance(outcome, channel.Returned):
        raise channel.MalformedError("the document was not converted")
    return msgspec.convert(values.decode(outcome.value, refuse, tensors=False), kind)
