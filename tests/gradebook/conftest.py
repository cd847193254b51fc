"""A real gradebook over a small course, with results made to order."""

import pytest
from click.testing import CliRunner

from grader.cli import grade as command_group
from grader.course import load_course
from grader.gradebook import Gradebook, Student, parse_time, write_report
from grader.intake import Submission
from grader.result import ItemResult, Result

RUBRIC = """
title: Sums
points: 100
items:
  - {id: code, title: Code, points: 60}
  - {id: theory, title: Theory, points: 30}
  - id: writeup
    title: Write-up
    points: 10
    review:
      criteria:
        - {id: idea, text: States the idea, points: 6}
        - {id: proof, text: Gives a proof, points: 4}
"""


class Classroom:
    """Three students, hw01 and hw02. `hand_in` stands in for the checks."""

    def __init__(self, root):
        self.root = root / "course"
        (self.root / "assignments").mkdir(parents=True)
        (self.root / "rubrics").mkdir()
        (self.root / "assignments/course.yaml").write_text("title: Course", encoding="utf-8")
        (self.root / "assignments/hw01/starter").mkdir(parents=True)
        (self.root / "assignments/hw01/starter/writeup.md").write_bytes(b"Write here.")
        self.folder = root / "grades"
        self.book = Gradebook(self.folder, create=True)
        for id in ("hw01", "hw02"):
            self.publish(RUBRIC, id)
        for number in ("001", "002", "003"):
            student = Student(f"s{number}", f"Student {number}", f"s{number}@example.edu")
            self.book.roster.enrol(student, who="staff")

    def publish(self, rubric, id="hw01"):
        (self.root / f"rubrics/{id}.yaml").write_text(rubric, encoding="utf-8")
        self.book.versions.register(load_course(self.root).assignment(id))

    def revise(self, old="title: Sums", new="title: More sums"):
        self.publish(RUBRIC.replace(old, new))

    def hand_in(self, student, code=60, writeup="Words.", *, id="hw01", at=None, files=(), **more):
        files = {"hw.py": f"x = {code!r}".encode(), **dict(files)}
        if writeup:
            files["writeup.md"] = writeup.encode()
        more = {"source": "folder", "submitted_at": at and parse_time(at, "UTC"), **more}
        attempt = self.book.attempts.add(id, student, Submission(files), **more)
        if code is not None:
            self.check(attempt, code)
        return attempt

    def check(self, attempt, code):
        """`code` is that item's score, or its status."""
        id = attempt.assignment
        outline = self.book.versions.held(id) or self.book.rules.outline(id)
        written = "writeup.md" in self.book.attempts.submission(attempt.id).files
        values = {"code": code, "theory": 30, "writeup": "pending" if written else 0}
        items = []
        for item in outline.items:
            value = values[item.id]
            graded = "passed" if value == item.points else "failed"
            status, score = (value, 0) if isinstance(value, str) else (graded, value)
            items.append(
                ItemResult(
                    id=item.id,
                    title=item.title,
                    status=status,
                    score=score,
                    max_score=item.points,
                    criteria=item.criteria,
                )
            )
        result = Result(assignment=outline.id, title=outline.title, course_version=outline.version)
        self.book.results.save(attempt, result.with_items(items))
        write_report(self.book, outline.id, attempt.student)

    def work(self, student, item="writeup", id="hw01"):
        return {each.id: each.work for each in self.book.grade(id, student).counted.items}[item]

    def review(self, student, comment="", *, revision=0, who="marker", **scores):
        place = "hw01", student, "writeup", self.work(student)
        return self.book.marks.save_review(*place, scores, comment, revision=revision, who=who)

    def outcome(self, student, id="hw01"):
        grade = self.book.grade(id, student)
        return grade.state, grade.score

    def run(self, command, *arguments, status=0):
        words = [command, self.folder, *arguments, "--course", self.root]
        ran = CliRunner().invoke(command_group, map(str, words), env={"GRADE_USER": "teacher"})
        assert ran.exit_code == status, ran.output
        return ran.output


@pytest.fixture
def room(tmp_path):
    classroom = Classroom(tmp_path)
    with classroom.book:
        yield classroom


@pytest.fixture
def book(room):
    return room.book
