"""Work in a download whose owner is not known, and who might own it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from msgspec.structs import replace

from grader.gradebook import Alias, Gradebook, Student
from grader.lms import BY_ALIAS, PLATFORMS
from grader.lms.identity import Directory, folded


class Unmatched:
    """`names` has what a platform's sheet calls each student, which its downloads repeat."""

    def __init__(self, book: Gradebook, assignment_id: str, names: Mapping[str, str]) -> None:
        self._book, self._assignment_id = book, assignment_id
        self._anyone = False
        self._named: set[str] = set()
        self._accounts: set[tuple[str, str]] = set()
        directory = Directory(book, assignment_id)
        unmatched_names = book.hand_ins.left_out(assignment_id)
        for stranger in book.roster.strangers(assignment_id):
            student = book.roster.get(stranger)
            if not book.rules.allowance(assignment_id, stranger).excused:
                self._add(student, directory)
                if self._is_typed(student):
                    unmatched_names.append(stranger)
        self._names = folded("\n".join(unmatched_names))
        self._has_teamwork = any(
            self._may_be_teamwork(book.roster.get(author), names)
            for author in book.attempts.authors(assignment_id)
        )

    def might_be_of(self, student: Student, *in_sheet: Alias) -> bool:
        if self._anyone or student.id in self._named:
            return True
        roster, place = self._book.roster, (self._assignment_id, student.id, student.id)
        if self._has_teamwork and not self._book.teams.between(*place):
            return True
        aliases = [*roster.aliases(student.id), *in_sheet]
        if self._accounts - {(alias.platform, alias.assignment) for alias in aliases}:
            return True
        names = (student.id, student.name, student.email, *(alias.value for alias in aliases))
        return bool(self._names) and any(
            re.search(rf"(?<![a-z0-9]){re.escape(folded(name))}(?![a-z0-9])", self._names)
            for name in filter(None, names)
        )

    def _add(self, stranger: Student, directory: Directory) -> None:
        """Work under a platform's account could be that of anyone whose account is unknown."""
        accounts = {
            (alias.platform, alias.assignment)
            for alias in self._book.roster.aliases(stranger.id)
            if BY_ALIAS[alias.platform].has_accounts
            and alias.assignment in ("", self._assignment_id)
        }
        self._accounts |= accounts
        if not accounts:
            ids = directory.ids_in(stranger.id)
            self._named.update(ids)
            self._anyone |= not ids

    def _is_typed(self, stranger: Student) -> bool:
        """Whether their id comes from a file's name, and so may hold somebody's."""
        aliases = self._book.roster.aliases(stranger.id)
        return not any(BY_ALIAS[alias.platform].has_own_ids for alias in aliases)

    def _may_be_teamwork(self, author: Student, names: Mapping[str, str]) -> bool:
        place = self._assignment_id, author.id
        if self._book.teams.members(author.id):
            return False
        author = replace(author, name=names.get(author.id) or author.name)
        is_possible = any(
            PLATFORMS[attempt.source].may_be_teamwork(attempt.original_names, author)
            for attempt in self._book.attempts.history(*place)
            if attempt.source in PLATFORMS
        )
        return is_possible and (author.on_roster or not self._book.rules.allowance(*place).excused)
