"""How one grade came about, step by step, for staff who must defend it."""

from __future__ import annotations

from collections.abc import Iterator

from grader.gradebook.book import Gradebook
from grader.gradebook.feedback import label
from grader.gradebook.policy import Grade, Standing
from grader.gradebook.records import ItemScore
from grader.gradebook.times import show_time
from grader.gradebook.wording import STATES
from grader.result import total
from grader.text import Text, _

Rows = list[list[object]]


def derivation(book: Gradebook, grade: Grade) -> Iterator[tuple[Text, Rows]]:
    """Headings, each with the rows of its table."""
    settings = book.rules.settings(grade.assignment)
    title = _("{student}, {assignment}", student=label(grade.student), assignment=grade.assignment)
    terms: Rows = []
    if grade.due:
        name = _("Deadline") if grade.due == settings.due else _("Extended deadline")
        terms.append([name, show_time(grade.due, settings.zone)])
    if grade.attempt_limit != settings.attempt_limit:
        terms.append([_("Attempts on the server"), grade.attempt_limit])
    if grade.terms.free_days and grade.due:
        terms.append([_("Late days that can cover it"), grade.terms.free_days])
    yield title, terms

    if grade.standings:
        heading = _("Attempts (the best counts)")
        if settings.counts == "latest":
            heading = _("Attempts (the latest counts)")
        yield heading, [_attempt(grade, each, settings.zone) for each in grade.standings]

    steps: Rows = []
    if counted := grade.counted:
        result = book.results.load(counted.attempt.id)
        checked = {item.id: item.score for item in result.items} if result else {}
        steps += [_item(book, grade, item, checked) for item in counted.items]
        steps += [[item_id, "", _("dropped")] for item_id in settings.dropped]
        if counted.penalty:
            late = _("days late: {days}", days=counted.days_late)
            steps.append([_("Late penalty"), f"-{counted.penalty}", late])
    if grade.override:
        by = _("set by {who}. {comment}", who=grade.override.who, comment=grade.override.comment)
        steps.append([_("Whole grade"), f"{grade.score}/{grade.max_score}", by])
    for each in grade.unconfirmed + grade.lapsed:
        note = _(
            "{who} gave {score} for other work. {consequence}",
            who=each.who,
            score=total([each.score or 0]),
            consequence=_("It no longer applies.") if each.lapsed else _("Keep it or remove it."),
        )
        steps.append([each.item or _("Whole grade"), "", note])
    if steps:
        yield _("Points"), steps

    if grade.is_final:
        yield _("Final grade: {score}/{maximum}", score=grade.score, maximum=grade.max_score), []
    else:
        yield _("No final grade: {reason}", reason=STATES[grade.state]), []


def _attempt(grade: Grade, standing: Standing, zone: str) -> list[object]:
    attempt = standing.attempt
    when: object = _("may be late, time unknown") if attempt.marked_late else _("time unknown")
    if attempt.submitted_at:
        when = show_time(attempt.submitted_at, zone)
    return [
        "*" if standing is grade.counted else "",
        when,
        attempt.source,
        attempt.hash[:12],
        f"{standing.score}/{grade.max_score}",
        attempt.problem or ("" if standing.state == "final" else STATES[standing.state]),
    ]


def _item(
    book: Gradebook, grade: Grade, item: ItemScore, checked: dict[str, float]
) -> list[object]:
    place = grade.assignment, grade.student.id, item.id, item.work
    note: object = " ".join(item.mistakes)
    if item.decided_by == "override":
        override = grade.override_of(item.id) or book.marks.override(*place)
        note = _(
            "set by {who}; the checks gave {score}. {comment}",
            who=override.who,
            score=total([checked.get(item.id, 0)]),
            comment=item.comment,
        )
    elif item.decided_by == "review":
        who = book.marks.review(*place).who
        note = _("reviewed by {who}. {comment}", who=who, comment=item.comment)
    elif item.status in ("pending", "hidden", "error"):
        note = STATES[item.status]
    return [item.id, f"{total([item.score])}/{total([item.max_score])}", note]
