"""What people decided: reviews and overrides, each tied to the work that it judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from grader.errors import UserError
from grader.gradebook.audit import Audit, differences
from grader.gradebook.database import Database, pack, unpack
from grader.gradebook.records import WHOLE, Deduction, ItemOutline, Override, Review
from grader.gradebook.roster import Roster
from grader.gradebook.rules import Rules
from grader.gradebook.teams import Teams
from grader.result import total
from grader.text import _

Mark = TypeVar("Mark", Review, Override)
_ANY_MARK: msgspec.json.Decoder[Review | Override] = msgspec.json.Decoder(Review | Override)
_OVERRIDES = "marks WHERE assignment = ? AND student = ? AND kind = 'override' AND item = ?"


class Conflict(UserError):
    """Someone else changed a mark after it was read. `current` is what they saved."""

    def __init__(self, current: Review | Override) -> None:
        super().__init__(_("{who} changed this mark in the meantime.", who=current.who or "?"))
        self.current = current


class Marks:
    """`work` comes from `ItemScore.work`, or `Grade.work` for the whole grade.

    `revision` is that of the mark as the marker last saw it, and 0 if there was none.
    """

    def __init__(
        self, db: Database, audit: Audit, roster: Roster, rules: Rules, teams: Teams
    ) -> None:
        self._teams = teams
        self._db = db
        self._audit = audit
        self._roster = roster
        self._rules = rules

    def review(self, assignment_id: str, student_id: str, item_id: str, work: str) -> Review:
        """The saved review, or an empty one with revision 0."""
        owner = self._teams.owner(assignment_id, student_id)
        return self._read(assignment_id, owner, Review(item_id, work, {}, {}))

    def override(self, assignment_id: str, student_id: str, item_id: str, work: str) -> Override:
        """The saved override, or one with no score and revision 0."""
        return self._read(assignment_id, student_id, Override(item_id, work, None))

    def overrides(self, assignment_id: str, student_id: str, item_id: str) -> list[Override]:
        query = f"SELECT content FROM {_OVERRIDES} ORDER BY rowid"
        rows = self._db.rows(query, assignment_id, student_id, item_id)
        return [unpack(content, Override) for (content,) in rows]

    def reviews(self, assignment_id: str) -> list[tuple[str, Review]]:
        """Those of every attempt, each with the id that it is filed under."""
        query = "SELECT student, content FROM marks WHERE assignment = ? AND kind = 'review'"
        rows = self._db.rows(query, assignment_id)
        return [(owner, unpack(content, Review)) for owner, content in rows]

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
        deductions: Sequence[Deduction] = (),
        origin: str = "",
        draft: bool = False,
    ) -> Review:
        """Replace the review. It may score only some criteria. Raises `Conflict`."""
        out_of = _maxima(self._rules.item(assignment_id, item_id), scores)
        new = Review(item_id, work, dict(scores), out_of, comment, deductions=tuple(deductions))
        with self._db.transaction():
            self._roster.get(student_id)
            old = self.review(assignment_id, student_id, item_id, work)
            same = _content(old) == new
            # Even a colleague who agrees is a conflict: the next key would overwrite them unseen.
            continues = (old.who, old.origin) == (who, origin) and (origin or same)
            if old.revision != revision and not continues:
                raise Conflict(old)
            if same and (draft or not old.draft):
                return old
            public, what = old.published if old.revision else None, _changes(old, new)
            if draft and public and _content(public) == new:  # undone
                new, draft = replace(new, who=public.who), False
            new = replace(new, who=new.who or who, revision=old.revision + 1, origin=origin)
            new = replace(new, draft=draft, before_draft=public if draft else None)
            owner = self._teams.owner(assignment_id, student_id)
            self.put_review(assignment_id, owner, new, what or "published", who=who, why=why)
        return new

    def put_review(
        self, assignment_id: str, owner: str, review: Review, what: str, *, who: str, why: str = ""
    ) -> None:
        """Store it as it is. `what` and `who` go into the audit record."""
        with self._db.transaction():
            self._store(assignment_id, owner, review)
            self._record(assignment_id, owner, replace(review, who=who), what, why)

    def save_override(
        self,
        assignment_id: str,
        student_id: str,
        item_id: str,
        work: str,
        score: float,
        comment: str = "",
        *,
        revision: int,
        who: str,
        why: str = "",
    ) -> Override:
        """Set an item's score or the `WHOLE` grade. Raises `Conflict`."""
        if item_id == WHOLE:
            dropped = self._rules.settings(assignment_id).dropped
            items = self._rules.outline(assignment_id).items
            maximum = total(item.points for item in items if item.id not in dropped)
        else:
            maximum = self._rules.item(assignment_id, item_id).points
        require_range(item_id or assignment_id, score, maximum)
        with self._db.transaction():
            old = self.override(assignment_id, student_id, item_id, work)
            if old.revision != revision and (old.score, old.comment) != (score, comment):
                raise Conflict(old)
            override = Override(item_id, work, score, maximum, comment, who)
            return self.put_override(assignment_id, student_id, override, why)

    def put_override(
        self, assignment_id: str, student_id: str, override: Override, why: str = ""
    ) -> Override:
        """Make it the item's only override."""
        with self._db.transaction():
            self._roster.get(student_id)
            earlier = self.overrides(assignment_id, student_id, override.item)
            old = earlier[-1] if earlier else Override(override.item, override.work, None)
            what = differences(old, replace(override, who=old.who, revision=old.revision))
            if not what and len(earlier) == 1:
                return old
            override = replace(override, revision=old.revision + 1)
            self._db.execute(f"DELETE FROM {_OVERRIDES}", assignment_id, student_id, override.item)
            self._store(assignment_id, student_id, override)
            self._record(assignment_id, student_id, override, what or "kept", why)
        return override

    def remove_overrides(
        self, assignment_id: str, student_id: str, item_id: str, *, who: str, why: str = ""
    ) -> bool:
        """Whether the item had any."""
        with self._db.transaction():
            removed = self.overrides(assignment_id, student_id, item_id)
            self._db.execute(f"DELETE FROM {_OVERRIDES}", assignment_id, student_id, item_id)
            for old in removed:
                gone = replace(old, score=None, who=who)
                self._record(assignment_id, student_id, gone, f"score: {old.score} -> null", why)
        return bool(removed)

    def overridden_students(self, assignment_id: str) -> list[str]:
        query = "SELECT DISTINCT student FROM marks WHERE assignment = ? AND kind = 'override'"
        return sorted(id for (id,) in self._db.rows(query, assignment_id))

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

    def _store(self, assignment_id: str, student_id: str, mark: Mark) -> None:
        self._db.execute(
            "REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)",
            *(assignment_id, student_id, mark.__struct_config__.tag),
            *(mark.item, mark.work, pack(mark)),
        )

    def _record(self, assignment_id: str, student_id: str, mark: Mark, what: str, why: str) -> None:
        self._audit.add(
            str(mark.__struct_config__.tag),
            f"{mark.item or assignment_id} [{mark.work[:8]}] {what}",
            assignment=assignment_id,
            student=student_id,
            who=mark.who,
            why=why,
        )


def _content(review: Review) -> Review:
    """What the marker decided, without who, when or how."""
    return replace(review, who="", revision=0, origin="", draft=False, before_draft=None)


def _changes(old: Review, new: Review) -> str:
    """In the points and words that a student would read."""
    before, after = (Review("", "", each.earned, {}, each.words) for each in (old, new))
    return differences(before, after) or differences(_content(old), new)


def _maxima(item: ItemOutline, scores: Mapping[str, float]) -> dict[str, float]:
    """What each of the scored criteria is out of. Impossible scores are refused."""
    criteria = {criterion.id: criterion.points for criterion in item.criteria}
    if not criteria:
        raise UserError(_("`{id}` is not a review item.", id=item.id))
    for name, score in scores.items():
        if name not in criteria:
            raise UserError(_("`{item}` has no criterion `{id}`.", item=item.id, id=name))
        require_range(name, score, criteria[name])
    return {name: criteria[name] for name in scores}


def require_range(name: str, score: float, maximum: float) -> None:
    if not 0 <= score <= maximum:  # NaN fails this too
        message = _(
            "`{name}` takes 0 to {maximum} points, not {score}.",
            name=name,
            maximum=f"{maximum:g}",
            score=f"{score:g}",
        )
        raise UserError(message)
