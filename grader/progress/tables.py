"""The tables of `grade list` and `grade progress`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

from grader.course import Course
from grader.progress.history import Mark
from grader.progress.mastery import AssignmentProgress, Mastery
from grader.reports.sanitise import printable
from grader.result import Criterion, total
from grader.text import Text, _

MARKS: dict[Mark, Text] = {
    "unaided": _("done unaided"),
    "with-help": _("done with help"),
    "not-finished": _("not finished"),
}


def print_assignments(course: Course, standings: list[AssignmentProgress]) -> None:
    rows = []
    for standing in standings:
        rubric, best, mark = standing.assignment.rubric, standing.best, standing.mark
        tier = rubric.tier or ""
        rows.append(
            [
                standing.assignment.id,
                rubric.title,
                _("{tier} (optional)", tier=tier) if rubric.optional else tier,
                f"{best.score:g} / {best.out_of:g}" if best else "",
                MARKS[mark.mark] if mark else "",
            ]
        )
    headings = [_("ID"), _("Assignment"), _("Tier"), _("Best"), _("Marked as")]
    _print_table(course.outline.title, headings, rows)


def print_progress(masteries: list[Mastery], standings: list[AssignmentProgress]) -> None:
    rows = [
        [
            mastery.title,
            f"{mastery.passed} / {mastery.items}",
            mastery.state,
            mastery.next_step or "",
        ]
        for mastery in masteries
    ]
    title = _(
        "A point is mastered when you solve its items again on new numbers, a day or more later."
    )
    if rows:
        _print_table(title, [_("Knowledge point"), _("Items"), _("State"), _("Next")], rows)
    else:
        Console().print(
            str(_("This course has no knowledge points. `grade list` has your scores."))
        )
    marks = [standing.mark for standing in standings if standing.mark]
    if notes := [[mark.assignment, MARKS[mark.mark], mark.note] for mark in marks if mark.note]:
        Console().print()
        _print_table(_("Where you got stuck"), [_("ID"), _("Marked as"), _("Note")], notes)
    if scored := [[each.assignment.id, own_score(each)] for each in standings if each.own_scores]:
        Console().print()
        _print_table(_("Write-ups, as you scored them"), [_("ID"), _("Score")], scored)


def own_score(standing: AssignmentProgress) -> str:
    """Out of the criteria that have been scored."""
    reviews = (item.review for item in standing.assignment.rubric.items if item.review)
    scored = [c for review in reviews for c in review.criteria if c.id in standing.own_scores]
    earned = total(min(standing.own_scores[c.id], c.points) for c in scored)
    return f"{earned} / {total(criterion.points for criterion in scored)}"


def print_criterion(criterion: Criterion, guide: Text | None) -> None:
    from rich.markdown import Markdown  # slow to import

    console = Console(markup=False, emoji=False, highlight=False)
    worth = _("{points} pt", points=f"{criterion.points:g}")
    console.print(printable(f"{criterion.id} ({worth})  {criterion.text}"), style="bold")
    if guide:
        console.print(Markdown(printable(str(guide))))


def _print_table(title: Text, headings: list[Text], rows: Iterable[Sequence[object]]) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    table = Table(*map(str, headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console.print(printable(str(title)), "", table, sep="\n")
