"""Moving a student into or out of a team, so that nobody loses work that counted for them.

An attempt that is filed under a team has an `author`, and `was_brought` if it was theirs alone
first. A copy counts only for someone whose team has no work of its own.
"""

from __future__ import annotations

from grader.gradebook.database import Database

_FILED = "attempts WHERE assignment = ? AND student = ?"


def bring(db: Database, assignment_id: str, student_id: str, team: str) -> None:
    """The student's own work becomes the team's, with its reviews."""
    query = """UPDATE attempts SET author = student, was_brought = 1, student = ?
               WHERE assignment = ? AND student = ? AND copy_of IS NULL"""
    db.execute(query, team, assignment_id, student_id)
    # Also those of a copy, whose original may be this team's.
    _copy_marks(db, assignment_id, student_id, team, ("review",))
    # From here on they are changed under the team, and two versions would disagree.
    db.execute(
        """DELETE FROM marks WHERE assignment = ? AND student = ? AND kind = 'review'
           AND NOT EXISTS (SELECT 1 FROM attempts WHERE assignment = ?1 AND student = ?2)""",
        *(assignment_id, student_id),
    )


def leave(
    db: Database, assignment_id: str, student_id: str, team: str, *, is_last: bool, keeps: bool
) -> None:
    """Both sides keep the team's work. Unless the student `keeps` it, they take only their own."""
    query = f"SELECT id, author, was_brought, copy_of FROM {_FILED} ORDER BY id"
    rows = db.rows(query, assignment_id, team)
    originals = [id for id, _author, _brought, copy_of in rows if copy_of is None]
    own = [id for id, author, _brought, _copy_of in rows if author == student_id]
    # Work that was only pooled is easily told apart again, so a wrong sheet does no harm.
    is_pooled = all(brought or copy_of for _id, _author, brought, copy_of in rows)
    everything = [id for id, *_rest in rows]
    if is_last and not is_pooled:  # like their teammates' copies, it passes to no other team
        db.execute("UPDATE attempts SET copy_of = coalesce(copy_of, id) WHERE student = ?", team)
    if is_last or not keeps or (is_pooled and own):
        for id in everything if is_last else own:
            query = "UPDATE attempts SET student = ?, author = NULL, was_brought = 0 WHERE id = ?"
            db.execute(query, student_id, id)
            if keeps and not is_last and own == originals:  # the team has no other work
                _copy_attempt(db, id, team)
    else:
        for id in originals or everything:
            _copy_attempt(db, id, student_id)
    _copy_marks(
        db, assignment_id, team, student_id, ("review", "override") if keeps else ("review",)
    )


def _copy_marks(
    db: Database, assignment_id: str, source: str, target: str, kinds: tuple[str, ...]
) -> None:
    """An override that the target has for the item wins. So does the newer of two reviews."""
    for kind in kinds:
        db.execute(
            """REPLACE INTO marks SELECT assignment, ?3, kind, item, work, content FROM marks AS new
               WHERE assignment = ?1 AND student = ?2 AND kind = ?4 AND NOT EXISTS (
                   SELECT 1 FROM marks
                   WHERE (assignment, student, kind, item) = (?1, ?3, ?4, new.item)
                   AND (kind = 'override' OR work = new.work AND rowid > new.rowid))""",
            *(assignment_id, source, target, kind),
        )


def _copy_attempt(db: Database, attempt_id: int, owner: str) -> None:
    """With its files and results. Their contents are stored once."""
    original = db.value("SELECT coalesce(copy_of, id) FROM attempts WHERE id = ?", attempt_id)
    query = "SELECT 1 FROM attempts WHERE student = ? AND coalesce(copy_of, id) = ?"
    if db.value(query, owner, original):
        return
    changes = {"id": None, "student": owner, "author": None, "was_brought": 0, "copy_of": original}
    copy = _copy_rows(db, "attempts", "id", attempt_id, changes)
    _copy_rows(db, "files", "attempt", attempt_id, {"attempt": copy})
    _copy_rows(db, "regrades", "attempt", attempt_id, {"attempt": copy})
    for (result,) in db.rows("SELECT id FROM results WHERE attempt = ? ORDER BY id", attempt_id):
        new = _copy_rows(db, "results", "id", result, {"id": None, "attempt": copy})
        _copy_rows(db, "result_bodies", "result", result, {"result": new})


def _copy_rows(
    db: Database, table: str, key: str, value: int, changes: dict[str, object]
) -> int | None:
    columns = [name for (name,) in db.rows("SELECT name FROM pragma_table_info(?)", table)]
    selected = ", ".join("?" if name in changes else name for name in columns)
    values = [changes[name] for name in columns if name in changes]
    query = f"INSERT INTO {table} SELECT {selected} FROM {table} WHERE {key} = ?"
    return db.execute(query, *values, value).lastrowid
