"""The deductions that markers share: keeping, changing for everyone, and taking to next term."""

from __future__ import annotations

from dataclasses import dataclass
from typing import IO

from msgspec.structs import replace

from grader.errors import Location, MachineError, UserError
from grader.exports.cells import as_text, from_text, write_csv
from grader.exports.review_sheet import review_items
from grader.gradebook import Deduction, Gradebook, Review
from grader.gradebook.deductions import checked
from grader.gradebook.sheets import read_sheet
from grader.intake.values import fold, read_number
from grader.operations.context import Context, Permission, fingerprint, require_unchanged
from grader.operations.reviews import require_markable
from grader.text import _

_COLUMNS = ("item", "key", "criterion", "points", "text")


@dataclass(frozen=True)
class Rewording:
    """What changing a deduction would do. `reviews` has each one's owner, before and after."""

    old: Deduction
    new: Deduction
    reviews: list[tuple[str, Review, Review]]

    @property
    def seen(self) -> str:
        return fingerprint(self.basis)

    @property
    def basis(self) -> object:
        return self.old, self.new, sorted((owner, old.work) for owner, old, _new in self.reviews)


def keep_deduction(
    context: Context, assignment_id: str, item_id: str, deduction: Deduction
) -> Deduction:
    with context.change(Permission.MARK):
        item = context.book.rules.item(assignment_id, item_id)
        return context.book.deductions.add(assignment_id, item, deduction, who=context.who)


def retire_deduction(context: Context, assignment_id: str, item_id: str, id: int) -> None:
    """Take it off the list. Whoever has it keeps it."""
    with context.change(Permission.MARK):
        context.book.deductions.retire(assignment_id, item_id, id, who=context.who)


def preview_change(context: Context, assignment_id: str, item_id: str, new: Deduction) -> Rewording:
    """Whoever changes a deduction must be allowed to mark all who have it."""
    context.require(Permission.MARK)
    book = context.book
    old = book.deductions.get(assignment_id, item_id, new.id)
    new = checked(replace(new, key=old.key), book.rules.item(assignment_id, item_id))
    reviews = [
        (owner, review, _reworded(review, new))
        for owner, review in book.marks.reviews(assignment_id)
        if _has(review, new.id) or _has(review.before_draft, new.id)
    ]
    require_markable(context, *(owner for owner, _before, _after in reviews))
    return Rewording(old, new, reviews)


def change_deduction(
    context: Context,
    assignment_id: str,
    item_id: str,
    new: Deduction,
    *,
    seen: str | None = None,
    why: str = "",
) -> None:
    """For everyone who has it, on every attempt, in drafts and in published marks."""
    book, who = context.book, context.who
    with context.change(Permission.MARK) as stale:
        change = preview_change(context, assignment_id, item_id, new)
        if change.old == change.new:
            return
        require_unchanged(seen, change.basis)
        book.deductions.change(assignment_id, item_id, change.new, who=who, why=why)
        what = f"deduction #{new.id}: {change.old.line} -> {change.new.line}"
        for owner, _before, after in change.reviews:
            book.marks.put_review(assignment_id, owner, after, what, who=who, why=why)
            if after.published:
                stale.add(assignment_id, owner)


def write_deductions(book: Gradebook, assignment_id: str, out: IO[bytes]) -> int:
    """As a CSV that names no student. Returns how many."""
    rows = [
        [item.id, each.key, each.criterion, f"{each.points:g}", as_text(each.text)]
        for item in review_items(book, assignment_id)
        for each in book.deductions.all(assignment_id, item.id)
    ]
    write_csv([_COLUMNS, *rows], out)
    return len(rows)


def load_deductions(context: Context, assignment_id: str, sheet: bytes, name: str) -> int:
    """Add all of a file's deductions, or none. Returns how many were new."""
    table = read_sheet(
        sheet,
        name,
        lambda cells: set(_COLUMNS) <= set(map(fold, cells)),
        _("Deductions need the columns `item`, `key`, `criterion`, `points` and `text`."),
    )
    columns = [table.column(title) for title in _COLUMNS]
    book, added = context.book, 0
    with context.together() as context:
        # Those that ask for a key go first, so that no other takes it.
        for row in sorted(table.rows, key=lambda row: not row.cells[columns[1]]):
            item_id, key, criterion, cell, text = (row.cells[at] for at in columns)
            try:
                points = read_number(cell or "0")
                if points is None:
                    raise UserError(_("`{text}` is not a number of points.", text=cell))
                known = book.deductions.all(assignment_id, item_id)
                new = Deduction(0, from_text(text), criterion, points, key)
                added += keep_deduction(context, assignment_id, item_id, new) not in known
            except MachineError:
                raise
            except UserError as error:
                raise UserError(error.message, Location(name, row.line)) from None
    return added


def _has(review: Review | None, id: int) -> bool:
    return review is not None and any(each.id == id for each in review.deductions)


def _reworded(review: Review, new: Deduction) -> Review:
    """The revision stays, since a page saves deductions by their ids. A sheet has old sums."""
    return replace(
        review,
        deductions=tuple(new if each.id == new.id else each for each in review.deductions),
        before_draft=review.before_draft and _reworded(review.before_draft, new),
        origin="",
    )
