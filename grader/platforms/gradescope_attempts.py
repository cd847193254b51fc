"""Counting a student's attempts on Gradescope, where the newest submission is the one that counts.

Gradescope passes on only the latest results, so each run hands the count to the next.
"""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.platforms.formats import Document
from grader.text import Text, _


class _Earlier(Struct):
    submission_time: datetime
    score: float | None = None
    autograder_error: bool | None = None
    results: Document | None = None

    @property
    def noted(self) -> Document:
        return (self.results or {}).get("extra_data") or {}

    @property
    def never_started(self) -> bool:
        return bool(self.autograder_error) or self.noted == {"graded": False}


class _Metadata(Struct):
    created_at: datetime | None = None
    previous_submissions: list[_Earlier] = []


class EarlierAttempts:
    """A run on which the grader failed, or whose upload could not be read, is no attempt."""

    def __init__(self, metadata_file: Path, limit: int | None) -> None:
        stored = metadata_file.read_bytes() if metadata_file.exists() else b"{}"
        metadata = msgspec.json.decode(stored, type=_Metadata, strict=False)
        # When staff run the autograder again, later submissions must not count against this one.
        earlier = [
            each
            for each in metadata.previous_submissions
            if not each.never_started
            and (metadata.created_at is None or each.submission_time < metadata.created_at)
        ]
        self._limit = limit
        self._latest = max(earlier, key=lambda each: each.submission_time, default=None)
        self._used: int = self._latest.noted.get("attempts", len(earlier)) if self._latest else 0

    @property
    def are_used_up(self) -> bool:
        return self._limit is not None and self._used >= self._limit

    def counting(self, document: Document) -> Document:
        """The results of a run that is an attempt."""
        output = document["output"]
        if self._limit is not None:
            said = _(
                "This is attempt {number} of {limit}.", number=self._used + 1, limit=self._limit
            )
            output = f"{said}\n\n{output}"
        return {**document, "output": output, "extra_data": {"attempts": self._used + 1}}

    def not_counting(self, document: Document, why: Text | None = None) -> Document:
        """The results of a run that is none. It must not take the place of an earned score."""
        output = str(why or document["output"])
        if self._used and self._latest:
            kept = _("This upload does not count. You keep the score of your last attempt.")
            output = f"{output}\n\n{kept}"
            score = self._latest.score or 0
            # Its parts are unknown, and the total could give a withheld verdict away.
            whole = {"name": str(_("Your last attempt")), "score": score}
            tests = (self._latest.results or {}).get("tests")
            tests = tests or [{**whole, "visibility": "after_published"}]
            document = {**document, "score": score, "tests": tests}
        return {**document, "output": output, "extra_data": {"attempts": self._used}}

    def refusal(self) -> Text:
        return _("You have no attempts left: the limit is {limit}.", limit=self._limit)
