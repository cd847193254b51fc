"""Fingerprints by submission, kept beside the gradebook so that unchanged work is not read again.

The file can be deleted at any time.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from grader.course import Assignment
from grader.gradebook import Attempt, Gradebook
from grader.gradebook.database import Database, pack
from grader.insights.code import as_text, code_lines
from grader.insights.fingerprints import METHOD, Hashes, fingerprints

FILE_NAME = ".fingerprints.sqlite"
_MIGRATIONS = (["CREATE TABLE fingerprints (work TEXT PRIMARY KEY, hashes BLOB NOT NULL);"],)
_FIND = "SELECT hashes FROM fingerprints WHERE work = ?"
_STORED = np.dtype("<u4")
_AT_ONCE = 500


def stored_fingerprints(
    book: Gradebook, attempts: Iterable[Attempt], assignment: Assignment
) -> Iterator[tuple[int, Hashes]]:
    """The id and fingerprints of each attempt that could be read."""
    choice = [assignment.starter("en"), sorted(assignment.graded_names), assignment.rubric.files]
    recipe = hashlib.sha256(pack([METHOD, *choice])).hexdigest()[:12]
    new: dict[str, bytes] = {}
    with closing(Database(book.folder / FILE_NAME, _MIGRATIONS)) as db:
        try:
            for attempt in attempts:
                if attempt.problem:
                    continue
                work = f"{recipe} {attempt.hash}"
                stored = new.get(work) or db.value(_FIND, work)
                if stored is None:
                    code = as_text(code_lines(book.attempts.submission(attempt.id), assignment))
                    stored = new[work] = fingerprints(code).astype(_STORED).tobytes()
                if len(new) >= _AT_ONCE:
                    _keep(db, new)
                yield attempt.id, np.frombuffer(stored, _STORED)
        finally:
            _keep(db, new)


def _keep(db: Database, new: dict[str, bytes]) -> None:
    if new:
        with db.transaction():
            db.connection.executemany("REPLACE INTO fingerprints VALUES (?, ?)", new.items())
        new.clear()
