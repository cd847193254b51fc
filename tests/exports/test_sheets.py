"""Filling in the sheets that Canvas and Moodle give out."""

import pytest

from grader.errors import UserError
from grader.exports import plain_csv
from grader.gradebook import Alias, Student
from grader.operations import Context
from grader.operations.platform_sheets import fill_sheet

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,HW 1: Sums (51),HW 10 (52),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"001, Student",41,,u1,A,,4.00,80
"002, Student",42,s002,u2,A,13.00,,65
=1+1,43,,S003@example.edu,A,,EX,
"""
MOODLE = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Online text,Last modified (grade),Feedback comments
Participant 41,Student 001,,Submitted,,20.00,Yes,=1+1,-,- good
Participant 42,Student 002,s002@example.edu,Submitted,13.00,20.00,Yes,,-,
Participant 43,Student 003,s003@example.edu,No submission,,20.00,Yes,s001@example.edu,-,
"""
GERMAN = """ID;Vollständiger Name;E-Mail-Adresse;Status;Gruppe;Bewertung;Bestwertung;\
Bewertung kann geändert werden;Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in41;Student 001;;Abgegeben;3;;20,00;Ja;-;
Teilnehmer/in42;Student 002;s002@example.edu;Abgegeben;3;13,00;20,00;Ja;-;
"""
CHINESE = """标识符,全名,电子邮件地址,状态,成绩,最高成绩,成绩可以更改,最后修改（成绩）,反馈评语
参与者41,学生一,,已提交,,20.00,是,-,
参与者42,学生二,s002@example.edu,已提交,13.00,20.00,是,-,
"""


def fill(book, *arguments, **options):
    return fill_sheet(Context(book, "staff"), *arguments, **options)


@pytest.fixture(autouse=True)
def work(room, book):
    book.roster.add_alias("s001", Alias("canvas", "41"), who="staff")
    book.roster.add_alias("s001", Alias("moodle", "41", "hw01"), who="staff")
    room.hand_in("s001", 47, "")
    room.hand_in("s002")


@pytest.fixture
def canvas(export):
    return lambda text, **more: export(fill, "canvas", "hw01", text.encode(), "sheet.csv", **more)


@pytest.fixture
def moodle(export):
    return lambda text, **more: export(fill, "moodle", "hw01", text.encode(), "sheet.csv", **more)


def test_canvas_gets_final_grades_on_its_own_scale_and_keeps_the_rest(canvas, book, reasons):
    book.rules.allow("hw01", "s003", excused=True, who="staff")
    rows, outcome = canvas(CANVAS)
    assert [row[5] for row in rows[1:]] == ["Manual Posting", "20.00", "15.4", "13.00", "EX"]
    assert [row[6] for row in rows[2:]] == ["5.00", "4.00", "", "EX"]
    assert rows[5][0] == "'=1+1"
    assert reasons(outcome) == {"s002": "awaiting review"}


def test_a_changed_grade_is_listed_and_a_zero_replaces_none(room, canvas):
    room.review("s002", idea=6, proof=4)
    rows, outcome = canvas(CANVAS, missing_zero=True)
    assert [row[5] for row in rows[3:]] == ["15.4", "20", "0"]
    assert "s002: 13.00 became 20." in map(str, outcome.notes)
    assert canvas(CANVAS.replace(",,EX", ",7,EX"), missing_zero=True)[0][5][5] == "7"


@pytest.mark.parametrize(("cell", "reason"), [("EX", "excused in"), ("N/A", "not assigned")])
def test_an_exemption_made_in_canvas_stands(canvas, reasons, cell, reason):
    rows, outcome = canvas(CANVAS.replace("u1,A,", f"u1,A,{cell}"))
    assert rows[3][5] == cell and reason in reasons(outcome)["s001"]


def test_canvas_with_semicolons_and_decimal_commas(canvas):
    sheet = "Student;ID;Section;Sums (51)\nPoints Possible;;;1.000,00\nA;41;X;\n"
    assert canvas(sheet, delimiter=";")[0][2] == ["A", "41", "X", "770"]
    assert canvas(sheet.replace("1.000,00", "10,00"), delimiter=";")[0][2][3] == "7,7"


def test_the_column_is_never_guessed(canvas):
    sheet = CANVAS.replace("HW 1: Sums", "Quiz")
    with pytest.raises(UserError, match=r"--column.*Quiz \(51\).*HW 10"):
        canvas(sheet)
    for column in ("quiz", "51", "Quiz (51)"):
        assert canvas(sheet, column=column)[0][3][5] == "15.4"


