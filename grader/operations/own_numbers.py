"""The numbers that a student is given, and the refusal of an upload that is on others."""

from __future__ import annotations

from grader.course import Assignment, Variant
from grader.errors import UserError
from grader.gradebook import Grade, Gradebook
from grader.gradebook.own_numbers import are_theirs, needs_own_numbers
from grader.gradebook.records import UPLOAD
from grader.intake import Submission
from grader.intake.variants import has_numbers, markers_in
from grader.text import _


class OtherNumbers(UserError):
    """An upload is not on the numbers that its student was given."""


def variant_for(book: Gradebook, assignment: Assignment, student_id: str) -> Variant:
    """Their own or their team's, if the class has own numbers. Otherwise the defaults."""
    variants = assignment.variants
    if not (variants.exist and book.rules.settings(assignment.id).own_numbers):
        return variants.default
    team = book.teams.between(assignment.id, student_id, student_id).get(student_id)
    return variants.of(team or student_id)


def require_own_numbers(
    book: Gradebook, assignment: Assignment, grade: Grade, work: Submission, before: int | None
) -> None:
    """`work` is an upload merged with the attempt `before`, on whose numbers it may go on."""
    markers = markers_in(assignment, work)
    assignment.variants.named(markers.variant)  # which refuses a name that could not be graded
    if not (assignment.variants.exist and needs_own_numbers(grade) and has_numbers(work)):
        return
    odd = next((note.where.file for note in markers.notes if note.where), None)
    if not odd and are_theirs([markers.variant], grade, book.roster, book.teams):
        return
    if not odd and before and grade.standings[-1].attempt.source == UPLOAD:
        earlier = book.attempts.submission(before)
        if has_numbers(earlier) and markers_in(assignment, earlier).variant == markers.variant:
            return
    own = variant_for(book, assignment, grade.student.id).name
    message = _(
        "Nothing was handed in: `{file}` is not on your own numbers. Download the starter from "
        "the assignment's page, or run `grade start {id} NEW-FOLDER` after `grade login`, and "
        "hand in all the files that you fill in there. If you did work from the handout for "
        "`variant: {name}`, put that line at the top of the file, after a `#`, in place of any "
        "other.",
        file=next((file for file, name in markers.by_file.items() if name != own), min(work.files)),
        id=assignment.id,
        name=own,
    )
    raise OtherNumbers(message)
