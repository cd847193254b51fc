"""File names: which are clutter, and how to make the rest safe to write on any system."""

from __future__ import annotations

import re
import unicodedata
import zlib
from pathlib import PurePosixPath

from grader.intake.bounds import MAX_NAME_BYTES

_CLUTTER_FOLDERS = {"__macosx", "__pycache__", "node_modules", "site-packages", "$recycle.bin"}
_CLUTTER_FILES = {"thumbs.db", "desktop.ini", "icon\r"}
_FORBIDDEN = re.compile('[\0-\x1f\x7f-\x9f<>:"|?*\\\\\ud800-\udfff\u202a-\u202e\u2066-\u2069]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\.|$)", re.IGNORECASE)


def is_clutter(part: str) -> bool:
    """Whether a file or folder of this name was left by a tool, and so is nobody's work."""
    lower = part.lower()
    return (
        lower in _CLUTTER_FOLDERS
        or lower in _CLUTTER_FILES
        or lower.startswith((".", "~$"))
        or lower.endswith((".pyc", "~"))
    )


def split_path(path: str) -> list[str] | None:
    """The parts of a path with either kind of slash, or None if it leaves its folder."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    return None if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", path) else parts


def safe_part(part: str) -> str:
    """One file or folder name that Linux, macOS and Windows can all create."""
    part = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", part)).rstrip(". ") or "_"
    if _WINDOWS_DEVICE.match(part):
        part = f"_{part}"
    encoded = part.encode()
    if len(encoded) <= MAX_NAME_BYTES:
        return part
    ending = f"-{zlib.crc32(encoded):08x}{PurePosixPath(part).suffix[:10]}"
    return encoded[: MAX_NAME_BYTES - len(ending.encode())].decode(errors="ignore") + ending


def canonical(name: str) -> str:
    """The name that a file was meant to have: `Answers.yml.txt` is `answers.yaml`."""
    name = name.rpartition("/")[2].casefold().strip()
    name = re.sub(r"(\.(?:py|ipynb|ya?ml|csv|md))\.(?:txt|json)$", r"\1", name)
    name = re.sub(r"\.yml(?=\.|$)", ".yaml", name)
    return re.sub(r"(\.\w+)\1$", r"\1", name)


def is_code(name: str) -> bool:
    return canonical(name).endswith((".py", ".ipynb"))


def is_work(name: str) -> bool:
    """Whether this is a kind of file that is graded."""
    meant = canonical(name)
    return meant.endswith((".py", ".ipynb", ".yaml", ".csv", ".md")) and meant != "readme.md"
