"""The names at the top of a class's download, and each student's part of it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from grader.gradebook import Alias
from grader.intake.names import canonical, is_code
from grader.intake.tree import Node
from grader.intake.unpacking import OTHER_ARCHIVES
from grader.text import Text


@dataclass(slots=True)
class Delivery:
    """One student's part of a download, under the name that its platform gives them."""

    label: str  # where it is in the download
    alias: Alias
    nodes: list[Node]
    name: str = ""
    late: bool = False  # or perhaps so, on a platform that tells only in its sheet
    original_names: tuple[str, ...] = ()
    handed_in: datetime | None = None  # by the platform's clock, with no zone
    earlier: list[Delivery] = field(default_factory=list)  # attempts, oldest first


@dataclass
class DownloadListing:
    """The top level of a download. Reading it fills `left_out`."""

    name: str
    nodes: list[Node]
    assignment_id: str
    expected: Collection[str]  # the names of the files that the assignment asks for
    left_out: list[tuple[str, Text]] = field(default_factory=list)

    @property
    def students(self) -> list[Node]:
        """What could be a student's whole work."""
        return list(filter(self.could_be_student, self.nodes))

    def is_most(self, count: int) -> bool:
        """A platform's layout needs most of the names, so that one odd name cannot decide it."""
        return 2 * count > len(self.students)

    def matching(self, pattern: re.Pattern[str]) -> list[tuple[Node, re.Match[str]]]:
        return [(node, match) for node in self.nodes if (match := pattern.fullmatch(node.name))]

    def is_work(self, node: Node) -> bool:
        """Whether this belongs inside one student's work, and so cannot be a student."""
        return not node.is_folder and canonical(node.name) in self.expected

    def could_be_student(self, node: Node) -> bool:
        packed = node.is_zip or node.name.lower().endswith(OTHER_ARCHIVES)
        return node.is_folder or packed or (is_code(node.name) and not self.is_work(node))

    def leave_out_all_but(self, taken: Collection[str], reason: Text) -> None:
        self.left_out += [(node.name, reason) for node in self.nodes if node.name not in taken]
