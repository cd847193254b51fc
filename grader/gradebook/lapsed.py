"""Part of the step to version 2: tell the overrides that held from those that had lapsed.

In version 1 an override held only for the work that it was given for. Those that held go on to
stand against new work. The others are marked `lapsed`, so that the upgrade moves no grade.
"""

from __future__ import annotations

from datetime import datetime
from sqlite3 import Connection

import msgspec
from msgspec.structs import replace

from grader.gradebook.database import pack, unpack
from grader.gradebook.policy import Grade, decide
from grader.gradebook.records import (
    WHOLE,
    Allowance,
    Attempt,
    ItemScore,
    Outline,
    Override,
    Review,
    Settings,
    Student,
)
from grader.text import Text

_THEIRS = "assignment = ? AND student = ?"


def mark_lapsed_overrides(db: Connection) -> None:
    query = "SELECT DISTINCT assignment, student FROM marks WHERE kind = 'override'"
    for whose in db.execute(query).fetchall():
        rows = db.execute(f"SELECT content FROM marks WHERE {_THEIRS}", whose)
        marks = [msgspec.json.decode(content, type=Review | Override) for (content,) in rows]
        reviews = [mark for mark in marks if isinstance(mark, Review)]
        given = [mark for mark in marks if isinstance(mark, Override) and mark.score is not None]

        # With all of them lapsed, the policy counts the attempt that version 1 did.
        before = _grade(db, whose, [*reviews, *(replace(each, lapsed=True) for each in given)])
        sorted_out = [replace(each, lapsed=not _held(db, each, before)) for each in given]
        after = _grade(db, whose, [*reviews, *sorted_out])

        db.execute(f"DELETE FROM marks WHERE {_THEIRS} AND kind = 'override'", whose)
        for override in sorted(sorted_out, key=lambda each: not each.lapsed):
            if not override.lapsed:
                override = replace(override, work=after.work_of(override.item) or override.work)
            db.execute(
                "REPLACE INTO marks VALUES (?, ?, 'override', ?, ?, ?)",
                (*whose, override.item, override.work, pack(override)),
            )


def _held(db: Connection, override: Override, grade: Grade) -> bool:
    if override.item == WHOLE:  # it was tied to the last readable attempt, whichever counted
        attempts = [each.attempt for each in grade.standings]
        readable = [each for each in attempts if each.problem is None] or attempts
        return override.work == (readable[-1].hash if readable else "")
    if grade.counted is None:
        return False
    # Any version's result will do, since the item may be dropped, or a regrade under way.
    results = db.execute("SELECT items FROM results WHERE attempt = ?", (grade.counted.attempt.id,))
    return any(
        (item.id, item.work) == (override.item, override.work)
        for (items,) in results
        for item in unpack(items, list[ItemScore])
    )


def _grade(db: Connection, whose: tuple[str, str], marks: list[Review | Override]) -> Grade:
    version, outline, settings = db.execute(
        "SELECT version, outline, settings FROM assignments WHERE id = ?", whose[:1]
    ).fetchone()
    allowance = db.execute(f"SELECT content FROM allowances WHERE {_THEIRS}", whose).fetchone()
    attempts, scores = [], {}
    for id, hash, recorded, submitted, late, problem, items in db.execute(
        f"""SELECT attempts.id, hash, recorded_at, submitted_at, marked_late, problem, items
            FROM attempts LEFT JOIN results ON attempt = attempts.id AND version = ?
            WHERE {_THEIRS}""",
        (version, *whose),
    ):
        attempts.append(
            Attempt(
                id,
                whose[1],
                whose[0],
                hash,
                recorded_at=datetime.fromisoformat(recorded),
                submitted_at=submitted and datetime.fromisoformat(submitted),
                marked_late=bool(late),
                problem=None if problem == b"null" else unpack(problem, Text),
            )
        )
        if items:
            scores[id] = unpack(items, list[ItemScore])
    return decide(
        Student(whose[1]),
        unpack(outline, Outline),
        unpack(settings, Settings),
        unpack(allowance[0], Allowance) if allowance else Allowance(),
        attempts,
        scores,
        marks,
    )
