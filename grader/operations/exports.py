"""Exports that only read the gradebook. Filling in a platform's sheet is in `platform_sheets`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import IO

from grader.exports import Outcome, pack_reports, plain_csv
from grader.operations.context import Context, Permission


def export_grades(
    context: Context, assignment_ids: Sequence[str], out: IO[bytes], *, missing_zero: bool = False
) -> Outcome:
    """A plain CSV of these assignments, or of the whole course if there are none."""
    context.require(Permission.MANAGE)
    return plain_csv(context.book, assignment_ids, out, missing_zero=missing_zero)


def export_reports(context: Context, assignment_id: str, platform: str, out: IO[bytes]) -> Outcome:
    """A zip of the reports, named as this platform takes them back."""
    context.require(Permission.MANAGE)
    return pack_reports(context.book, assignment_id, platform, out)
