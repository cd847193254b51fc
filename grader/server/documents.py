"""What the review page shows of an attempt, with its documents converted ahead of the marker."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterable
from typing import Literal

from markupsafe import Markup

from grader.course import Course
from grader.gradebook import Attempt, Gradebook, ItemOutline
from grader.text import current_language
from grader.writeups.anonymise import Anonymiser
from grader.writeups.conversion import Converter
from grader.writeups.views import Addresses, Views, needs_converting, plain_text, prepare

ViewName = Literal["writeup", "source", "files"]

_SECONDS_BETWEEN_LOOKS = 3

_log = logging.getLogger(__name__)


class Documents:
    def __init__(self, course: Course, book: Gradebook) -> None:
        self._course = course
        self._book = book
        self.converter = Converter(book.folder, course.private_folders)
        self._prepared_up_to = 0
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._keep_preparing, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()
        self.converter.close()

    def show(
        self, attempt: Attempt, item: ItemOutline, view: ViewName = "writeup", names: bool = False
    ) -> Markup:
        submission = self._book.attempts.submission(attempt.id)
        numbers = {name: number for number, name in enumerate(sorted(submission.files))}
        query = "?names=true" if names else ""
        addresses = Addresses(
            picture=lambda name: f"/staff/pictures/{name}",
            download=lambda name: f"/staff/attempts/{attempt.id}/files/{numbers[name]}{query}",
        )
        anonymiser = None if names else self.anonymiser(attempt, submission.unread)
        views = Views(submission, self.converter, addresses, current_language.get(), anonymiser)
        if view == "files":
            return views.files()
        writeup = self._book.writeups.read(attempt, item)
        return views.source(writeup) if view == "source" else views.writeup(writeup)

    def text(self, attempt: Attempt, item: ItemOutline) -> str:
        """Not anonymised."""
        return plain_text(self._book.writeups.read(attempt, item), self.converter)

    def anonymiser(self, attempt: Attempt, more_files: Iterable[str] = ()) -> Anonymiser:
        ids = [attempt.student, *self._book.teams.members(attempt.student)]
        authors = [student for id in ids if (student := self._book.roster.find(id))]
        given = {item.file for item in self._book.rules.outline(attempt.assignment).items}
        if attempt.assignment in self._course.ids:
            assignment = self._course.assignment(attempt.assignment)
            given.update(assignment.starter("en"), assignment.rubric.files)
        return Anonymiser(
            authors, {*self._book.attempts.file_names(attempt.id), *more_files} - given
        )

    def prepare(self) -> None:
        """Convert the write-ups that have come since the last time, the newest first."""
        attempts = self._book.attempts.after(self._prepared_up_to)
        for attempt in reversed(attempts):
            if self._stopped.is_set():
                return
            if any(map(needs_converting, self._book.attempts.file_names(attempt.id))):
                for item in self._book.rules.outline(attempt.assignment).items:
                    if item.criteria:
                        prepare(self._book.writeups.read(attempt, item), self.converter)
        if attempts:
            self._prepared_up_to = attempts[-1].id

    def _keep_preparing(self) -> None:
        seconds = _SECONDS_BETWEEN_LOOKS
        while not self._stopped.wait(seconds):
            try:
                self.prepare()
                seconds = _SECONDS_BETWEEN_LOOKS
            except Exception:  # meanwhile, each write-up is converted when it is opened
                _log.exception("Write-ups could not be converted ahead.")
                seconds *= 2
