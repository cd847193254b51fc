"""The comments that the markers of one question share. A review holds copies of its own."""

from __future__ import annotations

from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database
from grader.gradebook.marks import require_range
from grader.gradebook.records import Deduction, ItemOutline
from grader.text import _

KEYS = "qwertyuiopQWERTYUIOP"
MAX_DEDUCTIONS = 100
MAX_CHARACTERS = 10_000

_OF_QUESTION = "FROM deductions WHERE assignment = ? AND item = ?"
_SELECT = f"SELECT id, text, criterion, points, key {_OF_QUESTION}"


class Deductions:
    def __init__(self, db: Database, audit: Audit) -> None:
        self._db = db
        self._audit = audit

    def all(self, assignment_id: str, item_id: str) -> list[Deduction]:
        """Those on the markers' list, oldest first."""
        rows = self._db.rows(f"{_SELECT} AND NOT retired ORDER BY id", assignment_id, item_id)
        return [Deduction(*row) for row in rows]

    def get(self, assignment_id: str, item_id: str, id: int) -> Deduction:
        """Also one that was taken off the list."""
        for row in self._db.rows(f"{_SELECT} AND id = ?", assignment_id, item_id, id):
            return Deduction(*row)
        raise UserError(_("`{item}` has no deduction {id}.", item=item_id, id=id))

    def add(self, assignment_id: str, item: ItemOutline, new: Deduction, *, who: str) -> Deduction:
        """It gets an id, and the key that it asks for if that is free. A repeat is harmless."""
        with self._db.transaction():
            listed = self.all(assignment_id, item.id)
            new = checked(new, item)
            for old in listed:
                if replace(new, id=old.id, key=old.key) == old:
                    return old
            self._require_own_words(assignment_id, item.id, new)
            if len(listed) >= MAX_DEDUCTIONS:
                raise UserError(_("A question keeps {most} comments at most.", most=MAX_DEDUCTIONS))
            # Fingers remember a retired key, so it is the last to be given out again.
            used = {
                key
                for (key,) in self._db.rows(f"SELECT key {_OF_QUESTION}", assignment_id, item.id)
            }
            free = [key for key in KEYS if all(key != each.key for each in listed)]
            key = min(free, key=lambda key: (key in used, key != new.key), default="")
            id = self._db.execute(
                "INSERT INTO deductions VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)",
                *(assignment_id, item.id, new.text, new.criterion, new.points, key),
            ).lastrowid
            self._record(assignment_id, item.id, f"#{id} added: {new.line}", who)
            return self.get(assignment_id, item.id, id or 0)

    def change(
        self, assignment_id: str, item_id: str, new: Deduction, *, who: str, why: str = ""
    ) -> None:
        """Only the list. The caller changes the reviews."""
        with self._db.transaction():
            self._require_own_words(assignment_id, item_id, new)
            what = differences(self.get(assignment_id, item_id, new.id), new)
            query = "UPDATE deductions SET text = ?, criterion = ?, points = ? WHERE id = ?"
            self._db.execute(query, new.text, new.criterion, new.points, new.id)
            self._record(assignment_id, item_id, f"#{new.id} {what}", who, why)

    def retire(self, assignment_id: str, item_id: str, id: int, *, who: str) -> None:
        with self._db.transaction():
            old = self.get(assignment_id, item_id, id)
            query = "UPDATE deductions SET retired = 1 WHERE id = ? AND NOT retired"
            if self._db.execute(query, id).rowcount:
                self._record(assignment_id, item_id, f"#{id} retired: {old.line}", who)

    def _require_own_words(self, assignment_id: str, item_id: str, new: Deduction) -> None:
        if any(
            old.text == new.text and old.id != new.id for old in self.all(assignment_id, item_id)
        ):
            message = _("The list has “{text}” already, with other points.", text=new.text)
            raise UserError(message)

    def _record(self, assignment_id: str, item_id: str, what: str, who: str, why: str = "") -> None:
        self._audit.add(
            "deduction", f"{item_id} {what}", assignment=assignment_id, who=who, why=why
        )


def checked(deduction: Deduction, item: ItemOutline) -> Deduction:
    """Tidied, or refused. Markers write 2 and -2 alike for two points off."""
    text, points = deduction.text.strip(), abs(deduction.points)
    if not text:
        raise UserError(_("Write the comment first."))
    if len(text) > MAX_CHARACTERS:
        raise UserError(_("Write {most} characters at most.", most=MAX_CHARACTERS))
    if points:
        maxima = {criterion.id: criterion.points for criterion in item.criteria}
        if deduction.criterion not in maxima:
            message = _("`{item}` has no criterion `{id}`.", item=item.id, id=deduction.criterion)
            raise UserError(message)
        require_range(deduction.criterion, points, maxima[deduction.criterion])
    criterion = deduction.criterion if points else ""
    return replace(deduction, text=text, criterion=criterion, points=float(points))
