"""Which version of an assignment its grades rest on. Closed work keeps its own until a regrade."""

from __future__ import annotations

from msgspec.structs import replace

from grader.course import Assignment, Course
from grader.gradebook.audit import Audit
from grader.gradebook.database import Database, now, pack, unpack
from grader.gradebook.records import Allowance, ItemOutline, Outline, Settings
from grader.gradebook.regrades import Regrades
from grader.gradebook.rules import Rules
from grader.gradebook.terms import Terms
from grader.intake.writeup import expected_writeup

_ITS_RESULTS = "attempt IN (SELECT id FROM attempts WHERE assignment = ?1)"


class Versions:
    def __init__(self, db: Database, audit: Audit, rules: Rules, regrades: Regrades) -> None:
        self._db, self._audit, self._rules, self._regrades = db, audit, rules, regrades

    def register(self, assignment: Assignment, *, who: str = "grade", hold: bool = False) -> bool:
        """Call it before grading with this version. Says whether grades rest on it from here on.

        Stored work is then in the queue again. For work that is closed, or with `hold`, the
        version is only held, and grades the work that is yet to come.
        """
        id, version = assignment.id, assignment.version
        with self._db.transaction():
            if id not in self._rules.assignments():
                self._db.execute(
                    "INSERT INTO assignments VALUES (?, ?, '', ?, ?, NULL, NULL)",
                    *(id, version, pack(_outline(assignment)), pack(Settings())),
                )
                self._audit.add("version", version, assignment=id, who=who)
                return True
            is_current = version == self._rules.outline(id).version
            if version != self.newest(id):
                self._regrades.discard(id)
                held = (None, None) if is_current else (version, pack(_outline(assignment)))
                query = "UPDATE assignments SET (next_version, next_outline) = (?, ?) WHERE id = ?"
                self._db.execute(query, *held, id)
                if not is_current and self._stays_put(id, hold):
                    self._db.execute(f"UPDATE results SET is_outdated = 0 WHERE {_ITS_RESULTS}", id)
                    self._audit.add("version held", version, assignment=id, who=who)
            if is_current or self._stays_put(id, hold):
                return False
            self.adopt(id, who=who)
        return True

    def held(self, assignment_id: str) -> Outline | None:
        """The course's version, if grades still rest on an earlier one."""
        stored = self._db.value("SELECT next_outline FROM assignments WHERE id = ?", assignment_id)
        return unpack(stored, Outline) if stored else None

    def other_courses(self, bundled: Course) -> set[str]:
        """The titles of the courses with which work is graded, apart from the bundled one."""
        outlines = (self.held(id) or self._rules.outline(id) for id in self._rules.assignments())
        return {
            outline.course
            for outline in outlines
            if outline.course not in ("", bundled.outline.title.source)
            or (outline.is_own_course and not bundled.has(outline.id, outline.version))
        }

    def newest(self, assignment_id: str) -> str:
        """The version with which work is graded. Blank for an unknown assignment."""
        query = "SELECT coalesce(next_version, version) FROM assignments WHERE id = ?"
        return str(self._db.value(query, assignment_id) or "")

    def is_closed(self, assignment_id: str) -> bool:
        """From the class's deadline or release, whoever may still hand in late."""
        terms, at = Terms(self._rules.settings(assignment_id), Allowance()), now()
        return terms.is_overdue(at) or terms.is_released(at)

    def adopt(self, assignment_id: str, *, who: str) -> None:
        """Rest grades on the held version. Old results stand until replaced, if their items fit."""
        with self._db.transaction():
            old, new = self._rules.outline(assignment_id), self.held(assignment_id)
            if new is None:
                return
            self._db.execute(
                """UPDATE assignments SET previous_version = version, version = next_version,
                   outline = next_outline, next_version = NULL, next_outline = NULL WHERE id = ?""",
                assignment_id,
            )
            self._db.execute(
                f"""UPDATE results SET is_outdated = version != ?2, counts = version = ?2 OR (
                        counts AND ?3 AND NOT EXISTS (SELECT 1 FROM results AS new
                        WHERE new.attempt = results.attempt AND new.version = ?2)
                    ) WHERE {_ITS_RESULTS}""",
                *(assignment_id, new.version, old.shape == new.shape),
            )
            what = f"{old.version} -> {new.version}"
            self._audit.add("version", what, assignment=assignment_id, who=who)

    def _stays_put(self, assignment_id: str, hold: bool) -> bool:
        query = f"SELECT 1 FROM results WHERE counts AND NOT has_error AND {_ITS_RESULTS} LIMIT 1"
        is_kept = hold or self.is_closed(assignment_id) or self._regrades.attempts(assignment_id)
        return bool(is_kept and self._db.value(query, assignment_id))


def _outline(assignment: Assignment) -> Outline:
    rubric = assignment.rubric
    items = []
    for item in rubric.items:
        outline = ItemOutline(item.id, item.title, item.points)
        if review := item.review:
            given = sorted(expected_writeup(assignment, review.file).given.digests)
            outline = replace(outline, criteria=review.criteria, file=review.file, given=given)
        items.append(outline)
    return Outline(
        assignment.id,
        assignment.version,
        rubric.title,
        items,
        rubric.optional,
        assignment.variants.exist,
        assignment.course.outline.title.source,
        not assignment.course.is_bundled,
    )
