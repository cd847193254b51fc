"""The gradebook: one SQLite file, DIR/gradebook.sqlite, and the policy that reads grades from it.

    with Gradebook(folder, create=True) as book:     # one object serves any number of threads
        book.versions.register(assignment)           # before grading with this version
        student = book.roster.admit("canvas-17", Alias("canvas", "17"))   # if not on the roster
        book.attempts.add(assignment.id, student.id, submission, source="canvas")
        for attempt in book.attempts.queue(assignment.id):     # the durable queue
            work = book.attempts.submission(attempt.id)        # unless `attempt.problem` is set
            book.results.save(attempt, grader.grade(assignment.id, work, book.key))
            write_report(book, assignment.id, attempt.student)
        for grade in book.grades(assignment.id):     # streamed; decodes no whole result
            grade.state, grade.score, grade.counted.items

Each change is on disk when its call returns. `with book.transaction():` makes several into one.
Changes by people take `who` and `why` for the audit record. Bad input raises `UserError`.

    book.roster     students, find, get, owner(alias), aliases, enrol, admit, add_alias, join
    book.staff      all, find, appoint, rename, remove
    book.versions   register, held, adopt; closed work keeps its version until a regrade
    book.regrades   ask, progress, discard
    book.rules      assignments, outline, item, settings, change, allowance, allow, term
    book.attempts   add, find, history, authors, queue, submission, set_time
    book.teams      make, place, owner, members; a member's grade is read from the team's work
    book.hand_ins   times from a platform's sheet, and the names left out of its downloads
    book.uploads    add, by_key, contents, hold, held
    book.results    save, load, moved
    book.marks      review, save_review, override, save_override; a stale revision is a `Conflict`
    book.deductions the comments that markers share: all, get, add, change, retire
    book.requests   regrade requests: all, get, add, answer
    book.audit      add, entries
    book.db         execute, rows, value: for the server's tables
    book.grade(assignment_id, student_id), book.grades(assignment_id)     see `policy.decide`
    book.transcripts(assignment_ids)     each student with several grades, for `course_total`

`student_view` is a result with every decision applied, and `write_report` puts it in
`report_folder`. Make each change inside `stale.changing`, as `grader.operations` does, so that
the reports follow it and a kill leaves none stale.
`parse_deadline` reads a typed deadline.
"""

from grader.gradebook.applied_marks import review_score, valid_scores
from grader.gradebook.book import Gradebook
from grader.gradebook.feedback import View, student_view
from grader.gradebook.marks import Conflict
from grader.gradebook.policy import Grade, Standing, State
from grader.gradebook.records import (
    WHOLE,
    Alias,
    Allowance,
    Attempt,
    AuditEntry,
    Deduction,
    ItemOutline,
    ItemScore,
    Outline,
    Override,
    Review,
    Settings,
    Student,
)
from grader.gradebook.regrades import Move
from grader.gradebook.report_files import report_folder, write_report
from grader.gradebook.times import parse_deadline, parse_time, show_time
from grader.gradebook.totals import CourseTotal, course_total
from grader.gradebook.wording import STATES

__all__ = [
    "STATES",
    "WHOLE",
    "Alias",
    "Allowance",
    "Attempt",
    "AuditEntry",
    "Conflict",
    "CourseTotal",
    "Deduction",
    "Grade",
    "Gradebook",
    "ItemOutline",
    "ItemScore",
    "Move",
    "Outline",
    "Override",
    "Review",
    "Settings",
    "Standing",
    "State",
    "Student",
    "View",
    "course_total",
    "parse_deadline",
    "parse_time",
    "report_folder",
    "review_score",
    "show_time",
    "student_view",
    "valid_scores",
    "write_report",
]
