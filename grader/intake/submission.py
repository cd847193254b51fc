"""A student's work, exactly as it was handed in."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grader.intake.contents import Content, contents_of, sha256_of
from grader.result import Note
from grader.text import Text


@dataclass(frozen=True)
class Submission:
    """`files` maps relative POSIX paths to content. `notes` says what intake passed over."""

    files: Mapping[str, bytes]
    notes: tuple[Note, ...] = ()
    unread: Mapping[str, Text] = field(default_factory=dict)
    """Why each file that was handed in but is not in `files` was passed over."""

    @property
    def contents(self) -> Mapping[str, Content]:
        """The same files, with the large ones left unread."""
        return contents_of(self.files)

    @cached_property
    def hash(self) -> str:
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(name.encode() + b"\0" + bytes.fromhex(sha256_of(self.contents[name])))
        return digest.hexdigest()
