"""Marking write-ups offline: a sheet goes out, and comes back with points and comments."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from grader.errors import Location, UserError
from grader.exports.cells import as_text, from_text, number_cell, write_csv
from grader.gradebook import (
    Conflict,
    Gradebook,
    ItemOutline,
    Review,
    Standing,
    valid_scores,
)
from grader.gradebook.feedback import changing_grades
from grader.gradebook.sheets import read_number, read_sheet, without_zeros
from grader.intake.tables import Row, Table
from grader.intake.values import fold
from grader.result import Criterion
from grader.text import Text, _

# The attempt, the write-up's hash, the review's revision, and a hash of the row as it went out.
_KEY = re.compile(r"a([0-9]{1,15})-([0-9a-f]{12})-r([0-9]{1,9})-([0-9a-f]{8})")
_MAX_FAULTS_SHOWN = 20


@dataclass(frozen=True)
class Task:
    """One write-up to mark."""

    student: str
    standing: Standing
    item: ItemOutline
    review: Review


@dataclass(frozen=True)
class Received:
    saved: int
    unchanged: int


def review_items(book: Gradebook, assignment_id: str) -> list[ItemOutline]:
    dropped = book.rules.settings(assignment_id).dropped
    outline = book.rules.outline(assignment_id)
    items = [item for item in outline.items if item.criteria and item.id not in dropped]
    if not items:
        raise UserError(_("{assignment} has no write-up to review.", assignment=assignment_id))
    return items


def tasks(book: Gradebook, assignment_id: str, *, marked: bool = False) -> Iterator[Task]:
    """Question by question, the write-ups that grades wait for; with `marked`, the rest too."""
    for item in review_items(book, assignment_id):
        for grade in book.grades(assignment_id):
            if grade.counted is None or grade.state == "excused" or grade.override:
                continue
            for score in grade.counted.items:
                wanted = score.status == "pending" or (marked and score.decided_by == "review")
                if score.id == item.id and wanted:
                    review = book.marks.review(assignment_id, grade.student.id, item.id, score.work)
                    yield Task(grade.student.id, grade.counted, item, review)


def write_sheet(items: list[ItemOutline], work: Iterable[Task], out: IO[bytes]) -> None:
    def rows() -> Iterator[list[str]]:
        columns = [(item, criterion) for item in items for criterion in item.criteria]
        yield ["student", "item", *(_title(*column) for column in columns), "comment", "key"]
        for task in work:
            scores = valid_scores(task.review, task.item)
            points = {name: number_cell(score) for name, score in scores.items()}
            cells = [
                points.get(c.id, "") if item.id == task.item.id else "-" for item, c in columns
            ]
            state = _digest(scores, task.review.comment)
            attempt = task.standing.attempt.id
            key = f"a{attempt}-{task.review.work[:12]}-r{task.review.revision}-{state}"
            yield [task.student, task.item.id, *cells, task.review.comment, key]

    write_csv(([as_text(cell) for cell in row] for row in rows()), out)


def read_marks(
    book: Gradebook,
    assignment_id: str,
    sheet: bytes,
    name: str,
    *,
    who: str,
    why: str = "",
    replace: bool = False,
) -> Received:
    """Save every row that the marker changed, or none. `replace` overrules marks saved since."""
    table = read_sheet(
        sheet,
        name,
        lambda cells: {"student", "item", "comment", "key"} <= set(map(fold, cells)),
        _("A review sheet needs the columns `student`, `item`, `comment` and `key`."),
    )
    reader = _Reader(book, assignment_id, table, name)
    faults: list[Text] = []
    saved = 0
    with changing_grades(book, assignment_id) as changed:
        for row in table.rows:
            try:
                if student_id := reader.save(row, who, why or name, replace):
                    changed.add(student_id)
                    saved += 1
            except UserError as error:
                faults.append(UserError(error.message, Location(name, row.line)).describe())
        if faults:
            raise UserError(_refusal(faults))
    return Received(saved, len(table.rows) - saved)


class _Reader:
    def __init__(self, book: Gradebook, assignment_id: str, table: Table, name: str) -> None:
        self.book = book
        self.assignment_id = assignment_id
        self.items = {item.id: item for item in book.rules.outline(assignment_id).items}
        self.at = {name: table.column(name) for name in ("student", "item", "comment", "key")}
        self.points = {
            (item.id, criterion.id): table.find(_title(item, criterion))
            for item in self.items.values()
            for criterion in item.criteria
        }
        self.seen: dict[tuple[str, str], tuple[int, str]] = {}
        titles = [fold(title) for title in table.header if title]
        if len(set(titles)) < len(titles):
            raise UserError(_("Two columns have the same name."), Location(name, table.header_line))

    def save(self, row: Row, who: str, why: str, replace: bool) -> str | None:
        """The student whose review this row changed, if it did."""
        cells = {name: from_text(row.cells[at]) for name, at in self.at.items()}
        if not cells["key"] and not cells["item"]:
            raise UserError(_("This row is not about a write-up. Delete it."))
        key = _KEY.fullmatch(cells["key"].lower())
        if key is None:
            raise UserError(_("The `key` cell was changed. Copy it from a fresh sheet."))
        item = self.items.get(cells["item"]) or self.book.rules.item(
            self.assignment_id, cells["item"]
        )
        scores = self._scores(row, item)
        state = _digest(scores, cells["comment"])
        if state == key[4]:
            return None
        line, first_state = self.seen.setdefault((key[1], item.id), (row.line, state))
        if first_state != state:
            raise UserError(_("Line {line} gives this write-up other marks.", line=line))

        student_id, work = self._subject(int(key[1]), key[2], item, cells["student"])
        place = self.assignment_id, student_id, item.id, work
        current = self.book.marks.review(*place)
        if _digest(valid_scores(current, item), current.comment) == state:
            return None
        revision = current.revision if replace else int(key[3])
        try:
            self.book.marks.save_review(
                *place, scores, cells["comment"], revision=revision, who=who, why=why
            )
        except Conflict:
            message = _(
                "{who} saved other marks for `{student}` after this sheet was made. Delete the "
                "row to keep those, or use `--replace`.",
                who=current.who,
                student=student_id,
            )
            raise UserError(message) from None
        return student_id

    def _scores(self, row: Row, item: ItemOutline) -> dict[str, float]:
        scores = {}
        for criterion in item.criteria:
            at = self.points[item.id, criterion.id]
            if at is None:
                message = _(
                    "The sheet has no column `{column}`. If the rubric changed, make a new sheet.",
                    column=_title(item, criterion),
                )
                raise UserError(message)
            if cell := row.cells[at]:
                number = read_number(cell)
                if number is None:
                    raise UserError(_("`{text}` is not a number of points.", text=cell))
                scores[criterion.id] = number
        for (item_id, _criterion), at in self.points.items():
            if item_id != item.id and at is not None and row.cells[at] not in ("", "-"):
                raise UserError(_("This row has points in a column of `{item}`.", item=item_id))
        return scores

    def _subject(
        self, attempt_id: int, work: str, item: ItemOutline, named: str
    ) -> tuple[str, str]:
        """The student, and the whole hash of the write-up that the row judged."""
        attempt = self.book.attempts.find(attempt_id)
        if attempt is None or attempt.assignment != self.assignment_id:
            message = _("This row is not from {id} in this gradebook.", id=self.assignment_id)
            raise UserError(message)
        # The key says who it is, so an id that has lost its zeros does no harm.
        names = [attempt.student, *self.book.roster.earlier_ids(attempt.student)]
        if without_zeros(named) not in map(without_zeros, names):
            message = _(
                "This row names `{named}`, but its key is that of `{student}`.",
                named=named,
                student=attempt.student,
            )
            raise UserError(message)
        counted = self.book.grade(self.assignment_id, attempt.student).counted
        for score in counted.items if counted else []:
            if score.id == item.id and score.work.startswith(work):
                return attempt.student, score.work
        message = _(
            "The write-up of `{student}` that this row marks no longer counts, or waits for "
            "`grade batch`. Delete the row; a new sheet will have what is left.",
            student=attempt.student,
        )
        raise UserError(message)


def _title(item: ItemOutline, criterion: Criterion) -> str:
    return f"{item.id}.{criterion.id} (0-{number_cell(criterion.points)})"


def _digest(scores: dict[str, float], comment: str) -> str:
    points = sorted((name, number_cell(score)) for name, score in scores.items())
    return hashlib.sha256(repr((points, comment.split())).encode()).hexdigest()[:8]


def _refusal(faults: list[Text]) -> Text:
    heading = _("Nothing was saved. Rows to correct: {count}.", count=len(faults))
    lines = [heading, *faults[:_MAX_FAULTS_SHOWN]]
    values = {f"line{index}": line for index, line in enumerate(lines)}
    return Text("\n  ".join(f"{{{name}}}" for name in values), values)
