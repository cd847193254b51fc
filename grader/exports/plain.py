"""Plain CSVs: one assignment item by item, several with their total, or new tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import IO

from grader.exports.cells import as_text, number_cell, write_csv
from grader.exports.outcome import Outcome
from grader.exports.zeros import Zeros
from grader.gradebook import Grade, Gradebook, Student, course_total
from grader.gradebook.wording import term_warnings
from grader.text import Text, _

_WHO = ["id", "name", "email", "section"]


def plain_csv(
    book: Gradebook, assignment_ids: Sequence[str], out: IO[bytes], *, missing_zero: bool = False
) -> Outcome:
    """With no ids: every assignment that is past its deadline or has work handed in."""
    outcome = Outcome()
    by_name = bool(assignment_ids)
    ids = list(dict.fromkeys(assignment_ids)) or book.rules.under_way()
    for assignment_id in ids:
        book.rules.settings(assignment_id)  # refuses an unknown one before any writing
        outcome.mention_outsiders(book, assignment_id)
    zeros = {id: Zeros(book, id, by_name=by_name) for id in ids if missing_zero}
    lines = _by_student(book, ids, zeros, outcome)
    if len(assignment_ids) == 1:
        rows = _assignment_rows(book, ids[0], lines)
    else:
        rows = _course_rows(book, ids, lines, by_name, outcome)
        outcome.notes += term_warnings(book.rules)
    write_csv(([as_text(cell) for cell in row] for row in rows), out)
    outcome.notes += [note for each in zeros.values() for note in each.notes()]
    return outcome


def write_tokens(issued: Iterable[tuple[Student, str]], out: IO[bytes]) -> None:
    """For a mail merge."""
    rows = [[student.id, student.name, student.email, token] for student, token in issued]
    header = ["id", "name", "email", "token"]
    write_csv([header, *([as_text(cell) for cell in row] for row in rows)], out)


def _without_deadline(assignment_id: str) -> Text:
    return _(
        "{assignment} has no deadline, so missing work gets no 0 and is left out of the "
        "total. Set a deadline to count it.",
        assignment=assignment_id,
    )


def _by_student(
    book: Gradebook, ids: list[str], zeros: dict[str, Zeros], outcome: Outcome
) -> Iterator[tuple[Student, list[Grade]]]:
    for student, grades in book.transcripts(ids):
        if not student.on_roster and not any(grade.is_expected for grade in grades):
            continue
        if zeros:
            grades = [zeros[grade.assignment].apply(grade) for grade in grades]
        for grade in grades:
            if grade.is_final:
                outcome.count(grade)
            else:
                outcome.omit(grade)
        yield student, grades


def _assignment_rows(
    book: Gradebook, assignment_id: str, lines: Iterator[tuple[Student, list[Grade]]]
) -> Iterator[list[str]]:
    dropped = book.rules.settings(assignment_id).dropped
    items = [item.id for item in book.rules.outline(assignment_id).items if item.id not in dropped]
    columns = [
        *("status", "score", "max_score", "percent", "submitted_at", "days_late", "late_penalty"),
        *("override", *(f"item:{item_id}" for item_id in items)),
    ]
    yield [*_WHO, *columns]
    for student, (grade,) in lines:
        cells = _details(grade)
        yield [*_who(student), *(cells.get(column, "") for column in columns)]


def _details(grade: Grade) -> dict[str, str]:
    cells = {"status": grade.state, "max_score": number_cell(grade.max_score)}
    counted = grade.counted
    if counted and counted.attempt.submitted_at:
        cells["submitted_at"] = counted.attempt.submitted_at.isoformat(timespec="seconds")
        cells["days_late"] = str(counted.days_late)
    if grade.is_final:
        cells |= {"score": number_cell(grade.score), "percent": number_cell(grade.out_of(100))}
        if grade.override:
            cells["override"] = cells["score"]
        elif counted:
            cells["late_penalty"] = number_cell(counted.penalty)
            cells |= {f"item:{item.id}": number_cell(item.score) for item in counted.items}
    return cells


def _course_rows(
    book: Gradebook,
    ids: list[str],
    lines: Iterator[tuple[Student, list[Grade]]],
    by_name: bool,
    outcome: Outcome,
) -> Iterator[list[str]]:
    now, rules = datetime.now(UTC), book.rules.term()
    never_due: set[str] = set()

    yield [*_WHO, *ids, "total", "max_total", "percent", "not_final"]
    for student, grades in lines:
        scores = [number_cell(g.out_of(g.weight)) if g.is_final else "" for g in grades]
        total = course_total(grades, rules, now, by_name=by_name)
        figures = total.score, total.max_score, total.percent
        sums = map(number_cell, figures) if total.is_final else [""] * 3
        reasons = " ".join(f"{g.assignment}:{g.state}" for g in grades if not g.is_final)
        yield [*_who(student), *scores, *sums, reasons]
        missing = (g for g in grades if g.state == "missing" and g.is_expected and not g.optional)
        never_due.update(g.assignment for g in missing if not (g.due or by_name))
    outcome.notes += map(_without_deadline, sorted(never_due))


def _who(student: Student) -> list[str]:
    return [student.id, student.name, student.email, student.section]
