import pytest

from grader.batch.identity import enter, settle
from grader.batch.layouts import Delivery
from grader.errors import UserError
from grader.gradebook import Alias, Gradebook, Student


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path, create=True) as book:
        aliases = [Alias("canvas", "11"), Alias("github", "user-one")]
        book.roster.enrol(Student("s001", "Student 001"), aliases, who="test")
        for id, name in [("S002", "Student 002"), ("s003", "Twin, A"), ("s004", "A Twin")]:
            book.roster.enrol(Student(id, name), who="test")
        yield book


def delivery(platform, value, name=""):
    alias = Alias(platform, value, "lab1" if platform == "moodle" else "")
    return Delivery(f"{value}.zip", alias, [], name)


def students(book, *deliveries):
    return [claim.student for claim in settle(deliveries, book)]


@pytest.mark.parametrize(
    ("given", "student"),
    [
        (("canvas", "11", "anything"), "s001"),
        (("github", "user-one"), "s001"),
        (("folder", "user-one"), "s001"),
        (("folder", "s002"), "S002"),
        (("chaoxing", "s003", "学生"), "s003"),
        (("canvas", "12", "002student"), "S002"),
        (("moodle", "21", "Student 002"), "S002"),
        (("moodle", "22", "A Twin"), "moodle-lab1-22"),  # two on the roster have this name
        (("canvas", "13", "001student"), "canvas-13"),  # s001 is another Canvas user
        (("github", "s001"), "github-s001"),  # s001 is another GitHub user
        (("folder", "1"), "1"),
    ],
)
def test_whose_work_it_is(book, given, student):
    claims = settle([delivery(*given)], book)
    assert claims[0].student == student
    enter(claims, book, "test")
    assert students(book, delivery(*given)) == [student]


def test_namesakes_in_a_download_are_not_matched_by_name(book):
    both = [delivery("moodle", id, "Student 002") for id in ("21", "22")]
    assert students(book, *both) == ["moodle-lab1-21", "moodle-lab1-22"]


def test_a_match_by_name_is_in_the_audit_record(book):
    enter(settle([delivery("moodle", "21", "Student 002")], book), book, "teacher")
    assert book.roster.owner(Alias("moodle", "21", "lab1")) == "S002"
    assert any("this name" in entry.why for entry in book.audit.entries())


@pytest.mark.parametrize(
    "names", [("s9", "s9"), ("s9", "S9"), ("s001", "user-one"), ("s002", "S002"), ("s9", "ｓ９")]
)
def test_colliding_ids_are_refused(book, names):
    with pytest.raises(UserError, match=f"`{names[0]}.zip`, `{names[1]}.zip`"):
        students(book, *(delivery("folder", name) for name in names))
