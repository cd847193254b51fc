"""Keeps the head and the tail of what is printed, however much that is."""

from __future__ import annotations

KEPT_CHARACTERS = 2_000


class HeadAndTail:
    def __init__(self) -> None:
        self._head = ""
        self._tail = ""
        self._cut = False

    def add(self, text: str) -> None:
        room = KEPT_CHARACTERS - len(self._head)
        self._head += text[:room]
        self._cut |= len(self._tail) + len(text) - room > KEPT_CHARACTERS
        self._tail = (self._tail + text[max(room, len(text) - KEPT_CHARACTERS) :])[
            -KEPT_CHARACTERS:
        ]

    def take(self) -> str:
        text = self._head + ("\n[…]\n" if self._cut else "") + self._tail
        self._head, self._tail, self._cut = "", "", False
        return text
