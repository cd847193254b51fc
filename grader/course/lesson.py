"""The course's prose that decides no result: its lesson, and each write-up's marking guide."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from grader.errors import CourseError
from grader.text import LANGUAGES, Text, _

LESSON_FILE = "lesson.md"
GUIDE_FILE = "marking.md"

SECTION = re.compile(r"^## +(?P<title>.+?) *\{#(?P<id>[a-z0-9][a-z0-9_-]*)\} *$", re.MULTILINE)
"""A heading that can be linked to: `## Dead units {#dead-units}`."""

HANDOUT_LINK = re.compile(rb"\[(?P<words>[^\]]+)\]\(\.\./lesson(\.\w+)?\.md(#(?P<id>[^)]*))?\)")
"""How a handout links to the lesson: `[Dead units](../lesson.md#dead-units)`."""

_CRITERION = re.compile(r"^## +(\S+) *$", re.MULTILINE)


def read_prose(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError as error:
        message = _("{file} cannot be read: {reason}", file=path, reason=str(error))
        raise CourseError(message) from None


def relinked(handout: bytes, page: str) -> bytes:
    """The handout with its links to the lesson leading to `page`, or left out if that is empty."""
    link = rf"[\g<words>]({page}#\g<id>)" if page else r"\g<words>"
    return HANDOUT_LINK.sub(link.encode(), handout)


def section_titles(files: Mapping[str, Path]) -> dict[str, Text]:
    """Each section's title by its id, from the lesson's file in each language."""
    return _merged(
        {
            language: {found["id"]: found["title"] for found in SECTION.finditer(read_prose(path))}
            for language, path in files.items()
        }
    )


def guide_entries(files: Mapping[str, Path]) -> dict[str, Text]:
    """The text under each `## criterion-id`, from the guide's file in each language."""
    entries = {}
    for language, path in files.items():
        parts = [part.strip() for part in _CRITERION.split(read_prose(path))[1:]]
        entries[language] = dict(zip(parts[::2], parts[1::2], strict=True))
    return _merged(entries)


def _merged(entries: Mapping[str, Mapping[str, str]]) -> dict[str, Text]:
    return {
        id: Text.translated({language: entries[language].get(id, text) for language in LANGUAGES})
        for id, text in entries.get("en", {}).items()
    }
