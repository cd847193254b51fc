"""Classroom 50 and GitHub Classroom: a repository for each student, and Classroom 50's roster."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

import yaml

from grader.gradebook import Student
from grader.intake.tables import Table
from grader.intake.tree import Node
from grader.intake.values import fold
from grader.lms.columns import reader
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import Platform, StudentRow
from grader.text import _

_CLONES = re.compile(r"(?P<prefix>.+)(?:-submissions|_submissions_[0-9_T]+)")
_CLASSROOM_FILES = (".classroom50.yaml", ".github/workflows/classroom.yml")
_SMALL_FILE = 4096
_GROUP = re.compile(r"-group-[0-9]+$")


class GitHub(Platform):
    name = "github"
    title = "GitHub"
    download = _("Classroom repositories")
    roster_columns = ("github", "github username")
    has_accounts = ignores_case = True
    mixes_assignments = True
    added_files = ("result.json", "results.json")

    def recognises(self, listing: DownloadListing) -> bool:
        prefix = _clone_prefix(listing)
        count = sum(node.name.lower().startswith(prefix) for node in listing.students)
        return bool(prefix) and listing.is_most(count)

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        prefix = _clone_prefix(listing) or _shared_prefix(listing.nodes)
        deliveries = [
            Delivery(
                node.name,
                self.alias(node.stem[len(prefix) :]),
                [node],
                original_names=(node.stem,),
            )
            for node in listing.students
            if node.stem.lower().startswith(prefix) and len(node.stem) > len(prefix)
        ]
        reason = _("It is not a repository whose name starts with `{prefix}`.", prefix=prefix)
        listing.leave_out_all_but({delivery.label for delivery in deliveries}, reason)
        return deliveries

    def may_be_teamwork(self, original_names: Sequence[str], author: Student) -> bool:
        return any(map(_GROUP.search, original_names))

    def is_header(self, cells: list[str], assignment_id: str) -> bool:
        names = [fold(cell) for cell in cells]
        return names[:1] == ["username"] and fold("github_id") in names

    def people(self, table: Table, assignment_id: str) -> list[StudentRow]:
        user, given, family, email, section, role = (
            reader(table, header)
            for header in ("username", "first name", "last name", "email", "section", "role")
        )
        number = reader(table, "student id", "学号")
        return [
            self._user_row(
                *(row, user(row), [given(row), family(row)]),
                number=number(row),
                email=email(row),
                section=section(row),
            )
            for row in table.rows
            if role(row).lower() in ("", "student")
        ]


def _clone_prefix(listing: DownloadListing) -> str:
    """User names hold hyphens too, so the part before them must come from elsewhere."""
    if named := _CLONES.fullmatch(listing.name):
        prefix = f"{named['prefix'].lower()}-"
        if any(node.name.lower().startswith(prefix) for node in listing.nodes):
            return prefix
    clones = [node for node in listing.nodes if _has(node, ".git", *_CLASSROOM_FILES)]
    # A student can edit their own, so all must agree.
    if len(declared := set(map(_declared_prefix, clones))) == 1 and all(declared):
        return declared.pop()
    up_to_id = re.compile(rf"(.*?-)??{re.escape(listing.assignment_id.lower())}-")
    found = Counter(match[0] for node in clones if (match := up_to_id.match(node.name.lower())))
    if not found:
        return _shared_prefix([node for node in clones if _has(node, *_CLASSROOM_FILES)])
    # The slug may go on after the assignment's id, as `hw01-tensors` does.
    prefix = found.most_common(1)[0][0]
    ours = [node for node in clones if node.name.lower().startswith(prefix)]
    return max(prefix, _shared_prefix(ours), key=len)


def _declared_prefix(clone: Node) -> str:
    """Classroom 50 writes the two slugs into each repository."""
    file = clone.path and clone.path / _CLASSROOM_FILES[0]
    if not file or file.is_symlink() or not file.is_file() or file.stat().st_size > _SMALL_FILE:
        return ""
    try:
        slugs = yaml.load(file.read_bytes(), yaml.BaseLoader)
        prefix = "-".join([slugs["classroom"], slugs["assignment"], ""]).lower()
    except (yaml.YAMLError, OSError, KeyError, TypeError, RecursionError):
        return ""
    return prefix if clone.name.lower().startswith(prefix) else ""


def _shared_prefix(nodes: list[Node]) -> str:
    names = [
        _GROUP.sub("-group", node.name.lower()).split("-")[:-1] for node in nodes if node.is_folder
    ]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return "".join(f"{words[0]}-" for words in shared) if len(names) > 1 else ""


def _has(node: Node, *names: str) -> bool:
    return any(node.path and os.path.lexists(node.path / name) for name in names)
