"""Why staff should look at a grade. The class report and the summary of a batch both list these."""

from __future__ import annotations

from collections.abc import Iterator

from grader.gradebook import Grade, Gradebook
from grader.gradebook.policy import latest_of
from grader.text import _, listed

CONCERNS = {
    "error": (_("The grader failed"), _("They have no grade yet. The next run tries again.")),
    "ungraded": (_("Not graded yet"), _("Run `grade batch` to finish.")),
    "unconfirmed": (
        _("Waiting for your decision"),
        _("They handed in other work after staff set a score. Keep that score, or remove it."),
    ),
    "other-numbers": (
        _("Not on their own numbers"),
        _(
            "The score is for the numbers that the work names, and is not final. Ask for new work, "
            "or accept this with `grade adjust DIR ID STUDENT --any-numbers`."
        ),
    ),
    "rivals": (
        _("Teammates handed in different work"),
        _("The best of it counts. If they split the work, put all of it in one member's folder."),
    ),
    "unreadable": (_("The upload could not be read"), _("Ask them to hand it in again.")),
    "unread-code": (
        _("Their code could not be read"),
        _("Only their other files earned points. Ask them to hand in the code again."),
    ),
    "missing": (_("Nothing handed in"), _("They are on the roster, and no work was found.")),
    "low": (_("Under half of the automatic points"), _("They may need help.")),
    "limit": (_("Their code went over a limit"), _("It ran too long, or used too much memory.")),
    "unwritten": (_("A write-up is missing"), _("It earns 0, and is left out of the pass rate.")),
    "undated": (_("Marked late, time unknown"), _("Say when it came, and the grade is final.")),
    "stranger": (_("Not on the roster"), _("Give this work to the student whose it is.")),
}
"""Each kind's title and advice, the most pressing first. `Tally` finds `low` and `unwritten`."""


def concerns(book: Gradebook, grade: Grade) -> Iterator[tuple[str, object]]:
    """Each one's kind, and a detail."""
    if grade.state in CONCERNS:
        yield grade.state, ""
    if grade.counted is None:
        return
    if grade.student.is_stranger:
        yield "stranger", ""
    if grade.state == "excused":
        return
    attempt, items = grade.counted.attempt, grade.counted.items
    if len({each.attempt.hash for each in latest_of(grade.standings)}) > 1:
        yield "rivals", _("The work of {id} counts.", id=attempt.brought_by)
    if problem := attempt.problem or grade.standings[-1].attempt.problem:
        yield "unreadable", problem
    if any(item.lacks_code for item in items) and (result := book.results.load(attempt.id)):
        yield "unread-code", result.code_problem
    if stopped := [item.id for item in items if item.status == "limit"]:
        yield "limit", listed(stopped)
