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
from grader.intake import read_submission
from grader.intake.names import canonical, is_clutter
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
                submission = read_submission(find_work(top, path, assignment.id))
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


def find_work(top: Path, path: Path, assignment_id: str) -> Path:
    """`path`, or the assignment's folder if `path` is a repository of several."""
    work = _inside(top, top / path)
    folder = work
    while folder.is_dir():
        entries = {
            each.name.lower(): each for each in folder.iterdir() if not is_clutter(each.name)
        }
        own = entries.get(assignment_id)
        has_work = any(canonical(name).startswith("solution.") for name in entries)
        if (folder / "assignments/course.yaml").exists():
            return _inside(top, own or folder / assignment_id)
        if own and own.is_dir() and not has_work:
            return _inside(top, own)
        if len(entries) != 1 or (folder := entries.popitem()[1]).is_symlink():
            break
    return work


def _inside(top: Path, work: Path) -> Path:
    """Intake trusts the path that it is given, but here a student could have made it a link."""
    if not Path(os.path.realpath(work)).is_relative_to(top.resolve()):
        raise SubmissionError(_("This leads out of the submission."), Location(work.name))
    return work
