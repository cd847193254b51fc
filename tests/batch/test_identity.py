import pytest

from grader.errors import UserError
from grader.gradebook import Alias, Gradebook, Student
from grader.lms import Delivery
from grader.lms.identity import settle
from grader.operations import Context
from grader.operations.batch import enter
from grader.operations.roster_file import RosterFile
from grader.operations.roster_import import import_roster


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
        (("canvas", "12", "002student"), "canvas-12"),  # it may be a namesake of S002
        (("moodle", "21", "Student 002"), "moodle-lab1-21"),
        (("github", "s001"), "github-s001"),  # s001 is another GitHub user
        (("folder", "1"), "1"),
    ],
)
def test_whose_work_it_is(book, given, student):
    claims = settle([delivery(*given)], book)
    assert claims[0].student == student
    enter(claims, book, "lab1")
    assert students(book, delivery(*given)) == [student]


@pytest.mark.parametrize(
    "sheet",
    [
        "Identifier,Full name,Email address,Last modified (grade)\nParticipant 21,N,{},-",
        "标识符,全名,电子邮件地址,状态,成绩,最高成绩\n参与者21,学生,{},已提交,,20.00",
        "ID;Name;E-Mail-Adresse;Status;Bewertung\nTeilnehmer/in21;N;{};Abgegeben;",
    ],
)
def test_moodles_worksheet_says_who_a_participant_is(book, sheet):
    book.roster.enrol(Student("s005", email="s005@example.edu"), who="test")
    work = delivery("moodle", "21", "Student 002")
    enter(settle([work], book), book, "lab1")
    data = sheet.format("s005@example.edu").encode()
    assert import_roster(Context(book, "test"), RosterFile("sheet.csv", data, "lab1")).added == []
    assert students(book, work) == ["s005"]


def test_a_plain_roster_is_not_taken_for_a_worksheet(book):
    data = b"id,name,email,section,github\ns008,N,n@example.edu,A,user-eight"
    import_roster(Context(book, "test"), RosterFile("roster.csv", data, "lab1"))
    assert book.roster.aliases("s008") == [Alias("github", "user-eight")]


@pytest.mark.parametrize(
    "names", [("s9", "s9"), ("s9", "S9"), ("s001", "user-one"), ("s002", "S002"), ("s9", "ｓ９")]
)
def test_colliding_ids_are_refused(book, names):
    with pytest.raises(UserError, match=f"`{names[0]}.zip`, `{names[1]}.zip`"):
        students(book, *(delivery("folder", name) for name in names))
