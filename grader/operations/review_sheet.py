"""Saving the marks in a filled review sheet."""

from __future__ import annotations

from dataclasses import dataclass, field

from grader.errors import Location, MachineError, UserError
from grader.exports.cells import from_text
from grader.exports.review_sheet import KEY, column_title, marks_digest
from grader.gradebook import Deduction, ItemOutline, Review, valid_scores
from grader.gradebook.records import taken_off
from grader.gradebook.sheets import read_sheet, without_zeros
from grader.intake.tables import Row, Table
from grader.intake.values import fold, read_number
from grader.operations.context import Context, Permission
from grader.operations.reviews import contenders
from grader.result import total
from grader.text import Text, _

_MAX_FAULTS_SHOWN = 20
_SPREADSHEET_DIGITS = 15


@dataclass
class SavedMarks:
    """`remarks` are about rows that an earlier import of the same sheet had changed."""

    saved: int = 0
    unchanged: int = 0
    remarks: list[Text] = field(default_factory=list)


def save_sheet(
    context: Context,
    assignment_id: str,
    sheet: bytes,
    name: str,
    why: str = "",
    *,
    replace: bool = False,
    draft: bool = False,
) -> SavedMarks:
    """Save and publish every changed row, or none. `replace` overrules marks saved since."""
    table = read_sheet(
        sheet,
        name,
        lambda cells: {"student", "item", "comment", "key"} <= set(map(fold, cells)),
        _("A review sheet needs the columns `student`, `item`, `comment` and `key`."),
    )
    reader = _SheetReader(context, assignment_id, table, name)
    faults: list[Text] = []
    outcome = reader.outcome
    with context.change(Permission.MARK if draft else Permission.MANAGE) as stale:
        stale.add_missing(assignment_id)
        for row in table.rows:
            try:
                if student_id := reader.save(row, why or name, replace, draft):
                    stale.add(assignment_id, student_id)
                    outcome.saved += 1
            except MachineError:
                raise
            except UserError as error:
                faults.append(UserError(error.message, Location(name, row.line)).describe())
        if faults:
            raise UserError(_refusal(faults))
    outcome.unchanged = len(table.rows) - outcome.saved
    return outcome


