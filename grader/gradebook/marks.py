"""What people decided: reviews and overrides, each tied to the work that it judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database, pack, unpack
from grader.gradebook.records import WHOLE, Override, Review
from grader.gradebook.roster import Roster
from grader.gradebook.rules import Rules
from grader.result import total
from grader.text import _

Mark = TypeVar("Mark", Review, Override)
_ANY_MARK: msgspec.json.Decoder[Review | Override] = msgspec.json.Decoder(Review | Override)


class Conflict(UserError):
    """Someone else changed a mark after it was read. `current` is what they saved."""

    def __init__(self, current: Review | Override) -> None:
        super().__init__(_("{who} changed this mark in the meantime.", who=current.who or "?"))
        self.current = current


class Marks:
    """`work` comes from `ItemScore.work`, or `Grade.work` for the whole grade.

    `revision` is that of the mark as the marker last saw it, and 0 if there was none.
    """

    def __init__(self, db: Database, audit: Audit, roster: Roster, rules: Rules) -> None:
        self._db = db
        self._audit = audit
        self._roster = roster
        self._rules = rules

    def review(self, assignment_id: str, student_id: str, item_id: str, work: str) -> Review:
        """The saved review, or an empty one with revision 0."""
        return self._read(assignment_id, student_id, Review(item_id, work, {}, {}))

    def override(self, assignment_id: str, student_id: str, item_id: str, work: str) -> Override:
        """The saved override, or one with no score and revision 0."""
        return self._read(assignment_id, student_id, Override(item_id, work, None))

    def save_review(
        self,
        assignment_id: str,
        student_id: str,
        item_id: str,
        work: str,
        scores: Mapping[str, float],
        comment: str = "",
        *,
        revision: int,
        who: str,
        why: str = "",
    ) -> Review:
        """Replace the review. It may score only some criteria. Raises `Conflict`."""
        criteria = {c.id: c.points for c in self._rules.item(assignment_id, item_id).criteria}
        if not criteria:
            raise UserError(_("`{id}` is not a review item.", id=item_id))
        for name, score in scores.items():
            if name not in criteria:
                raise UserError(_("`{item}` has no criterion `{id}`.", item=item_id, id=name))
            _require_range(name, score, criteria[name])
        out_of = {name: criteria[name] for name in scores}
        review = Review(item_id, work, dict(scores), out_of, comment, who, revision)
        return self._save(assignment_id, student_id, review, Review(item_id, work, {}, {}), why)

    def save_override(
        self,
        assignment_id: str,
        student_id: str,
        item_id: str,
        work: str,
        score: float | None,
        comment: str = "",
        *,
        revision: int,
        who: str,
        why: str = "",
    ) -> Override:
        """Set an item's score or the `WHOLE` grade; None takes it back. Raises `Conflict`."""
        if item_id == WHOLE:
            dropped = self._rules.settings(assignment_id).dropped
            items = self._rules.outline(assignment_id).items
            maximum = total(item.points for item in items if item.id not in dropped)
        else:
            maximum = self._rules.item(assignment_id, item_id).points
        if score is not None:
            _require_range(item_id or assignment_id, score, maximum)
        override = Override(item_id, work, score, maximum, comment, who, revision)
        return self._save(assignment_id, student_id, override, Override(item_id, work, None), why)

    def between(
        self, assignment_id: str, first: str, last: str
    ) -> dict[str, list[Review | Override]]:
        """By student, for a range of ids."""
        marks = defaultdict(list)
        for student_id, content in self._db.rows(
            "SELECT student, content FROM marks WHERE assignment = ? AND student BETWEEN ? AND ?",
            *(assignment_id, first, last),
        ):
            marks[student_id].append(_ANY_MARK.decode(content))
        return marks

    def _read(self, assignment_id: str, student_id: str, blank: Mark) -> Mark:
        content = self._db.value(
            """SELECT content FROM marks
               WHERE assignment = ? AND student = ? AND kind = ? AND item = ? AND work = ?""",
            *(assignment_id, student_id, blank.__struct_config__.tag, blank.item, blank.work),
        )
        return unpack(content, type(blank)) if content else blank

    def _save(self, assignment_id: str, student_id: str, mark: Mark, blank: Mark, why: str) -> Mark:
        kind = str(mark.__struct_config__.tag)
        with self._db.transaction():
            self._roster.get(student_id)
            old = self._read(assignment_id, student_id, blank)
            what = differences(
                old, replace(mark, who=old.who, revision=old.revision, out_of=old.out_of)
            )
            if not what and (mark.out_of == old.out_of or not old.revision):
                return old  # a repeated request, or two markers who agree
            if old.revision != mark.revision:
                raise Conflict(old)
            mark = replace(mark, revision=old.revision + 1)
            self._db.execute(
                "REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)",
                *(assignment_id, student_id, kind, mark.item, mark.work, pack(mark)),
            )
            self._audit.add(
                kind,
                f"{mark.item or assignment_id} [{mark.work[:8]}] {what}",
                assignment=assignment_id,
                student=student_id,
                who=mark.who,
                why=why,
            )
        return mark


def _require_range(name: str, score: float, maximum: float) -> None:
    if not 0 <= score <= maximum:  # NaN fails this too
        message = _(
            "`{name}` takes 0 to {maximum} points, not {score}.",
            name=name,
            maximum=f"{maximum:g}",
            score=f"{score:g}",
        )
        raise UserError(message)
