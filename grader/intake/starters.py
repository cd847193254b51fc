"""A starter file that was left untouched must not hide the work that was saved beside it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from grader.errors import SubmissionError
from grader.intake.decoding import decode_text
from grader.intake.lookup import find_file
from grader.intake.main_file import NOTEBOOK, SCRIPT, main_file
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _


def set_aside_starters(submission: Submission, starter: Mapping[str, bytes]) -> Submission:
    """Leave out each untouched file of `starter` that exactly one other file can stand in for."""
    untouched = [name for name, data in starter.items() if _is_untouched(submission, name, data)]
    own_work = Submission(_without(submission.files, untouched))
    for name in untouched:
        try:
            other = main_file(own_work) if name in (SCRIPT, NOTEBOOK) else find_file(own_work, name)
        except SubmissionError:
            continue
        if other is not None:
            message = _(
                "`{name}` is still the starter, so `{other}` was read.", name=name, other=other
            )
            submission = replace(
                submission,
                files=_without(submission.files, [name]),
                notes=(*submission.notes, Note(message)),
            )
    return submission


def _without(files: Mapping[str, bytes], names: list[str]) -> dict[str, bytes]:
    return {name: data for name, data in files.items() if name not in names}


def _is_untouched(submission: Submission, name: str, original: bytes) -> bool:
    data = submission.files.get(name)
    try:
        return data is not None and (
            data == original
            or decode_text(data, name).strip() == decode_text(original, name).strip()
        )
    except SubmissionError:
        return False
