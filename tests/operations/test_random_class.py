"""A class goes through random events, and never has a final grade that the rules do not allow.

The operations, the gradebook and the grader are real. `Ledger` restates the rules on its own.
"""

import math
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from grader.course import Course
from grader.disclosure import Audience
from grader.gradebook import WHOLE, Gradebook
from grader.gradebook.feedback import shown_grade
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.intake.merging import NoWorkError
from grader.operations import (
    Context,
    NotPermitted,
    Permission,
    marks,
    regrades,
    reviews,
    roster,
    rules,
)
from grader.operations.hand_in import ConfirmLate, hand_in
from grader.operations.roster_file import RosterFile
from grader.operations.roster_import import import_roster

RUBRIC = """
title: Doubling
points: 100
items:
  - {id: double, title: Doubling, points: 50}
  - {id: claim, title: A claim, points: 30}
  - {id: why, title: Why, points: 20, review: {criteria: [{id: why, text: Why., points: 20}]}}
"""
CHECKS = '''
from grader.checks import check, expect

@check("double")
def test_double(student):
    """`double` doubles."""
    expect(student.double(21), 42)

@check("claim")
def test_claim(answers):
    """The number is right."""
    expect(answers["claim"].integer(), KEY)
'''
STARTER = {
    "solution.py": b"def double(x):\n    raise NotImplementedError\n",
    "answers.yaml": b"claim: TODO\n",
    "writeup.md": b"# Why it works\n",
}
NOT_WORK = [{"handout.md": b"# Doubling"}, {"solution.py": b"def triple(x): ..."}, STARTER]
DUE, DAY, LIMIT = datetime(2020, 1, 3, tzinfo=UTC), timedelta(days=1), 6


@dataclass(frozen=True)
class Work:
    """Each part is None where it is absent. The code is its file's name and its factor."""

    code: tuple[str, int] | None = None
    claim: int | None = None
    writeup: str | None = None

    def files(self):
        files = {}
        if self.code:
            files[self.code[0]] = b"def double(x):\n    return %d * x\n" % self.code[1]
        if self.claim:
            files["answers.yaml"] = b"claim: %d\n" % self.claim
        if self.writeup:
            files[self.writeup] = f"My reasons, in {self.writeup}.".encode()
        return files

    def over(self, before):
        return replace(before, **{part: new for part, new in vars(self).items() if new})


@dataclass
class Ledger:
    """What one student handed in, and what staff decided about them."""

    id: str
    attempts: list[tuple[Work, datetime]] = field(default_factory=list)
    marks: dict[str, int] = field(default_factory=dict)  # by write-up
    published: dict[str, int] = field(default_factory=dict)
    overrides: dict[str, int] = field(default_factory=dict)  # by item
    decided_on: dict[str, list[Work]] = field(default_factory=dict)
    due: datetime = DUE
    excused: bool = False
    enrolled: bool = True

    @property
    def works(self):
        return [work for work, _at in self.attempts]

    def penalty(self, work, at):
        """The same work costs what it did when it first came."""
        first = min([at, *(when for each, when in self.attempts if each == work)])
        return min(100, 10 * max(0, math.ceil((first - self.due) / DAY)))

    def score(self, work, at, key, unread=None, code_points=None):
        """With a write-up that nobody has read, None unless it is given `unread` points."""
        read = self.marks.get(work.writeup, unread) if work.writeup else 0
        if code_points is None:
            code_points = 50 * (work.code is not None and work.code[1] == 2)
        if read is None:
            return None
        return max(0, code_points + 30 * (work.claim == key) + read - self.penalty(work, at))

    def allowed(self, counts, key):
        """The final grades that the rules allow now."""
        if self.excused or not self.attempts:
            return set()
        candidates = self.attempts if counts == "best" else self.attempts[-1:]
        if counts == "latest" and any(self.works[-1] not in w for w in self.decided_on.values()):
            return set()
        most = max(self.score(*each, key, unread=20) for each in candidates)
        best = [each[0] for each in candidates if self.score(*each, key, unread=20) == most]
        if list(self.overrides) == [WHOLE] and not set(best) & set(self.decided_on[WHOLE]):
            return set()
        if WHOLE in self.overrides:
            return {self.overrides[WHOLE]}
        if "double" in self.overrides:
            points = self.overrides["double"]
            seen = [each for each in candidates if each[0] in self.decided_on["double"]]
            return {self.score(*each, key, code_points=points) for each in seen} - {None}
        return {self.score(*each, key) for each in candidates} & {most}


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    """The course with each answer key, and a function that grades by it."""

    def edition(key):
        root = tmp_path_factory.mktemp("course")
        files = {
            "assignments/course.yaml": b"title: Toy",
            "assignments/toy/test_hidden.py": CHECKS.replace("KEY", str(key)).encode(),
            "rubrics/toy.yaml": RUBRIC.encode(),
            "rubrics/other.yaml": RUBRIC.encode(),
            "assignments/other/starter/solution.py": b"def triple(x): pass",
            **{f"assignments/toy/starter/{name}": data for name, data in STARTER.items()},
        }
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        grader, results = stack.enter_context(Grader(Course(root), own_work=True)), {}

        def grade(work):
            if work.hash not in results:
                results[work.hash] = grader.grade("toy", work)
            return results[work.hash]

        return grader.course.assignment("toy"), grade

    with ExitStack() as stack:
        yield {key: edition(key) for key in (1, 2)}


