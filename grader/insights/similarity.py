"""Which submissions share code that few others have. The sorting is on disk, for any class size."""

from __future__ import annotations

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from grader.insights.fingerprints import Hashes

FEWEST_SHARED = 30
"""Fingerprints: about five lines of code. Less than that proves nothing."""
BEYOND_CHANCE = 80
"""About a dozen lines. Strangers often write one short function alike."""
NEARLY_ALL = 0.9
"""Between those two sizes, the programs must be this alike, common code included."""
RELATED = 0.75
"""And what a less alike program also has is then an idiom, and is discounted."""
LEAST_SHARE = 0.6
MOST_VERSIONS = 20
"""Code that is in more different submissions than this is common. That bounds the comparisons."""
MOST_LISTED = 100

# Identical code is one program, so that being copied by many does not make it look common.
_TABLES = """
CREATE TABLE programs (id INTEGER PRIMARY KEY, digest BLOB UNIQUE, students INTEGER, hashes BLOB);
CREATE TABLE authors (program INTEGER, number INTEGER);
CREATE INDEX authors_by_program ON authors (program);
CREATE TABLE prints (hash INTEGER, program INTEGER, students INTEGER);
CREATE TABLE rare (hash INTEGER, program INTEGER, PRIMARY KEY (hash, program)) WITHOUT ROWID;
CREATE TABLE sizes (program INTEGER PRIMARY KEY, size INTEGER);
CREATE TABLE pairs (one INTEGER, other INTEGER, shared INTEGER, share REAL);
"""
_KEEP_RARE = """
INSERT INTO rare SELECT hash, value FROM (
    SELECT hash, json_group_array(program) AS holders FROM prints
    GROUP BY hash HAVING count(*) <= ? AND sum(students) <= ?
), json_each(holders)
"""
_COMPARE = """
INSERT INTO pairs SELECT one, other, shared, 1.0 * shared / min(a.size, b.size) AS share FROM (
    SELECT a.program AS one, b.program AS other, count(*) AS shared
    FROM rare AS a JOIN rare AS b ON a.hash = b.hash AND a.program < b.program GROUP BY 1, 2
    UNION ALL SELECT id, id, size FROM programs JOIN sizes ON program = id WHERE students > 1
) JOIN sizes AS a ON a.program = one JOIN sizes AS b ON b.program = other
WHERE shared >= ? AND share >= ?
"""


@dataclass(frozen=True)
class Match:
    """`left` and `right` number the submissions. Those on one side have the same code."""

    left: list[int]
    right: list[int]
    share: float  # of the uncommon code of whichever has less
    shared: Hashes


def find_matches(
    submissions: Iterable[tuple[int, Hashes]], given: Hashes
) -> tuple[list[Match], int]:
    """The closest matches, and how many there are in all. What was `given` is discounted."""
    with closing(sqlite3.connect("")) as db:  # a private file that SQLite deletes
        db.executescript(_TABLES)
        db.create_function("could_be_chance", 2, partial(_could_be_chance, db))
        size = _load(db, submissions, given)
        db.execute(_KEEP_RARE, (min(MOST_VERSIONS, max(3, size / 6)), max(3, size / 3)))
        db.execute("INSERT INTO sizes SELECT program, count(*) FROM rare GROUP BY 1")
        db.execute(_COMPARE, (FEWEST_SHARED, LEAST_SHARE))
        query = "DELETE FROM pairs WHERE shared < ? AND could_be_chance(one, other)"
        db.execute(query, (BEYOND_CHANCE,))
        closest = db.execute(
            "SELECT one, other, share FROM pairs ORDER BY share DESC, shared DESC, 1, 2 LIMIT ?",
            (MOST_LISTED,),
        )
        matches = [_match(db, *pair) for pair in closest]
        return matches, db.execute("SELECT count(*) FROM pairs").fetchone()[0]


def _load(db: sqlite3.Connection, submissions: Iterable[tuple[int, Hashes]], given: Hashes) -> int:
    """The number of students who wrote anything."""
    size = 0
    for number, hashes in submissions:
        if own := np.setdiff1d(hashes, given, assume_unique=True).astype(np.uint32).tobytes():
            digest = hashlib.sha256(own).digest()
            db.execute(
                """INSERT INTO programs VALUES (NULL, ?, 1, ?)
                   ON CONFLICT (digest) DO UPDATE SET students = students + 1""",
                (digest, own),
            )
            query = "INSERT INTO authors SELECT id, ? FROM programs WHERE digest = ?"
            db.execute(query, (number, digest))
            size += 1
    for program, students, own in db.execute("SELECT id, students, hashes FROM programs"):
        query = "INSERT INTO prints SELECT value, ?, ? FROM json_each(?)"
        db.execute(query, (program, students, _as_json(np.frombuffer(own, np.uint32))))
    return size


def _match(db: sqlite3.Connection, one: int, other: int, share: float) -> Match:
    query = "SELECT number FROM authors WHERE program = ? ORDER BY rowid"
    left, right = ([number for (number,) in db.execute(query, (id,))] for id in (one, other))
    if one == other:
        left, right = left[:1], right[1:]
    return Match(left, right, share, np.array(list(_shared(db, one, other)), np.uint32))


def _could_be_chance(db: sqlite3.Connection, one: int, other: int) -> bool:
    code = _code(db, one)
    if _likeness(code, _code(db, other)) < NEARLY_ALL:
        return True
    shared = _shared(db, one, other)
    holders = set().union(*shared.values())
    unrelated = {holder for holder in holders if _likeness(code, _code(db, holder)) < RELATED}
    return sum(map(unrelated.isdisjoint, shared.values())) < FEWEST_SHARED


def _shared(db: sqlite3.Connection, one: int, other: int) -> dict[int, set[int]]:
    """The uncommon fingerprints of both programs, each with all the programs that have it."""
    holders = defaultdict(set)
    query = "SELECT hash, program FROM json_each(?) CROSS JOIN rare ON hash = value"
    for hash, program in db.execute(query, (_as_json(_code(db, one)),)):
        holders[hash].add(program)
    return {hash: programs for hash, programs in holders.items() if other in programs}


def _likeness(one: Hashes, other: Hashes) -> float:
    """How much of the shorter program is in the longer."""
    return len(np.intersect1d(one, other, assume_unique=True)) / min(len(one), len(other))


def _code(db: sqlite3.Connection, program: int) -> Hashes:
    (stored,) = db.execute("SELECT hashes FROM programs WHERE id = ?", (program,)).fetchone()
    return np.frombuffer(stored, np.uint32)


def _as_json(hashes: Hashes) -> str:
    return str(hashes.tolist())
