"""`grade policy`: an assignment's deadline and rules, for the whole class."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli._gradebook import (
    acting_on,
    given,
    gradebook_folder,
    open_for,
    percent,
    reason_option,
    reopen_option,
    say,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _, listed

if TYPE_CHECKING:
    from grader.gradebook import Gradebook


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.option("--due", metavar="TIME", help="The deadline, such as '2027-03-01 23:59', or `none`.")
@click.option("--opens", metavar="TIME", help="When students first see it, or `none`.")
@click.option("--zone", metavar="ZONE", help="The deadline's time zone, such as Asia/Shanghai.")
@click.option("--late-penalty", type=percent, help="Of the maximum, for each day begun.")
@click.option("--late-cap", type=percent, help="The most that lateness costs.")
@click.option("--count", type=click.Choice(["latest", "best"]), help="The attempt that counts.")
@click.option("--optional/--required", default=None, help="Optional work is not in the total.")
@click.option("--weight", metavar="POINTS", help="In the total, or `none` for the rubric's points.")
@click.option("--category", metavar="NAME", help="One that `grade term` has made, or `none`.")
@click.option("--extra-credit", type=percent, help="What full marks add to the total; 0 for none.")
@click.option("--late-days", metavar="N", help="The most that it takes, or `none` for no limit.")
@click.option("--drop", multiple=True, metavar="ITEM", help="Take an item out of every grade.")
@click.option("--restore", multiple=True, metavar="ITEM", help="Put a dropped item back.")
@click.option(
    "--attempts", type=click.IntRange(0), metavar="N", help="Uploads to the server; 0 for no limit."
)
@click.option("--release/--withhold", default=None, help="Close, and show true/false verdicts.")
@click.option(
    "--own-numbers/--same-numbers",
    default=None,
    help="Each student's numbers follow from their id.",
)
@reopen_option
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    due: str | None,
    opens: str | None,
    zone: str | None,
    late_penalty: float | None,
    late_cap: float | None,
    count: str | None,
    optional: bool | None,
    weight: str | None,
    category: str | None,
    extra_credit: float | None,
    late_days: str | None,
    drop: tuple[str, ...],
    restore: tuple[str, ...],
    attempts: int | None,
    release: bool | None,
    own_numbers: bool | None,
    reopen: bool,
    why: str,
) -> None:
    """Show or set an assignment's deadline and rules.

    Grades follow at once, with no regrading.
    """
    from grader.gradebook import parse_deadline, parse_time
    from grader.gradebook.times import time_zone
    from grader.gradebook.wording import describe_settings, term_warnings
    from grader.operations.rules import change_rules

    changes = given(
        late_percent=late_penalty,
        late_cap=late_cap,
        counts=count,
        optional=optional,
        extra_credit=extra_credit,
        category="" if category == "none" else category,
        released=release,
        own_numbers=own_numbers,
    )
    times = {name: text for name, text in given(due=due, opens=opens).items() if text != "none"}
    if bool(times) != bool(zone):
        message = _("Give `--due` and `--zone` together, so that no zone is assumed.")
        raise UserError(_("Give `--zone` with `--opens`.") if "opens" in times else message)
    if zone:
        changes["zone"] = time_zone(zone).key
    readers: dict[str, Callable[[str], object]] = {
        "due": lambda text: parse_deadline(text, zone or ""),
        "opens": lambda text: parse_time(text, zone or ""),
        "weight": click.FLOAT,
        "late_day_limit": click.INT,
    }
    for name, text in given(due=due, opens=opens, weight=weight, late_day_limit=late_days).items():
        changes[name] = None if text == "none" else readers[name](text)
    if attempts is not None:
        changes["attempt_limit"] = attempts or None

    with open_for(folder, assignment, create=bool(changes or drop or restore)) as book:
        if due is None and book.rules.settings(assignment).due:
            changes.pop("zone", None)  # days late go on following the deadline's clocks
        new = change_rules(
            acting_on(book),
            assignment,
            drop=drop,
            restore=restore,
            reopen=reopen,
            why=why,
            **changes,
        )
        say_table(describe_settings(book.rules.outline(assignment), new))
        say(*term_warnings(book.rules))
        if own_numbers:
            _say_who_is_affected(book, assignment)


def _say_who_is_affected(book: Gradebook, assignment_id: str) -> None:
    from grader.gradebook.records import UPLOAD
    from grader.insights.concerns import CONCERNS

    grades = [grade for grade in book.grades(assignment_id) if grade.counted]
    if ids := [grade.student.id for grade in grades if grade.state == "other-numbers"]:
        title, advice = CONCERNS["other-numbers"]
        say("", _("{title}:", title=title), listed(ids), advice)
    if any(grade.counted and grade.counted.attempt.source == UPLOAD for grade in grades):
        say("", _("Whoever has handed in to the server already may keep the numbers they used."))
