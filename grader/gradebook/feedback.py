"""A result as its student should see it."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.disclosure import Audience, disclose
from grader.gradebook.book import Gradebook
from grader.gradebook.database import now
from grader.gradebook.policy import Grade, Standing
from grader.gradebook.records import UPLOAD, ItemScore, Student
from grader.gradebook.times import show_time
from grader.result import ItemResult, Result, total
from grader.text import Text, _, listed


class View(Struct, frozen=True):
    """What `render_report` and `write_outputs` take."""

    result: Result
    remarks: list[Text]
    student: str
    language: str


def student_view(
    book: Gradebook,
    grade: Grade,
    attempt_id: int | None = None,
    audience: Audience | None = None,
    fresh: tuple[int, Result] | None = None,
) -> View | None:
    """The counted attempt, or another, with all decisions applied. None if it has no result.

    With no `audience`, it is for handing out. `fresh`, an attempt's id and its result, saves
    loading that again.
    """
    if audience is None:
        audience = handout_audience(grade, now())
        grade = shown_grade(book, grade, audience)
    standing = grade.counted
    if attempt_id is not None:
        standing = next((each for each in grade.standings if each.attempt.id == attempt_id), None)
    if standing is None or standing.state == "ungraded":
        return None
    id = standing.attempt.id
    result = fresh[1] if fresh and fresh[0] == id else book.results.load_with_pictures(id)
    if result is None:
        return None
    scores = {item.id: item for item in standing.items}
    dropped = [item.title for item in result.items if item.id not in scores]
    items = [_decided(item, scores[item.id]) for item in result.items if item.id in scores]
    items = [_with_criteria(book, grade, item, scores[item.id], audience) for item in items]
    # Disclosure comes first, so that the adjustment cannot give a withheld score away.
    result = disclose(result.with_items(items), audience)
    remarks = _lateness(book, grade, standing)
    if dropped:
        remarks.append(_("Dropped for the whole class: {items}.", items=listed(dropped)))
    adjustment = -standing.penalty
    if grade.override and standing is grade.counted:
        adjustment = grade.score - result.score
        remarks.append(
            _(
                "Staff set the final grade to {score} out of {maximum}, whatever the items show. "
                "{comment}",
                score=grade.score,
                maximum=grade.max_score,
                comment=grade.override.comment,
            )
        )
    if grade.unconfirmed and standing is grade.counted:
        remarks.append(_("Staff set a score for other work than this. It stands until they look."))
    if grade.state == "other-numbers":
        remarks.append(
            _("This work is not on your own numbers, so staff will decide what it earns.")
        )
    if grade.state == "excused":
        remarks.append(_("You are excused from this assignment, so this score does not count."))
    if adjustment:
        result = replace(result, adjustment=total([adjustment])).with_items(result.items)
    return View(result, remarks, label(grade.student), standing.attempt.language)


def handout_audience(grade: Grade, at: datetime) -> Audience:
    """A report that staff hand out shows no more of work on the server than the server does."""
    return grade.audience(at) if _uploads(grade) else Audience.STUDENT


def has_seen_verdicts(book: Gradebook, grade: Grade, at: datetime) -> bool:
    """Whether the server shows this student verdicts that it withholds until release."""
    results = (book.results.load(attempt_id) for attempt_id in _uploads(grade))
    return grade.terms.is_released(at) and any(
        check.guessable
        for result in filter(None, results)
        for item in result.items
        for check in item.checks
    )


def _uploads(grade: Grade) -> list[int]:
    return [each.attempt.id for each in grade.standings if each.attempt.source == UPLOAD]


def shown_grade(book: Gradebook, grade: Grade, audience: Audience) -> Grade:
    """The grade from only what is disclosed: its score and counted attempt give verdicts away."""
    withholds = audience is Audience.STUDENT_WITH_ATTEMPTS
    if audience is Audience.STAFF or not grade.standings or not (withholds or grade.drafts):
        return grade

    def disclosed(attempt_id: int, scores: list[ItemScore]) -> list[ItemScore]:
        if not withholds:
            return scores
        result = book.results.load(attempt_id)
        stored = {score.id: score for score in scores}
        return [
            replace(
                stored[item.id],
                status=item.status,
                score=item.score,
                hidden=item.hidden,
                mistakes=tuple(item.mistakes),
            )
            for item in (disclose(result, audience).items if result else [])
        ]

    return book.grades_of(grade.assignment, [grade.student], disclosed)[0]


def label(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id


def _decided(item: ItemResult, score: ItemScore) -> ItemResult:
    if score.decided_by == "checks":
        return item
    settled = score.status == "passed" or item.is_review
    return replace(
        item,
        score=score.score,
        status=score.status,
        hidden=0,
        blocked_by=None,
        comment=score.comment,
        message=Text.verbatim("") if settled else item.message,
        mistakes=[] if settled else item.mistakes,
    )


def _lateness(book: Gradebook, grade: Grade, standing: Standing) -> list[Text]:
    if grade.override and standing is grade.counted:
        return []
    if standing.state == "undated":
        return [_("If this work was late, a penalty is still to be taken off.")]
    if not (standing.penalty and grade.due and standing.attempt.submitted_at):
        return []
    zone = book.rules.settings(grade.assignment).zone
    remark = _(
        "Late penalty: {penalty} off the score. Handed in {submitted}; due {due}.",
        penalty=standing.penalty,
        submitted=show_time(standing.attempt.submitted_at, zone),
        due=show_time(grade.due, zone),
    )
    return [remark]


def _with_criteria(
    book: Gradebook, grade: Grade, item: ItemResult, score: ItemScore, audience: Audience
) -> ItemResult:
    """Each criterion says what it earned."""
    if score.decided_by != "review":
        return item
    review = book.marks.review(grade.assignment, grade.student.id, item.id, score.work)
    shown = review if audience is Audience.STAFF else review.published
    earned = shown.earned if shown else {}
    criteria = [
        replace(
            criterion,
            text=_(
                "{score} out of {maximum}: {criterion}",
                score=total([earned[criterion.id]]),
                maximum=total([criterion.points]),
                criterion=criterion.text,
            ),
        )
        if criterion.id in earned
        else criterion
        for criterion in item.criteria
    ]
    return replace(item, criteria=criteria)
