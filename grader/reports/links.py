"""Which part of the lesson a report sends its reader to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader.result import ItemResult
from grader.text import Text


@dataclass(frozen=True)
class SectionLink:
    id: str
    title: Text
    address: str


@dataclass(frozen=True)
class LessonLinks:
    """By the id of a mistake, of an item and of a knowledge point."""

    mistakes: Mapping[str, SectionLink]
    items: Mapping[str, SectionLink]
    knowledge: Mapping[str, SectionLink]

    def about(self, item: ItemResult, mistakes: Iterable[str | None]) -> list[SectionLink]:
        """The sections that explain these mistakes, or else those that teach the item."""
        links = [self.mistakes[id] for id in mistakes if id and id in self.mistakes]
        if not links and item.id in self.items:
            return [self.items[item.id]]
        links = links or [self.knowledge[id] for id in item.knowledge if id in self.knowledge]
        return list(dict.fromkeys(links))


NO_LESSON = LessonLinks({}, {}, {})
"""For a report that will be read where no lesson can be reached."""
