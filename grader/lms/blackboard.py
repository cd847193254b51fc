"""Blackboard Learn: the Grade Center's download of assignment files, and its offline sheet."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from grader.errors import Location, SubmissionError, UserError
from grader.gradebook import Outline, Student
from grader.gradebook.sheets import read_sheet
from grader.intake.tables import Table
from grader.intake.tree import Node
from grader.intake.values import fold, read_number
from grader.lms.columns import assignment_column, decimal_mark, reader
from grader.lms.listing import Delivery, DownloadListing
from grader.lms.platform import GradeSheet, Platform, StudentRow
from grader.text import _

# `<title>_<user name>_attempt_<time>`, then `.txt` for the receipt or `_<file>` for the work.
# The word is in the course's language.
_FILE = re.compile(
    r"(?P<owner>.+?_.+?)_(?P<word>[^\W\d_]+)_"
    r"(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))"
)
_AUTHOR = re.compile(r"[^:：\n]*[:：] *(?P<name>[^\n]*?) *\((?P<user>[^()\n]+)\)\s*$", re.MULTILINE)
_RENAMED = re.compile(r"^\t[^:\n]*: (?P<own>[^\r\n]+)\r?\n\t[^:\n]*: (?P<given>[^\r\n]+)", re.M)
_ASSIGNMENT = re.compile(
    r"(?P<title>.*?) ?\[[^\[\]0-9]*(?P<points>[0-9][0-9.,]*) ?(?P<kind>[^\[\]]*)\]"
    r" ?\|(?P<id>[0-9]+)",
    re.DOTALL,
)
_MAX_RECEIPT_BYTES = 2**20


class Blackboard(Platform):
    name = "blackboard"
    title = "Blackboard"
    download = _("a Blackboard download")
    roster_columns = ("blackboard", "blackboard username")
    has_accounts = ignores_case = has_grade_sheet = holds_only_last_upload = True

    def recognises(self, listing: DownloadListing) -> bool:
        found = [match for _node, match in listing.matching(_FILE)]
        is_its_own = any(match["word"] == "attempt" or not match["file"] for match in found)
        return is_its_own and listing.is_most(len(found))

    def deliveries(self, listing: DownloadListing) -> list[Delivery]:
        attempts: dict[tuple[str, str], list[Node]] = defaultdict(list)
        receipts = {}
        for node, match in listing.matching(_FILE):
            attempts[match["owner"], match["time"]].append(node)
            if not match["file"]:
                receipts[match["owner"], match["time"]] = _read_receipt(node)
        # A file whose own name is not ASCII gets a made-up one, which only its receipt explains.
        by_name = {node.name: node for node in listing.nodes}
        own_names = {}
        for attempt, receipt in receipts.items():
            for match in _RENAMED.finditer(receipt):
                if node_named := by_name.get(match["given"]):
                    if not _FILE.fullmatch(node_named.name):
                        attempts[attempt].append(node_named)
                    own_names[attempt, node_named.name] = match["own"]
        taken = {node.name for nodes in attempts.values() for node in nodes}
        listing.leave_out_all_but(taken, _("Its name is not one that Blackboard gives."))

        title = _title(receipts, [owner for owner, _time in attempts])
        latest: dict[str, Delivery] = {}
        for (owner, time), nodes in sorted(attempts.items()):
            author = _AUTHOR.match(receipts.get((owner, time), ""))
            files = [
                node.renamed(re.split(r"[/\\]", name)[-1])
                for node in nodes
                if (name := own_names.get(((owner, time), node.name)) or _own_name(node))
            ]
            delivery = Delivery(
                nodes[0].name,
                self.alias(owner.removeprefix(title)),
                files,
                author["name"] if author else "",
                original_names=tuple(node.name for node in nodes),
                handed_in=_read_time(time),
            )
            if before := latest.get(owner):
                delivery.earlier = [*before.earlier, replace(before, earlier=[])]
            latest[owner] = delivery
        return list(latest.values())

    def may_be_teamwork(self, original_names: Sequence[str], author: Student) -> bool:
        """A group's name stands in place of the user name, and no receipt names a person."""
        return author.is_stranger and not author.name

    def is_header(self, cells: list[str], assignment_id: str) -> bool:
        names = set(map(fold, cells))
        has_own = {"last-access", "availability"} & names or any(map(_ASSIGNMENT.fullmatch, cells))
        return bool(has_own) and bool({"username", "用户名"} & names)

    def people(self, table: Table, assignment_id: str) -> list[StudentRow]:
        user, number = reader(table, "username", "用户名"), reader(table, "student id", "学生 id")
        family, given = reader(table, "last name", "姓氏"), reader(table, "first name", "名字")
        return [
            self._user_row(
                *(row, user(row), [given(row), family(row)]),
                number=number(row),
                email=user(row) if "@" in user(row) else "",
            )
            for row in table.rows
            if user(row) and not user(row).endswith("_previewuser")
        ]

    def grade_sheet(self, data: bytes, name: str, outline: Outline, column: str) -> GradeSheet:
        other = _(
            "This is not a Blackboard grade sheet. In the Grade Center, choose Work Offline, "
            "then Download."
        )
        table = read_sheet(data, name, lambda cells: self.is_header(cells, ""), other)
        at, header = assignment_column(table, name, _ASSIGNMENT, outline, column)
        maximum = read_number(header["points"])
        if not maximum or header["kind"].strip() not in ("", "Score", "分数"):
            message = _(
                "`{column}` does not take points. In Blackboard, give it points possible and "
                "show it as a score.",
                column=table.header[at],
            )
            raise UserError(message, Location(name))
        return GradeSheet(
            table=table,
            people=self.people(table, outline.id),
            column=at,
            maximum=maximum,
            decimal_mark=decimal_mark([row.cells[at] for row in table.rows], table.delimiter),
            closed={},
            no_grade=("Needs Grading", "Needs Marking", "In Progress", "需要评分"),
            quotes_all=True,
        )


def _read_receipt(node: Node) -> str:
    with suppress(SubmissionError):
        if node.file and node.file.size <= _MAX_RECEIPT_BYTES:
            return node.file.read().decode("utf-8-sig", "replace")
    return ""


def _title(receipts: dict[tuple[str, str], str], owners: list[str]) -> str:
    """What comes before the user names. It may hold underscores, and so may they."""
    for (owner, _time), receipt in receipts.items():
        author = _AUTHOR.match(receipt)
        if author and owner.endswith(f"_{author['user']}"):
            return owner.removesuffix(author["user"])
    title = owners[0] if owners else ""
    while title and not (title.endswith("_") and all(name.startswith(title) for name in owners)):
        title = title[:-1]
    return title


def _own_name(node: Node) -> str | None:
    match = _FILE.fullmatch(node.name)
    return match["file"] if match else node.name


def _read_time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None
