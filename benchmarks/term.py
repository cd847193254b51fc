"""A whole term's gradebook: the server's start, its pages, and the commands that read it all.

Every student has handed in every assignment, and no report is on disk yet.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from live_server import enrol, serving, signed_in
from measure import GRADE, row, timed

from grader.course import Course, load_course
from grader.gradebook import Gradebook
from grader.grading import Grader
from grader.intake import Submission, read_submission
from grader.operations import Context
from grader.operations.regrades import ask_for_regrade
from grader.result import Result
from grader.samples import samples_of

REGRADED = "hw10"  # light, and with a write-up to mark
HERE = f"/staff/assignments/{REGRADED}"
STAFF_PAGES = {
    "Staff's front page": "/staff",
    "An assignment": HERE,
    "The list of write-ups": f"{HERE}/review/discussion/list",
    "A search of the write-ups": f"{HERE}/review/discussion/list?q=s0001",
    "A regrade's preview, in which everyone moves": f"{HERE}/regrade",
    "The students": "/staff/students",
    "The audit record": "/staff/audit",
}


def results_of(course: Course) -> tuple[dict[str, Result], Result]:
    """Each reference's, and a lower one for the regrade to propose."""
    with Grader(course) as grader:
        full = {id: grader.grade(id, read_submission(course.reference / id)) for id in course.ids}
        wrong = samples_of(course.assignment(REGRADED), "wrong")[0]
        return full, grader.grade(REGRADED, wrong.submission())


def fill(folder: Path, course: Course, size: int, full: dict[str, Result], lower: Result) -> None:
    with Gradebook(folder) as book:
        for assignment in course.assignments():
            book.versions.register(assignment)
            files = dict(read_submission(assignment.reference).files)
            with book.transaction():
                for number in range(size):
                    own = {"writeup.md": files.get("writeup.md", b"") + b"Number %d" % number}
                    whose = assignment.id, f"s{number:05}"
                    attempt = book.attempts.add(*whose, Submission(files | own), source="folder")
                    book.results.save(attempt, full[assignment.id])
        ask_for_regrade(Context(book, "benchmark"), course.assignment(REGRADED))
        with book.transaction():
            for attempt in filter(None, map(book.attempts.find, book.regrades.to_do(REGRADED))):
                book.results.save(attempt, lower)


def steps(folder: Path, staff: str, student: str) -> Iterator[tuple[str, float]]:
    yield "`grade gradebook`, with term totals", timed(GRADE, "gradebook", folder).wall
    yield "`grade term --student`", timed(GRADE, "term", folder, "--student", "s00001").wall
    yield "`grade export`, the term", timed(GRADE, "export", folder, "--out", folder / "a.csv").wall
    yield "`grade review`", timed(GRADE, "review", folder, REGRADED).wall
    start = time.perf_counter()
    with serving(folder) as (url, _pid), signed_in(url, staff) as theirs:
        with signed_in(url, student) as own:
            page = own.get("/assignments").raise_for_status()
        yield "`grade serve`, until a student has their page", time.perf_counter() - start
        yield "Of which the page, with their term's total", page.elapsed.total_seconds()
        for name, path in STAFF_PAGES.items():
            yield name, theirs.get(path).raise_for_status().elapsed.total_seconds()
        export = theirs.post("/staff/export", data={"kind": "grades"}).raise_for_status()
        yield "The term's export from the page", export.elapsed.total_seconds()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[30, 1000])
    sizes, course = parser.parse_args().sizes, load_course()
    results, columns = results_of(course), []
    for size in sizes:
        with tempfile.TemporaryDirectory() as work:
            staff, tokens = enrol(Path(work), size)
            fill(Path(work), course, size, *results)
            columns.append(dict(steps(Path(work), staff, tokens[0])))
    row("Seconds", *(f"{size:,} students" for size in sizes), is_head=True)
    for name in columns[0]:
        row(name, *(f"{column[name]:.2f}" for column in columns))


if __name__ == "__main__":
    main()
