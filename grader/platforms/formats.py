"""Each platform's JSON. None of them passes off the grader's failure as a grade."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from grader.disclosure import Audience, disclose
from grader.reports.plain import item_text, summary_text
from grader.reports.sanitise import loggable
from grader.reports.wording import headline, labelled, open_shares
from grader.result import ItemResult, Result, total
from grader.text import Text, _

Document = dict[str, Any]


@dataclass(frozen=True)
class ScoreRow:
    """One of the flat list of tests that every platform wants."""

    name: Text
    score: float
    max_score: float
    passed: bool


def _item_row(item: ItemResult) -> ScoreRow | None:
    """The part of an item that has been judged, if any has."""
    judged = total([item.max_score, -item.hidden])
    passed = item.status in ("passed", "hidden")
    if item.status == "pending" or (passed and not judged):
        return None
    return ScoreRow(item.title, total([item.score]), judged, passed)


def _rows_of(result: Result) -> list[ScoreRow]:
    """Points that are hidden or await review get rows of their own, which never pass."""
    judged = filter(None, map(_item_row, result.items))
    return [
        *judged,
        *(ScoreRow(share.text, 0, share.points, False) for share in open_shares(result)),
    ]


def classroom(result: Result, language: str) -> Document:
    """What GitHub Classroom's grading reporter reads, before base64."""
    shown = disclose(result, Audience.STUDENT)
    if shown.has_error:
        return classroom_error(headline(shown).render(language))
    rows = _rows_of(shown)
    if adjustment := total([shown.score, *(-row.score for row in rows)]):
        rows.append(ScoreRow(_("Penalties and adjustments"), adjustment, 0, adjustment > 0))
    return {
        "version": 1,
        "status": "fail" if needs_work(shown) else "pass",
        "max_score": total([shown.max_score]),
        "tests": [_classroom_test(row, language) for row in rows],
    }


def classroom_error(reason: str) -> Document:
    """With a maximum of 0, the reporter records no points at all."""
    test = _classroom_test(ScoreRow(Text.verbatim("grade"), 0, 0, False), "en", loggable(reason))
    return {"version": 1, "status": "error", "max_score": 0, "tests": [test]}


def needs_work(result: Result) -> bool:
    return result.lost_automatic_points or result.problem is not None


def _classroom_test(row: ScoreRow, language: str, error: str = "") -> Document:
    return {
        "name": row.name.render(language),
        "status": "error" if error else "pass" if row.passed else "fail",
        "score": row.score,
        "message": error,
        "test_code": "",
        "line_no": 0,
    }


def classroom50(result: Result, language: str) -> Document | None:
    """Classroom 50's `result.json`. Outside its runner, the run is described as `local`."""
    shown = disclose(result, Audience.STUDENT)
    if shown.has_error:
        return None
    tests = [_whole_test(row, language) for row in _rows_of(shown)]
    earned, most = (sum(test[key] for test in tests) for key in ("score", "max-score"))
    commit = os.environ.get("COMMIT_URL") or "local"
    return {
        "schema": "classroom50/result/v1",
        "classroom": os.environ.get("CLASSROOM") or "local",
        "assignment": os.environ.get("ASSIGNMENT") or shown.assignment,
        "assignment_type": os.environ.get("ASSIGNMENT_TYPE") or "individual",
        "owner": os.environ.get("OWNER") or os.environ.get("USERNAME") or "local",
        "submission": os.environ.get("SUBMISSION_TAG") or "submit/local",
        "commit": commit,
        "release": os.environ.get("RELEASE_URL") or commit,
        "review": os.environ.get("REVIEW_URL") or commit,
        "datetime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": min(max(earned + math.floor(shown.adjustment), 0), most),
        "max-score": most,
        "tests": tests,
    }


def _whole_test(row: ScoreRow, language: str) -> Document:
    """Only whole points are accepted. Rounding must never turn a loss into full marks."""
    most = math.ceil(row.max_score)
    is_full = row.passed and row.score >= row.max_score
    return {
        "test-name": row.name.render(language),
        "passed": row.passed,
        "score": most if is_full else max(min(math.floor(row.score), most - 1), 0),
        "max-score": most,
    }


def gradescope(result: Result, language: str) -> Document:
    """Gradescope's `results.json`. Write-ups are left to its own manual grading."""
    document: Document = {
        "output": summary_text(result, Audience.STUDENT_WITH_ATTEMPTS, language),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
    }
    if result.has_error:
        # Gradescope refuses results with neither a score nor a test, and shows none of their text.
        name = _("Not graded: the grader failed").render(language)
        test = {
            "name": name,
            "score": 0,
            "max_score": 0,
            "status": "failed",
            "visibility": "visible",
        }
        output = headline(result).render(language)
        return {**document, "output": output, "tests": [test], "extra_data": {"graded": False}}
    early = disclose(result, Audience.STUDENT_WITH_ATTEMPTS)
    tests = [test for item in early.items for test in _gradescope_tests(result, item, language)]
    return {**document, "score": total([result.score]), "tests": tests}


def _gradescope_tests(result: Result, early: ItemResult, language: str) -> Iterator[Document]:
    """What students may see of an item at once, then the true/false verdicts, which must wait."""
    final = result.item(early.id)

    def test(row: ScoreRow | None, audience: Audience, visibility: str) -> Document:
        return {
            "name": (row.name if row else early.title).render(language),
            "score": row.score if row else 0,
            "max_score": row.max_score if row else 0,
            **({"status": "passed" if row.passed else "failed"} if row else {}),
            "output": item_text(result, early.id, audience, language),
            "visibility": visibility,
        }

    row = _item_row(early)
    if early.is_review and row and not row.score:
        row = ScoreRow(row.name, 0, 0, False)
    yield test(row, Audience.STUDENT_WITH_ATTEMPTS, "visible")
    if withheld := [
        check for check in final.checks if check.guessable and check.status != "hidden"
    ]:
        late = ScoreRow(
            labelled(early.title, _("true/false answers")),
            total([final.score, -early.score]),
            total([early.hidden, -final.hidden]),
            all(check.status == "passed" for check in withheld),
        )
        # Not `after_due_date`: a student could read them, and then be given an extension.
        yield test(late, Audience.STUDENT, "after_published")
