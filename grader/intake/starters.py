"""A starter file that was left untouched must not hide the work that was saved beside it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import replace

from grader.errors import SubmissionError
from grader.intake.contents import without
from grader.intake.decoding import decode_text
from grader.intake.lookup import find_file
from grader.intake.main_file import NOTEBOOK, SCRIPT, main_file
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _

_GAP = re.compile(r",\s*(,|$)|TODO")


def set_aside_starters(
    submission: Submission, starter: Mapping[str, bytes], graded_names: Set[str] = frozenset()
) -> Submission:
    """Leave out each untouched form of `starter` that exactly one other file can stand in for."""
    untouched = [name for name, data in starter.items() if _is_untouched(submission, name, data)]
    own_work = Submission(without(submission.files, untouched))
    for name in untouched:
        try:
            if name in (SCRIPT, NOTEBOOK):
                other: str | None = main_file(own_work, graded_names)
            else:
                other = find_file(own_work, name) if _is_form(name, starter[name]) else None
        except SubmissionError:
            continue
        if other is not None:
            message = _(
                "`{name}` is still the starter, so `{other}` was read.", name=name, other=other
            )
            submission = replace(
                submission,
                files=without(submission.files, [name]),
                notes=(*submission.notes, Note(message)),
            )
    return submission


def _is_form(name: str, data: bytes) -> bool:
    """Whether a file is there to be filled in, unlike data or settings that the code may read."""
    text = decode_text(data, name).strip()
    if name.endswith(".csv"):
        return all(_GAP.search(row) for row in text.split("\n")[1:])
    return name.endswith((".md", "answers.yaml")) or (name.endswith(".yaml") and "TODO" in text)


def _is_untouched(submission: Submission, name: str, original: bytes) -> bool:
    data = submission.files.get(name)
    try:
        return data is not None and (
            data == original
            or decode_text(data, name).strip() == decode_text(original, name).strip()
        )
    except SubmissionError:
        return False