def test_doubtful_rows_get_no_grade_and_are_listed(room, book, canvas, reasons):
    book.roster.enrol(Student("00777"), who="staff")
    room.hand_in("00777", 60, "")
    rows, outcome = canvas(CANVAS.replace("41,,", "41,s003,") + "B,44,777,,A,,,\nC,45,,,A,,,")
    assert [rows[line][5] for line in (3, 6, 7)] == ["", "", ""]
    assert reasons(outcome)["001, Student (41)"] == "could be any of s001, s003"
    assert "leading zeros" in reasons(outcome)["B (44)"]
    assert reasons(outcome)["C (45)"] == "not in the gradebook"
    assert reasons(outcome)["00777"] == "has no row in the sheet"


def test_two_rows_cannot_share_a_student(canvas):
    with pytest.raises(UserError, match="both seem to be `s002`"):
        canvas(CANVAS + "B,44,s002,,A,,,")


def test_work_under_a_canvas_id_alone_reaches_its_row(room, book, canvas):
    room.hand_in(book.roster.admit("canvas-43", Alias("canvas", "43")).id, 20, "")
    assert canvas(CANVAS, missing_zero=True)[0][5][5] == "10"


def test_moodle_keeps_all_but_the_final_grades(moodle, reasons):
    rows, outcome = moodle(MOODLE)
    assert [row[4] for row in rows[1:]] == ["15.4", "13.00", ""]
    assert rows[1][7:] == ["'=1+1", "-", "- good"]
    assert reasons(outcome) == {"s002": "awaiting review", "s003": "nothing handed in"}


@pytest.mark.parametrize(
    ("sheet", "at", "grades"), [(GERMAN, 5, ["15,4", "19,5"]), (CHINESE, 4, ["15.4", "19.5"])]
)
def test_moodle_in_the_teachers_language(room, moodle, sheet, at, grades):
    room.review("s002", idea=3.5, proof=4)
    rows, outcome = moodle(sheet)
    assert [row[at] for row in rows[1:]] == grades
    assert rows[0] == sheet.splitlines()[0].replace(";", ",").split(",")
    assert outcome.exported == 2


def test_a_grade_locked_in_moodle_is_listed(moodle, reasons):
    assert reasons(moodle(MOODLE.replace("Yes,=", "No,="))[1])["s001"] == "locked in Moodle"


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        (MOODLE.replace("Participant 4", "Participant 9"), "not for hw01"),
        (MOODLE.replace("20.00", "Pass"), "Scales"),
        (CANVAS, "not a Moodle"),
        ("id,name\n1,A", "not a Moodle"),
    ],
)
def test_the_wrong_sheet_is_refused(moodle, canvas, sheet, reason):
    with pytest.raises(UserError, match=reason):
        moodle(sheet)
    with pytest.raises(UserError, match="not a Canvas"):
        canvas(MOODLE)


def test_the_maximum_comes_from_its_own_row_and_halves_round_up(canvas):
    head, points, student = "Student,ID,Section,hw01 (5)\n", "Points Possible,,,12.5\n", "A,41,X,\n"
    assert canvas(head + points + student)[0][2][3] == "9.63"
    assert canvas(head + student + points)[0][1][3] == "9.63"
    assert canvas(head + student + "Total,,,500")[0][1][3] == "77"
    with pytest.raises(UserError, match="not a plain number"):
        canvas(head + "Points Possible,,,n/a\n" + student)


def test_no_zero_for_one_who_may_be_the_author_of_unmatched_work(room, book, export):
    book.roster.admit("canvas-43", Alias("canvas", "43"))
    room.hand_in("canvas-43", 60, "")

    def status():
        rows, _outcome = export(plain_csv, ["hw01"], missing_zero=True)
        return next(row[4:6] for row in rows if row[0] == "s003")

    assert status() == ["missing", ""]
    book.roster.add_alias("s003", Alias("canvas", "44"), who="staff")
    assert status() == ["final", "0"]


def test_unmatched_work_is_not_exported_past_its_students_excusal(room, book, canvas, reasons):
    book.roster.admit("canvas-43", Alias("canvas", "43"))
    room.hand_in("canvas-43", 60, "")
    assert canvas(CANVAS)[0][5][5] == "18"
    book.rules.allow("hw01", "s003", excused=True, who="staff")
    rows, outcome = canvas(CANVAS)
    assert rows[5][5] == ""
    assert "exception for `s003`" in reasons(outcome)["=1+1 (43)"]
