"""Similar submissions, ready to be shown side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from grader.course import Assignment
from grader.errors import Location
from grader.gradebook import Grade, Gradebook
from grader.gradebook.teams import original_work
from grader.insights.code import as_text, code_lines, given_code
from grader.insights.fingerprints import Hashes, all_hashes, matching_lines
from grader.insights.similarity import find_matches
from grader.insights.store import stored_fingerprints
from grader.insights.tally import Author
from grader.text import Text

SIDE_BY_SIDE = 20
_CONTEXT = 2
_MOST_LINES = 150


@dataclass
class Passage:
    """Neighbouring lines: each one's number, its text, and whether the other side has it."""

    place: Text
    lines: list[tuple[int, str, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Side:
    people: list[Author]
    passages: list[Passage]


@dataclass(frozen=True)
class Pair:
    share: float
    sides: list[Side]


def similar_pairs(
    book: Gradebook, assignment: Assignment, person: Callable[[Grade], Author]
) -> tuple[list[Pair], int]:
    """The closest pairs, the first of them with their code, and how many there are in all."""
    given = np.unique(np.concatenate([all_hashes(code) for code in set(given_code(assignment))]))
    attempts = original_work(book.grades(assignment.id))
    matches, count = find_matches(stored_fingerprints(book, attempts, assignment), given)

    @cache
    def author(attempt_id: int) -> Author:
        attempt = book.attempts.find(attempt_id)
        assert attempt
        return person(book.grade(assignment.id, attempt.student))

    pairs = []
    for rank, match in enumerate(matches):
        sides = [
            Side(
                list(map(author, group)),
                _passages(book, group[0], assignment, match.shared) if rank < SIDE_BY_SIDE else [],
            )
            for group in (match.left, match.right)
        ]
        pairs.append(Pair(match.share, sides))
    return pairs, count


def _passages(
    book: Gradebook, attempt_id: int, assignment: Assignment, shared: Hashes
) -> list[Passage]:
    lines = code_lines(book.attempts.submission(attempt_id), assignment)
    marked = matching_lines(as_text(lines), shared.tolist())
    near = {at + step for at in marked for step in range(-_CONTEXT, _CONTEXT + 1)}
    passages: list[Passage] = []
    for at in sorted(near & set(range(len(lines))))[:_MOST_LINES]:
        line, before = lines[at], lines[at - 1]
        if (
            not passages
            or at - 1 not in near
            or (line.file, line.cell) != (before.file, before.cell)
        ):
            passages.append(Passage(Location(line.file, cell=line.cell).describe()))
        passages[-1].lines.append((line.number, line.text, at in marked))
    return passages