class _SheetReader:
    def __init__(self, context: Context, assignment_id: str, table: Table, name: str) -> None:
        self.book = book = context.book
        self.who = context.who
        self.may_see = context.may_see
        self.outcome = SavedMarks()
        self.imported = {
            (review.item, review.origin): review
            for _owner, review in book.marks.reviews(assignment_id)
            if review.who == context.who
        }
        self.assignment_id = assignment_id
        self.items = {fold(item.id): item for item in book.rules.outline(assignment_id).items}
        self.at = {name: table.column(name) for name in ("student", "item", "comment", "key")}
        self.points = {
            (item.id, criterion.id): table.find(column_title(item, criterion))
            for item in self.items.values()
            for criterion in item.criteria
        }
        self.everyone = {_as_kept(student.id) for student in book.roster.students()}
        self.seen: dict[tuple[str, str], tuple[int, str]] = {}
        titles = [fold(title) for title in table.header if title]
        if len(set(titles)) < len(titles):
            raise UserError(_("Two columns have the same name."), Location(name, table.header_line))

    def save(self, row: Row, why: str, replace: bool, draft: bool) -> str | None:
        """The student whose review this row changed, if it did."""
        cells = {name: from_text(row.cells[at]) for name, at in self.at.items()}
        if not cells["key"] and not cells["item"]:
            raise UserError(_("This row is not about a write-up. Delete it."))
        key = KEY.fullmatch(cells["key"].lower())
        if key is None:
            raise UserError(_("The `key` cell was changed. Copy it from a fresh sheet."))
        item = self.items.get(fold(cells["item"])) or self.book.rules.item(
            self.assignment_id, cells["item"]
        )
        scores = self._scores(row, item)
        state = marks_digest(scores, cells["comment"])
        earlier = self.imported.get((item.id, key[0]))
        if state == key[4]:
            # It may be taken back, or be a colleague's copy of the sheet, so the marks stay.
            if scores and earlier and _digest(earlier, item) != state:
                remark = _(
                    "`{student}` keeps the marks of an earlier import. To change them back, make "
                    "a new sheet with `--all`.",
                    student=cells["student"],
                )
                self.outcome.remarks.append(remark)
            return None
        line, first_state = self.seen.setdefault((key[1], item.id), (row.line, state))
        if first_state != state:
            raise UserError(_("Line {line} gives this write-up other marks.", line=line))

        student_id, work = self._subject(int(key[1]), key[2], item, cells["student"])
        place = self.assignment_id, student_id, item.id, work
        current = self.book.marks.review(*place)
        if _digest(current, item) == state and (draft or not current.draft):
            return None
        as_it_went_out = (current.revision, _digest(current, item)) == (int(key[3]), key[4])
        if not (as_it_went_out or earlier or replace or _digest(current, item) == state):
            message = _(
                "{who} saved other marks for `{student}` after this sheet was made. Delete the "
                "row to keep those, or use `--replace`.",
                who=current.who,
                student=student_id,
            )
            if current.revision == int(key[3]):
                message = _(
                    "A deduction of `{student}` changed after this sheet was made. Delete the "
                    "row to keep that, or use `--replace`.",
                    student=student_id,
                )
            raise UserError(message)
        points, comment, deductions = _with_deductions(scores, cells["comment"], current, item)
        self.book.marks.save_review(
            *place,
            points,
            comment,
            revision=current.revision,
            who=self.who,
            why=why,
            deductions=deductions,
            origin=key[0],
            draft=draft,
        )
        if earlier and _digest(earlier, item) != state:
            remark = _(
                "`{student}` is corrected from an earlier import: {before} points became {after}.",
                student=student_id,
                before=total(earlier.earned.values()),
                after=total(scores.values()),
            )
            self.outcome.remarks.append(remark)
        return student_id

    def _scores(self, row: Row, item: ItemOutline) -> dict[str, float]:
        scores = {}
        for criterion in item.criteria:
            at = self.points[item.id, criterion.id]
            if at is None:
                message = _(
                    "The sheet has no column `{column}`. If the rubric changed, make a new sheet.",
                    column=column_title(item, criterion),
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
        if not self.may_see(attempt.student):
            raise UserError(_("You may not do this."))
        # The key says who it is, whatever a spreadsheet made of the id. But a classmate's id
        # shows that some columns were sorted without the others.
        names = [attempt.student, *self.book.roster.earlier_ids(attempt.student)]
        names += self.book.teams.members(attempt.student)  # it may be newer than the sheet
        if _as_kept(named) in self.everyone and _as_kept(named) not in map(_as_kept, names):
            message = _(
                "This row names `{named}`, but its key is that of `{student}`.",
                named=named,
                student=attempt.student,
            )
            raise UserError(message)
        grade = self.book.grade(self.assignment_id, attempt.student)
        for score in (score for each in contenders(grade) for score in each.items):
            if score.id == item.id and score.work.startswith(work):
                return attempt.student, score.work
        message = _(
            "The write-up of `{student}` that this row marks no longer counts, or waits for "
            "`grade batch`. Delete the row; a new sheet will have what is left.",
            student=attempt.student,
        )
        raise UserError(message)


def _digest(review: Review, item: ItemOutline) -> str:
    return marks_digest(valid_scores(review, item), review.words)


def _with_deductions(
    scores: dict[str, float], words: str, current: Review, item: ItemOutline
) -> tuple[dict[str, float], str, list[Deduction]]:
    """A row has sums and words. A deduction stays if its line does, and the sum leaves it room."""
    maxima = {criterion.id: criterion.points for criterion in item.criteria}
    rest, kept = "\n".join(["", *words.splitlines(), ""]), list[Deduction]()
    for each in current.deductions:
        name, line = each.criterion, f"\n{each.line}\n"
        fits = not name or (
            name in scores
            and (not scores[name] or scores[name] + taken_off([*kept, each], name) <= maxima[name])
        )
        if fits and line in rest:
            rest = rest.replace(line, "\n", 1)
            kept.append(each)
    before = {
        name: min(score + taken_off(kept, name), maxima[name])
        if 0 <= score <= maxima[name]
        else score
        for name, score in scores.items()
    }
    return before, rest.strip(), kept


def _as_kept(student_id: str) -> str:
    """What is left of an id that a spreadsheet took for a number."""
    id = without_zeros(student_id)
    return id[:_SPREADSHEET_DIGITS].ljust(len(id), "0") if id.isdecimal() else id


def _refusal(faults: list[Text]) -> Text:
    heading = _("Nothing was saved. Rows to correct: {count}.", count=len(faults))
    lines = [heading, *faults[:_MAX_FAULTS_SHOWN]]
    values = {f"line{index}": line for index, line in enumerate(lines)}
    return Text("\n  ".join(f"{{{name}}}" for name in values), values)
