"""Rules that make no sense are refused before they are stored."""

from __future__ import annotations

from collections.abc import Mapping

from grader.errors import UserError
from grader.gradebook.records import Outline, Settings, TermRules
from grader.gradebook.times import time_zone
from grader.result import total
from grader.text import _, listed

_MOST_WEIGHT = 1_000_000
_LONGEST_NAME = 60


def check_settings(new: Settings, outline: Outline, term: TermRules) -> None:
    time_zone(new.zone)
    if not (0 <= new.late_percent <= 100 and 0 <= new.late_cap <= 100):
        raise UserError(_("A late penalty is a percentage, from 0 to 100."))
    if new.attempt_limit is not None and new.attempt_limit < 1:
        raise UserError(_("The attempt limit must be at least 1."))
    if new.own_numbers and not outline.has_variants:
        message = _(
            "{id} has no variants in the version that this gradebook uses, so it cannot have own "
            "numbers. If the course has them since, run `grade batch` or `grade serve` first.",
            id=outline.id,
        )
        raise UserError(message)
    if new.counts not in ("latest", "best"):
        raise UserError(_("The attempt that counts is `latest` or `best`."))
    if all(item.id in new.dropped for item in outline.items if item.points):
        raise UserError(_("One item must remain. Make the assignment optional instead."))
    if new.opens and new.due and new.opens >= new.due:
        raise UserError(_("An assignment must open before its deadline."))
    if new.weight is not None and not 0.01 <= new.weight <= _MOST_WEIGHT:
        raise UserError(_("A weight is a positive number. To count nothing, make it optional."))
    if not 0 <= new.extra_credit <= 100:
        raise UserError(_("Extra credit is a percentage, from 0 to 100."))
    _require_counts(new.late_day_limit or 0)
    if new.category:
        term.category(new.category)


def check_term(new: TermRules, assignments: Mapping[str, Settings]) -> None:
    names = [each.name for each in new.categories]
    if not all(name and name.isprintable() and len(name) <= _LONGEST_NAME for name in names):
        raise UserError(_("A name is one line of 1 to {most} characters.", most=_LONGEST_NAME))
    if len({name.casefold() for name in names}) < len(names):
        raise UserError(_("Two categories have the same name: {names}.", names=listed(names)))
    if not all(0 <= each.weight <= 100 for each in new.categories):
        raise UserError(_("A category's weight is a percentage, from 0 to 100."))
    if sum(bool(each.weight) for each in new.categories) > 1 and new.weight_left == 99:
        raise UserError(_("These weights add up to 1. Write them as percentages: 60 for 60%."))
    if new.weight_left < 0:
        message = _(
            "The categories' weights add up to {sum}%, which is more than 100%.",
            sum=total(each.weight for each in new.categories),
        )
        raise UserError(message)
    _require_counts(new.late_days, new.drop_lowest, *(e.drop_lowest for e in new.categories))
    if left := [id for id, each in assignments.items() if each.category not in ("", *names)]:
        message = _("First put these assignments in another category: {ids}.", ids=listed(left))
        raise UserError(message)


def _require_counts(*counts: int) -> None:
    if not all(0 <= count <= 1000 for count in counts):
        raise UserError(_("A number of days, or of grades to drop, is from 0 to 1000."))
