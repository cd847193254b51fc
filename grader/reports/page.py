"""The HTML report of a result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from grader.disclosure import Audience, disclose
from grader.reports import wording
from grader.reports.links import LessonLinks
from grader.reports.markup import contrasted
from grader.reports.outline import first_fix, outline_item
from grader.reports.svg.png import SIGNATURE, data_uri
from grader.result import Example, Result
from grader.text import Text


def report_values(
    result: Result, audience: Audience, student: str, remarks: Sequence[Text], lesson: LessonLinks
) -> dict[str, Any]:
    """What `report.html` is filled with: only what this audience may see."""
    result = disclose(result, audience)
    return {
        "result": result,
        "staff": audience is Audience.STAFF,
        "student": student,
        "remarks": remarks,
        "lesson": lesson,
        "wording": wording,
        "example_rows": _example_rows,
        "fix": first_fix(result),
        "outlines": [outline_item(item, result) for item in result.items],
        "meter": _meter(result),
        "pictures": [data_uri(png) for png in result.pictures if png.startswith(SIGNATURE)],
    }


def _example_rows(example: Example) -> list[tuple[Text, str]]:
    # A list of records is easier to compare with one on each line.
    found, expected = (v.replace("}, {", "},\n {") for v in (example.found, example.expected))
    marked = Example(example.call, contrasted(found, expected), contrasted(expected, found))
    return wording.example_rows(marked)


def _meter(result: Result) -> list[tuple[str, float, float]]:
    """The score bar's stretches: their kind, start and width, in percent."""
    shares = [(share.kind, share.points) for share in wording.open_shares(result)]
    stretches = []
    start = 0.0
    for kind, points in [("earned", result.score), *shares]:
        if points > 0 and result.max_score > 0:
            width = 100 * points / result.max_score
            stretches.append((kind, round(start, 2), round(width, 2)))
            start += width
    return stretches
