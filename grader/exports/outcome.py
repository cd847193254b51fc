"""What an export did, and what it did not."""

from __future__ import annotations

from dataclasses import dataclass, field

from grader.gradebook import STATES, Grade, Gradebook
from grader.text import Text, _, advice, listed


@dataclass(frozen=True)
class Omission:
    student: str
    assignment: str
    reason: Text


@dataclass
class Outcome:
    exported: int = 0
    left_out: list[Omission] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)

    def count(self, grade: Grade) -> None:
        self.exported += 1
        if not grade.is_published:
            note = _(
                "{assignment} has marks that students cannot see yet, and they count here. "
                "{advice}",
                advice=advice(
                    _("Publish them with `grade review --publish`."),
                    page=_("Publish them on the list of write-ups."),
                ),
                assignment=grade.assignment,
            )
            if str(note) not in map(str, self.notes):
                self.notes.append(note)
        if grade.lapsed:
            note = _(
                "{student}, {assignment}: an override was for other work, and no longer applies.",
                student=grade.student.id,
                assignment=grade.assignment,
            )
            self.notes.append(note)

    def mention_outsiders(self, book: Gradebook, assignment_id: str) -> None:
        """Dropped students, and strangers, whose work may be that of someone who seems missing."""
        if dropped := sorted(book.attempts.authors(assignment_id) & set(book.roster.dropped())):
            note = _(
                "{assignment} has work from dropped students, which is left out: {ids}.",
                assignment=assignment_id,
                ids=listed(dropped),
            )
            self.notes.append(note)
        strangers = book.roster.strangers(assignment_id)
        if strangers and any(
            grade.state == "missing" and grade.is_expected for grade in book.grades(assignment_id)
        ):
            note = _(
                "{assignment} has work from outside the roster: {ids}. If it is that of a student "
                "counted as missing, {advice}.",
                advice=advice(
                    _("use `grade roster --join`"), page=_("give it to them on the page of that id")
                ),
                assignment=assignment_id,
                ids=listed(strangers),
            )
            self.notes.append(note)

    def by_reason(self) -> list[tuple[str, str, list[str]]]:
        """Each assignment and reason, with the students who were left out for it."""
        groups: dict[tuple[str, str], list[str]] = {}
        for each in self.left_out:
            groups.setdefault((each.assignment, str(each.reason)), []).append(each.student)
        return [(*key, students) for key, students in sorted(groups.items())]

    def omit(self, grade: Grade, reason: Text | None = None) -> None:
        """The reason is the grade's state, unless another is given."""
        omission = Omission(grade.student.id, grade.assignment, reason or STATES[grade.state])
        self.left_out.append(omission)
