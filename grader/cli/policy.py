"""`grade policy`: an assignment's deadline and rules, for the whole class."""

from __future__ import annotations

from pathlib import Path

import click

from grader.cli._gradebook import (
    acting_on,
    given,
    gradebook_folder,
    open_for,
    reason_option,
    reopen_option,
    say_table,
)
from grader.cli._options import common_options
from grader.errors import UserError
from grader.text import _


@click.command()
@gradebook_folder
@click.argument("assignment", metavar="ID")
@click.option("--due", metavar="TIME", help="The deadline, such as '2027-03-01 23:59', or `none`.")
@click.option("--zone", metavar="ZONE", help="The deadline's time zone, such as Asia/Shanghai.")
@click.option(
    "--late-penalty", type=float, metavar="PERCENT", help="Of the maximum, for each day begun."
)
@click.option("--late-cap", type=float, metavar="PERCENT", help="The most that lateness costs.")
@click.option("--count", type=click.Choice(["latest", "best"]), help="The attempt that counts.")
@click.option("--optional/--required", default=None, help="Optional work is not in the total.")
@click.option("--drop", multiple=True, metavar="ITEM", help="Take an item out of every grade.")
@click.option("--restore", multiple=True, metavar="ITEM", help="Put a dropped item back.")
@click.option(
    "--attempts", type=click.IntRange(0), metavar="N", help="Uploads to the server; 0 for no limit."
)
@click.option("--release/--withhold", default=None, help="Close, and show true/false verdicts.")
@reopen_option
@reason_option
@common_options
def command(
    folder: Path,
    assignment: str,
    due: str | None,
    zone: str | None,
    late_penalty: float | None,
    late_cap: float | None,
    count: str | None,
    optional: bool | None,
    drop: tuple[str, ...],
    restore: tuple[str, ...],
    attempts: int | None,
    release: bool | None,
    reopen: bool,
    why: str,
) -> None:
    """Show or set an assignment's deadline and rules.

    Grades follow at once, with no regrading.
    """
    from grader.gradebook import parse_deadline
    from grader.gradebook.times import time_zone
    from grader.gradebook.wording import describe_settings
    from grader.operations.rules import change_rules

    changes = given(
        late_percent=late_penalty,
        late_cap=late_cap,
        counts=count,
        optional=optional,
        released=release,
    )
    if due == "none":
        changes["due"] = None
    elif due is not None and zone is not None:
        changes |= {"due": parse_deadline(due, zone), "zone": time_zone(zone).key}
    elif due is not None or zone is not None:
        raise UserError(_("Give `--due` and `--zone` together, so that no zone is assumed."))
    if attempts is not None:
        changes["attempt_limit"] = attempts or None

    with open_for(folder, assignment) as book:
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
