"""Translatable text. A `Text` is written once, and put into a language only when it is shown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")
ENGINE_LOCALE = Path(__file__).parent / "locale"
_FIELD = re.compile(r"\{\{|\}\}|\{[^{}]+\}")

current_language: ContextVar[str] = ContextVar("language", default="en")
"""The language in which `str(text)` speaks. The command line sets it once."""

on_a_page: ContextVar[bool] = ContextVar("on_a_page", default=False)
"""Whether the server is answering, whose readers may have no command line."""


class Catalogue:
    """The gettext `.po` files in `<folder>/<language>/`, for each folder. Earlier folders win."""

    def __init__(self, *folders: Path) -> None:
        self.folders = (*folders, ENGINE_LOCALE)
        self._messages: dict[str, dict[str, str]] = {}

    def messages(self, language: str) -> Mapping[str, str]:
        if language not in self._messages:
            self._messages[language] = {
                source: translation
                for folder in reversed(self.folders)
                for path in sorted(folder.glob(f"{language}/*.po"))
                for source, translation in _read_po(path, path.stat().st_mtime_ns).items()
            }
        return self._messages[language]


@cache
def _read_po(path: Path, _modified: int) -> dict[str, str]:
    import polib

    entries = polib.pofile(str(path), encoding="utf-8").translated_entries()
    return {entry.msgid: entry.msgstr for entry in entries}


ENGINE_CATALOGUE = Catalogue()


class Text:
    """A message and the values that fill its `{placeholders}`. `Backticks` mark code."""

    __slots__ = ("catalogue", "source", "values", "versions")

    def __init__(
        self,
        source: str,
        values: Mapping[str, object] | None = None,
        *,
        catalogue: Catalogue | None = None,
        versions: Mapping[str, str] | None = None,
    ) -> None:
        self.source = source
        self.values = values
        self.catalogue = catalogue
        self.versions = versions

    @classmethod
    def translated(cls, versions: Mapping[str, str]) -> Text:
        """Text that is already in its languages, and so needs no catalogue."""
        return cls(versions["en"], versions=versions)

    @classmethod
    def verbatim(cls, words: str) -> Text:
        """Somebody's own words, which read the same in every language."""
        return cls.translated({"en": words})

    def render(self, language: str, catalogue: Catalogue = ENGINE_CATALOGUE) -> str:
        if self.versions is not None:
            return self.versions.get(language, self.source)
        catalogue = self.catalogue or catalogue
        template = catalogue.messages(language).get(self.source, self.source)
        if not self.values:
            return template
        values = {
            name: value.render(language, catalogue) if isinstance(value, Text) else value
            for name, value in self.values.items()
        }
        return _FIELD.sub(lambda field: _filled(field[0], values), template)

    def in_every_language(self, catalogue: Catalogue = ENGINE_CATALOGUE) -> dict[str, str]:
        return {language: self.render(language, catalogue) for language in LANGUAGES}

    def __str__(self) -> str:
        return self.render(current_language.get())

    def __repr__(self) -> str:
        return f"Text({self.render('en')!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Text) and self.render("en") == other.render("en")

    def __hash__(self) -> int:
        return hash(self.render("en"))

    def __reduce__(self) -> tuple[object, ...]:
        return Text.translated, (self.in_every_language(),)


def _filled(field: str, values: Mapping[str, object]) -> str:
    """Braces that name no value, as in the set `{0, 1}`, are part of the text."""
    try:
        return field.format_map(values)
    except (LookupError, AttributeError, TypeError, ValueError):
        return field


def as_text(message: object) -> Text:
    """Where a course's author may write a plain string for a `Text`. It is still translated."""
    return message if isinstance(message, Text) else Text(str(message))


def _(source: str, /, **values: object) -> Text:
    """Mark a literal for translation: `_("`{name}` is missing.", name=name)`."""
    return Text(source, values)


def advice(command: Text, *, page: Text) -> Text:
    """What to do about something, in the terms of where it is read."""
    return page if on_a_page.get() else command


def listed(parts: Iterable[object]) -> Text:
    """Join values with the comma that each language uses in a list."""
    texts = [part if isinstance(part, Text) else Text.verbatim(str(part)) for part in parts]
    commas = {"en": ", ", "zh": "、"}
    values = {f"part{index}": text for index, text in enumerate(texts)}
    values["comma"] = Text.translated(commas)
    return Text("{comma}".join(f"{{part{index}}}" for index in range(len(texts))), values)