somebody = st.sampled_from([0, 0, 0, 1])
an_item = st.sampled_from([WHOLE, "double"])
uploads = st.builds(
    Work,
    st.sampled_from([None, ("solution.py", 2), ("solution.py", 3), ("mine.py", 2)]),
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, "writeup.md", "report.pdf"]),
).filter(Work.files)


class RandomClass(RuleBasedStateMachine):
    def __init__(self, editions, finals):
        super().__init__()
        self.editions, self.finals = editions, finals
        self.folder = tempfile.TemporaryDirectory()
        self.book = Gradebook(Path(self.folder.name), create=True)
        self.people = [Ledger("s1"), Ledger("s2")]
        self.clock, self.key, self.counts, self.is_graded = DUE - DAY / 2, 1, "latest", True
        rules.register(self.staff, self.toy)
        rules.change_rules(self.staff, "toy", due=DUE, late_percent=10, attempt_limit=LIMIT)
        self.import_the_roster()

    def teardown(self):
        self.book.close()
        self.folder.cleanup()

    @property
    def toy(self):
        return self.editions[self.key][0]

    @property
    def staff(self):
        return Context(self.book, "staff", later=lambda _write_reports: None)

    def send(self, person, files, **options):
        student = replace(self.staff, who=person.id, permissions=Permission.HAND_IN)
        return hand_in(student, self.toy, submission_from_files(files), self.clock, **options)

    @initialize(counts=st.sampled_from(["latest", "best"]), works=st.tuples(uploads, uploads))
    def begin(self, counts, works):
        self.choose_what_counts(counts)
        for hours, work in zip((0, 6), works, strict=True):
            self.upload(0, work, hours, accept_late=False, then="mark")

    @rule(
        who=somebody,
        work=uploads,
        hours=st.sampled_from([30, 1]),
        accept_late=st.sampled_from([True, True, False]),
        then=st.sampled_from(["override", "mark", "mark", "grade", "wait"]),
    )
    def upload(self, who, work, hours, accept_late, then):
        self.clock += timedelta(hours=hours)
        person = self.people[who]
        before = person.attempts[-1] if person.attempts else None
        whole = work.over(before[0] if before else Work())
        is_new = not before or whole != before[0]
        refusal = None
        is_closed = len(person.attempts) == LIMIT or self.clock > person.due + 9 * DAY
        if is_new and (is_closed or not person.enrolled):
            refusal = NotPermitted
        elif before and self.counts == "latest" and not accept_late:
            costs_more = person.penalty(whole, self.clock) > person.penalty(*before)
            refusal = ConfirmLate if costs_more else None
        if refusal:
            with pytest.raises(refusal):
                self.send(person, work.files(), accept_late=accept_late)
            return
        for _retry in range(2):
            done = self.send(person, work.files(), accept_late=accept_late, key=str(self.clock))
        assert self.book.attempts.submission(done.attempt.id).files == whole.files()
        if is_new:
            person.attempts.append((whole, self.clock))
            self.is_graded = False
        if then != "wait":
            self.work_the_queue()
        if then in ("mark", "override"):
            self.mark(who, points=20)
        if then == "override":
            self.override(who, WHOLE if work.claim else "double", points=45)

    @rule(who=somebody, files=st.sampled_from(NOT_WORK))
    def upload_the_wrong_thing(self, who, files):
        with pytest.raises(NoWorkError):
            self.send(self.people[who], files)

    @rule()
    def work_the_queue(self):
        grade, attempts = self.editions[self.key][1], self.book.attempts
        waiting = attempts.queue("toy")
        for attempt in waiting:
            self.book.results.save(attempt, grade(attempts.submission(attempt.id)))
        self.is_graded = True

    @rule(who=somebody, points=st.sampled_from([5, 20]))
    def mark(self, who, points):
        person, counted = self.people[who], self.grade_of(who).counted
        if counted and counted.items:
            files = self.book.attempts.submission(counted.attempt.id).files
            for name in {"writeup.md", "report.pdf"} & set(files):
                place = "toy", person.id, "why", counted.items[-1].work
                revision = self.book.marks.review(*place).revision
                reviews.save_review(self.staff, *place, {"why": points}, revision=revision)
                person.marks[name] = points

    @rule()
    def publish(self):
        reviews.publish(self.staff, "toy")
        for person in self.people:
            person.published = dict(person.marks)

    @rule(who=somebody, item=an_item, points=st.sampled_from([0, 45, None]))
    def override(self, who, item, points):
        """With no points, confirm the override that there is."""
        person = self.people[who]
        if not person.attempts:
            return
        self.work_the_queue()
        if points is not None:
            marks.set_override(self.staff, "toy", person.id, item, points)
            person.overrides[item] = points
        elif item in person.overrides:
            marks.keep_override(self.staff, "toy", person.id, item)
        else:
            return
        counted = self.book.attempts.submission(self.grade_of(who).counted.attempt.id)
        person.decided_on[item] = [work for work in person.works if work.files() == counted.files]

    @rule(who=somebody)
    def remove_overrides(self, who):
        person = self.people[who]
        for item in person.overrides:
            marks.remove_override(self.staff, "toy", person.id, item)
        person.overrides, person.decided_on = {}, {}

    @rule(who=somebody, days=st.sampled_from([0, 2]), excused=st.sampled_from([False, False, True]))
    def allow(self, who, days, excused):
        person = self.people[who]
        person.due, person.excused = DUE + days * DAY, excused
        rules.allow(self.staff, "toy", person.id, due=person.due if days else None, excused=excused)

    @rule(counts=st.sampled_from(["latest", "best"]))
    def choose_what_counts(self, counts):
        rules.change_rules(self.staff, "toy", counts=counts)
        self.counts = counts

    @rule()
    def import_the_roster(self):
        """It lists the dropped too, who stay dropped."""
        rows = "".join(f"{person.id},Student {n}\n" for n, person in enumerate(self.people))
        import_roster(self.staff, RosterFile("roster.csv", f"id,name\n{rows}".encode()))

    @rule(who=somebody, enrolled=st.sampled_from([True, True, False]))
    def drop_or_restore(self, who, enrolled):
        person = self.people[who]
        (roster.restore_student if enrolled else roster.drop_student)(self.staff, person.id)
        person.enrolled = enrolled

    @rule(who=somebody)
    def correct_an_id(self, who):
        person = self.people[who]
        person.id = roster.correct_student(self.staff, person.id, id=f"{person.id}x").id

    @rule(applied=st.sampled_from([True, True, False]))
    def correct_the_key_and_regrade(self, applied):
        """The assignment is closed, so no grade moves before staff apply the regrade."""
        self.work_the_queue()
        before = list(self.book.grades("toy"))
        self.key = 3 - self.key
        self.restart()
        self.work_the_queue()
        regrades.ask_for_regrade(self.staff, self.toy)
        grade, attempts = self.editions[self.key][1], self.book.attempts
        for id in self.book.regrades.to_do("toy"):
            self.book.results.save(attempts.find(id), grade(attempts.submission(id)))
        assert list(self.book.grades("toy")) == before
        if applied:
            regrades.apply_regrade(self.staff, "toy")
        else:
            self.key = 3 - self.key
            self.restart()

    @rule()
    def restart(self):
        self.book.close()
        self.book = Gradebook(Path(self.folder.name))
        rules.register(self.staff, self.toy)

    def grade_of(self, who):
        return self.book.grade("toy", self.people[who].id)

    @invariant()
    def final_grades_are_allowed(self):
        for who, person in enumerate(self.people):
            grade, allowed = self.grade_of(who), person.allowed(self.counts, self.key)
            assert grade.student.on_roster == person.enrolled
            assert grade.attempts_left == LIMIT - len(person.attempts)
            assert {each.item: each.score for each in grade.overrides} == person.overrides
            if grade.is_final:
                assert grade.score in allowed
                self.finals.add(grade.score)
            elif self.is_graded and (self.counts == "latest" or not person.overrides):
                assert not allowed, "a settled grade is not final"

    @invariant()
    def students_see_only_published_marks(self):
        for who, person in enumerate(self.people):
            shown = shown_grade(self.book, self.grade_of(who), Audience.STUDENT)
            for work, standing in zip(person.works, shown.standings, strict=True):
                if work.writeup and standing.items:
                    item = standing.items[-1]
                    seen = None if item.status == "pending" else item.score
                    assert seen == person.published.get(work.writeup)


def test_no_final_grade_breaks_the_rules(editions):
    finals = set()
    options = settings(
        max_examples=25, stateful_step_count=40, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: RandomClass(editions, finals), settings=options)
    assert len(finals) > 8, "the events must reach many final grades"
