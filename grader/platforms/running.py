"""Grading one student's work inside a platform's job, where it is never trusted."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterable
from pathlib import Path

from grader.authoring.release import failures
from grader.course import Assignment
from grader.errors import Location, SubmissionError, UserError
from grader.grading import PRACTICE_KEY, Grader, crashed, unreadable
from grader.intake.finding import find_work
from grader.intake.tree import open_download
from grader.reports.sanitise import loggable
from grader.result import Result
from grader.text import _


def grade_confined(
    assignment: Assignment,
    top: Path,
    private: Iterable[Path],
    key: bytes = PRACTICE_KEY,
    path: Path = Path(),
) -> Result:
    """Grade the work at `path` within `top`. Every failure of ours becomes an `error` result."""
    # The sandbox passes this on, and a workflow may well have pointed it at the checkout.
    os.environ.pop("PYTHONPATH", None)
    try:
        with Grader(assignment.course, private=private) as grader:
            grader.warm_up(assignment.id)
            try:
                work = open_download(confined_to(top, top / path))
                submission = find_work([work], assignment, is_mixed=False)
            except SubmissionError as error:
                return unreadable(assignment, error)
            result = grader.grade(assignment.id, submission, key)
    except UserError as error:
        result = crashed(assignment, str(error))
    except Exception:
        result = crashed(assignment, traceback.format_exc())
    for failure in failures(result):
        print(loggable(failure))
    return result


def confined_to(top: Path, work: Path) -> Path:
    """Intake trusts the path that it is given, but here a student could have made it a link."""
    if not Path(os.path.realpath(work)).is_relative_to(top.resolve()):
        raise SubmissionError(_("This leads out of the submission."), Location(work.name))
    return work
