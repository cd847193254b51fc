"""File names: which are clutter, and how to make the rest safe to write on any system."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from grader.intake.bounds import MAX_FOLDER_DEPTH, MAX_NAME_BYTES

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".heic", ".heif", ".bmp", ".tiff")
DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".wps", ".pages", ".pptx")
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
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", path):
        return None
    # A path this deep is never read. Cutting it keeps the work on it small.
    return parts[: 2 * MAX_FOLDER_DEPTH]


def safe_part(part: str) -> str:
    """One file or folder name that Linux, macOS and Windows can all create."""
    part = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", part)).rstrip(". ") or "_"
    if _WINDOWS_DEVICE.match(part):
        part = f"_{part}"
    encoded = part.encode()
    if len(encoded) <= MAX_NAME_BYTES:
        return part
    half = (MAX_NAME_BYTES - 10) // 2
    shortened = b"%s-%08x-%s" % (encoded[:half], zlib.crc32(encoded), encoded[-half:])
    return shortened.decode(errors="ignore")


def folders_of(name: str) -> list[str]:
    """`a` and `a/b`, for `a/b/c`."""
    parts = name.split("/", MAX_FOLDER_DEPTH + 1)
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def fits_pattern(path: str, pattern: str) -> bool:
    """`*` stays within one name, and `**` stands for any number of folders."""
    name, slash, rest = path.partition("/")
    wanted, more, others = pattern.partition("/")
    if wanted == "**":
        deeper = bool(slash) and fits_pattern(rest, pattern)
        return not more or deeper or fits_pattern(path, others)
    return slash == more and fnmatchcase(name, wanted) and (not more or fits_pattern(rest, others))


class Tree:
    """Paths that can all be written: no file has a folder's name, in any letter case."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        for name in names:
            self.add(name)

    def add(self, name: str) -> bool:
        """False, and nothing is added, if `name` clashes with what is there."""
        name = name.casefold()
        folders = folders_of(name)
        if name in self._folders or not self._files.isdisjoint(folders):
            return False
        self._files.add(name)
        self._folders.update(folders)
        return True


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """The name that a file was meant to have: `Answers.yml.txt` is `answers.yaml`."""
    name = name.rpartition("/")[2].casefold().strip()
    name = re.sub(r"(\.(?:py|ipynb|ya?ml|csv|md))\.(?:txt|json)$", r"\1", name)
    name = re.sub(r"write[-_ ]up", "writeup", name)
    name = re.sub(r"\.yml(?=\.|$)", ".yaml", name)
    return re.sub(r"(\.\w+)\1$", r"\1", name)


def suffix_of(name: str) -> str:
    _stem, dot, suffix = canonical(name).rpartition(".")
    return dot and dot + suffix


def is_code(name: str) -> bool:
    return canonical(name).endswith((".py", ".ipynb"))


def is_work(name: str) -> bool:
    """Whether this is a kind of file that is graded."""
    meant = canonical(name)
    return meant.endswith((".py", ".ipynb", ".yaml", ".csv", ".md")) and meant != "readme.md"
