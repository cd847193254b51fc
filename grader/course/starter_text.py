"""A starter's instructions are its docstrings and comments, which a catalogue can translate."""

from __future__ import annotations

import re
from collections.abc import Mapping
from inspect import cleandoc
from pathlib import PurePath

_COMMENT = r"(?P<lead>^[ \t]*|[ ]{2})# (?!vary:)(?P<comment>.+(?:\n(?P=lead)# (?!vary:).+)*)"
_DOCSTRING = r'^(?P<indent>[ \t]*)"""(?P<docstring>(?s:.+?))"""'
_INSTRUCTIONS = {
    ".py": re.compile(f"{_DOCSTRING}|{_COMMENT}", re.MULTILINE),
    ".yaml": re.compile(_COMMENT, re.MULTILINE),
}


def instructions(name: str, content: bytes) -> list[str]:
    """Each docstring, and each run of comment lines, without its quotes or `#`."""
    pattern = _INSTRUCTIONS.get(PurePath(name).suffix)
    return [_words(found) for found in pattern.finditer(_text(content))] if pattern else []


def translated(name: str, content: bytes, messages: Mapping[str, str]) -> bytes:
    if not any(text in messages for text in instructions(name, content)):
        return content

    def translate(found: re.Match[str]) -> str:
        if _words(found) not in messages:
            return found[0]
        first, *rest = messages[_words(found)].split("\n")
        if found["comment"]:
            return "\n".join(f"{found['lead']}# {line}" for line in (first, *rest))
        indent = found["indent"]
        body = [first, *(line and indent + line for line in rest), *([indent] if rest else [])]
        return '{}"""{}"""'.format(indent, "\n".join(body))

    text = _INSTRUCTIONS[PurePath(name).suffix].sub(translate, _text(content))
    return text.encode(errors="surrogateescape")


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def _words(found: re.Match[str]) -> str:
    if found["comment"]:
        return found["comment"].replace(f"\n{found['lead']}# ", "\n")
    return cleandoc(found["docstring"]).strip()
