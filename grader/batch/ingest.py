"""Filing a download's work in the gradebook, where it waits to be graded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.batch.discovery import read_work
from grader.course import Assignment
from grader.gradebook import Attempt, Gradebook
from grader.gradebook.stale import changing
from grader.gradebook.times import time_zone
from grader.intake import Submission
from grader.intake.merging import Merged, NoWorkError, merge
from grader.intake.tree import saved_at
from grader.lms import PLATFORMS, Delivery
from grader.lms.identity import Claim
from grader.text import Text

# One write to disk covers this much, so that neither memory nor the write lock is held for long.
_STUDENTS_AT_ONCE = 100
_BYTES_AT_ONCE = 8 * 2**20

_Work = tuple[Claim, Submission, Text | None]


@dataclass
class Ingester:
    """`before_change` is told how many will be added, and raises if they cannot be graded."""

    book: Gradebook
    assignment: Assignment
    path: Path
    layout: str
    language: str
    resets_language: bool
    before_change: Callable[[int], object]
    rereads: bool = True  # work that an earlier release passed over, which may move a grade
    added: int = 0
    authors: set[str] = field(default_factory=set)  # of what was added
    unreadable: list[tuple[str, Text]] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)

    def record(self, claims: Sequence[Claim], on_progress: Callable[[int], object]) -> None:
        changed: list[_Work] = []
        size = 0
        for done, claim in enumerate(claims, 1):
            for new in self._new_attempts(claim):
                changed.append(new)
                size += sum(map(len, new[1].contents.values()))
            on_progress(done)
            if len(changed) >= _STUDENTS_AT_ONCE or size >= _BYTES_AT_ONCE:
                self._add(changed)
                changed, size = [], 0
        self._add(changed)

    def _new_attempts(self, claim: Claim) -> Iterator[_Work]:
        downloads = self._downloads(claim)
        work, problem = read_work(claim.delivery, self.assignment)
        if not claim.delivery.handed_in and self._is_outdated(claim, work, downloads):
            self.outdated.append(claim.student)
            return
        if problem:
            self.unreadable.append((claim.student, problem))
        unseen = [each for each in claim.delivery.earlier if not _same_attempts(each, downloads)]
        for earlier in unseen:
            yield replace(claim, delivery=earlier), *read_work(earlier, self.assignment)
        if claim.delivery.handed_in:
            # The last attempt may keep parts of those that have only now turned up.
            downloads = [] if unseen else _same_attempts(claim.delivery, downloads)
        if not (downloads and self._is_known(claim, work, problem, downloads[-1])):
            yield claim, work, problem

    def _delivered(self, attempt: Attempt) -> str:
        """The hash of the files that came, without those kept from before."""
        if attempt.problem or not PLATFORMS[attempt.source].holds_only_last_upload:
            return attempt.hash
        return self.book.uploads.contents(attempt.id).upload_hash

    def _downloads(self, claim: Claim) -> list[Attempt]:
        """As they arrived. Uploads to the server are left out, so that no rerun displaces one."""
        history = self.book.attempts.handed_in_by(self.assignment.id, claim.student)
        downloads = (attempt for attempt in history if attempt.source in PLATFORMS)
        return sorted(downloads, key=lambda attempt: attempt.id)

    def _is_outdated(self, claim: Claim, work: Submission, downloads: list[Attempt]) -> bool:
        """Whether these very files were recorded before, and other work has come since.

        A student who goes back to earlier work does so in files that were saved afresh.
        """
        same = [attempt for attempt in downloads if self._delivered(attempt) == work.hash]
        if not same or same[-1] is downloads[-1]:
            return False
        return saved_at(claim.delivery.nodes, self.path) <= same[-1].recorded_at.timestamp()

    def _is_known(
        self, claim: Claim, work: Submission, problem: Text | None, last: Attempt
    ) -> bool:
        if self._delivered(last) != work.hash or problem not in (None, last.problem):
            return False
        if self.rereads and last.problem and not problem:
            with suppress(NoWorkError):
                if self._merged(claim, work):
                    return False  # such as a lone PDF, which is the write-up of the code before it
        if last.marked_late and not claim.delivery.late and self.layout == last.source:
            return False  # the platform has since given an extension
        self._refresh(last, claim)
        return True

    def _refresh(self, attempt: Attempt, claim: Claim) -> None:
        names = claim.delivery.original_names
        if names and names != attempt.original_names:
            self.book.attempts.set_original_names(attempt.id, names)
        if self.resets_language and attempt.language != self.language:
            with changing(self.book) as stale:
                self.book.attempts.set_language(attempt.id, self.language)
                stale.add(self.assignment.id, attempt.student)

    def _add(self, changed: list[_Work]) -> None:
        if not changed:
            return
        self.before_change(len(changed))
        with self.book.transaction():
            for each in changed:
                self._file(*each)
        self.added += len(changed)
        self.authors.update(claim.student for claim, _work, _problem in changed)

    def _file(self, claim: Claim, work: Submission, problem: Text | None) -> None:
        delivery, merged = claim.delivery, None
        if not problem:
            try:
                merged = self._merged(claim, work)
            except NoWorkError as error:
                problem = error.describe()
                self.unreadable.append((claim.student, problem))
        attempt = self.book.attempts.add(
            self.assignment.id,
            claim.student,
            merged.submission if merged else work,
            source=self.layout,
            marked_late=delivery.late,
            language=self.language,
            original_names=delivery.original_names,
            alias=None if claim.team else delivery.alias,
            problem=problem,
        )
        if merged:
            self.book.uploads.add(attempt.id, merged.contents)
        if delivery.handed_in:
            self.book.hand_ins.set_clock(attempt.id, delivery.handed_in)
        self.book.hand_ins.settle(self.assignment.id, claim.student, self.layout)
        self.book.teams.gather(self.assignment.id, claim.student)

    def _merged(self, claim: Claim, work: Submission) -> Merged | None:
        if (before := self._before(claim)) is None:
            return None
        return merge(self.assignment, work, self.book.attempts.submission(before.id))

    def _before(self, claim: Claim) -> Attempt | None:
        """The attempt whose parts are kept, where a student may upload only what they fixed."""
        if not PLATFORMS[self.layout].holds_only_last_upload:
            return None
        history = self.book.attempts.handed_in_by(self.assignment.id, claim.student)
        if clock := claim.delivery.handed_in:
            zone = time_zone(self.book.rules.settings(self.assignment.id).zone)
            moment = clock.replace(tzinfo=zone)
            history = [each for each in history if (each.submitted_at or moment) <= moment]
        return next((attempt for attempt in reversed(history) if not attempt.problem), None)


def _same_attempts(delivery: Delivery, downloads: list[Attempt]) -> list[Attempt]:
    """On a platform that dates its attempts, their files' names tell them apart."""
    return [each for each in downloads if each.original_names == delivery.original_names]
