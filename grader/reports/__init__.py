"""A result as people read it: an HTML report, `result.json`, terminal output and plain text.

Importing this package is cheap: Jinja and rich load only when something is drawn.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from grader.disclosure import Audience, to_json
from grader.files import replace_file
from grader.reports.links import NO_LESSON, LessonLinks
from grader.result import Result
from grader.text import Text

REPORT_FILE = "report.html"
RESULT_FILE = "result.json"


def render_report(
    result: Result,
    audience: Audience,
    language: str,
    *,
    student: str = "",
    remarks: Sequence[Text] = (),
    lesson: LessonLinks = NO_LESSON,
) -> str:
    """One HTML file that needs no network and no script. `remarks` go under the score."""
    from grader.reports.page import report_values
    from grader.reports.templates import environment

    values = report_values(result, audience, student, remarks, lesson)
    return environment(language).get_template("report.html").render(values)


def render_json(result: Result, audience: Audience, language: str) -> str:
    """The text of `result.json`."""
    text = json.dumps(to_json(result, audience, language), ensure_ascii=False, indent=2)
    # Student code can return half a surrogate pair, which JSON can hold only as an escape.
    return text.encode("utf-8", "backslashreplace").decode("utf-8") + "\n"


def write_outputs(
    result: Result,
    folder: Path,
    audience: Audience,
    language: str,
    *,
    student: str = "",
    remarks: Sequence[Text] = (),
    lesson: LessonLinks = NO_LESSON,
) -> Path:
    """Write `report.html` and `result.json` into `folder`, and return the report's path."""
    page = render_report(
        result, audience, language, student=student, remarks=remarks, lesson=lesson
    )
    replace_file(folder / RESULT_FILE, render_json(result, audience, language).encode("utf-8"))
    replace_file(folder / REPORT_FILE, page.encode("utf-8"))
    return folder / REPORT_FILE


def warm_up(language: str) -> None:
    """Compile the templates now: while waiting for something else, or before forking workers."""
    render_report(Result(assignment="", title=Text.verbatim("")), Audience.STUDENT, language)
