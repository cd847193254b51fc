"""Rosters from each source, aliases, and ids as folder names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.errors import UserError
from grader.gradebook import Alias, Student
from grader.intake.values import read_number
from grader.operations import Context
from grader.operations.roster_file import RosterFile
from grader.operations.roster_import import import_roster


def load(book, text, encoding="utf-8", **options):
    return import_roster(
        Context(book, "staff"), RosterFile("roster.csv", text.encode(encoding), **options)
    )


@pytest.mark.parametrize(
    ("text", "alias"),
    [
        ("id,name,email,github\n007,Student 7,a@example.edu,User-7", Alias("github", "user-7")),
        ("Spring class\n\nName;Student ID;Canvas\nStudent 7;007;42\n;;", Alias("canvas", "42")),
        (
            "Student,ID,SIS User ID,SIS Login ID,Section,hw01 (5)\n    Points Possible,,,,,100\n"
            'Student 7,42,007,u7,A,\n"Student, Test",99,,3f9a,A,',
            Alias("canvas", "42"),
        ),
        (
            '"identifier","github_username","github_id","name"\n"007","u7","1","Student 7"',
            Alias("github", "u7"),
        ),
        (
            "username,first_name,last_name,email,section,github_id,role\n"
            "007,Student,7,,,1,student\nstaff-1,,,,,2,teacher",
            Alias("github", "007"),
        ),
        (
            "Identifier,Full name,ID number,Email address,Grade,Last modified (grade)\n"
            "Participant 42,Student 7,007,a@example.edu,,-",
            Alias("moodle", "42", "hw01"),
        ),
    ],
)
def test_each_kind_of_roster_gives_the_same_student(book, text, alias):
    assert len(load(book, text, assignment_id="hw01").added) == 1
    assert book.roster.get("007").name == "Student 7"
    assert book.roster.owner(alias) == "007"
    assert len(load(book, text, assignment_id="hw01").added) == 0


def test_a_roster_from_chinese_excel(book):
    load(book, "序号,学号,姓名,班级\n1,02027001,学生一,一班\n2,02027002,学生二,二班\n", "gb18030")
    assert book.roster.get("02027002") == Student(
        "02027002", "学生二", "", "二班", True, "02027002"
    )


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("123,A,", "leading zeros"),
        ("S001,A,", "letter case"),
        ("2.02701E+11,A,", "as a number"),
        ("x,A,\nx,B,", "also on line 3"),
        ("x,A,same\ny,B,SAME", "belongs to `x`"),
        (",A,", "no student id"),
        ("x,Family, Given,user", "more cells"),
    ],
)
def test_a_doubtful_roster_is_refused_whole(book, rows, reason):
    load(book, "id\n00123")
    before = book.roster.students()
    with pytest.raises(UserError, match=rf"roster.csv, line \d.*{reason}"):
        load(book, f"id,name,github\nfine,F,\n{rows}")
    assert book.roster.students() == before


def test_a_first_roster_that_lost_zeros_is_noticed(book):
    assert "lost leading zeros: 27001." in str(load(book, "id\n27001\n127002").notes[0])


def test_an_alias_added_later_joins_up_earlier_work(room, book):
    stranger = book.roster.admit("canvas-42", Alias("canvas", "42"))
    room.hand_in(stranger.id, alias=Alias("canvas", "42"))
    room.review(stranger.id, idea=6, proof=2)
    room.hand_in(book.roster.admit("user-2").id, 30, "")
    load(book, "id,canvas,github\ns001,42,\ns002,,user-2")
    assert [room.outcome(id) for id in ("s001", "s002")] == [("final", 98), ("final", 60)]
    assert sorted(path.name for path in (book.folder / "hw01").iterdir()) == ["s001", "s002"]
    assert "review" in [entry.action for entry in book.audit.entries(student="s001")]


def test_students_are_never_merged(book):
    with pytest.raises(UserError, match="another student has that id"):
        book.roster.admit("s001", Alias("canvas", "42"))
    with pytest.raises(UserError, match="cannot be joined"):
        book.roster.join("s001", "s002", who="staff")


def test_a_moodle_id_holds_for_one_assignment(book):
    book.roster.add_alias("s001", Alias("moodle", "7", "hw01"), who="staff")
    book.roster.add_alias("s002", Alias("moodle", "7", "hw02"), who="staff")
    assert book.roster.owner(Alias("moodle", "7", "hw01")) == "s001"
    with pytest.raises(UserError, match="--assignment"):
        load(book, "id,moodle\ns001,8")


def test_a_wrong_alias_can_be_moved_with_its_work(room, book):
    room.run("roster", "--alias", "s001", "canvas:42")
    room.hand_in("s001", 10, "", alias=Alias("canvas", "42"))
    assert "belongs to `s001`" in room.run("roster", "--alias", "s002", "canvas:42", status=2)
    room.run("roster", "--alias", "s002", "canvas:42", "--move")
    assert [room.outcome(id) for id in ("s001", "s002")] == [("missing", 0), ("final", 40)]
    assert [path.name for path in (book.folder / "hw01").iterdir()] == ["s002"]


def test_every_id_gets_a_safe_folder_of_its_own(room, book):
    ids = ["../x", "..", "a/b", "a_b", "a\\b", "S001", "NUL", "x.", "é", "e\u0301", "学" * 200]
    for id in ids:
        room.hand_in(book.roster.admit(id).id)
    names = [path.parent.name for path in (book.folder / "hw01").glob("*/report.html")]
    assert len({name.casefold() for name in [*names, "s001", "nul"]}) == len(ids) + 2
    assert "a_b" in names


@given(st.integers(0, 99_999), st.sampled_from(".,"))
def test_a_number_reads_the_same_with_either_decimal_mark(hundredths, mark):
    assert read_number(f"{hundredths // 100}{mark}{hundredths % 100:02}") == hundredths / 100


@pytest.mark.parametrize("cell", ["", "1,000", "nan", "inf", "1e3", "3/4", "50%", "4-Mar", "1,2,3"])
def test_what_is_not_plainly_a_number_is_none(cell):
    assert read_number(cell) is None


def test_ids_typed_in_full_width_and_a_total_row(book):
    assert len(load(book, "id,name,canvas\n００７,A,４２\nTotal,,42").added) == 1
    assert book.roster.owner(Alias("canvas", "42")) == "007"
    with pytest.raises(UserError, match="no Canvas id"):
        load(book, "id,canvas\n008,#N/A")


def test_an_id_that_lost_its_zeros_can_be_corrected(room, book):
    load(book, "id\n123")
    room.hand_in("123", 60, "")
    room.run("roster", "--remove", "123")
    load(book, "id\n00123")
    room.run("roster", "--join", "00123", "123")
    assert room.outcome("00123") == ("final", 90)


def test_a_platforms_sheet_puts_nobody_on_the_roster_twice(book):
    def load(login):
        sheet = f'Student,ID,SIS User ID,SIS Login ID,Section\n"001, Student",41,,{login},A'
        return import_roster(Context(book, "staff"), RosterFile("canvas.csv", sheet.encode()))

    with pytest.raises(UserError, match="`u1` has the name of `s001`"):
        load("u1")
    assert len(load("s001@example.edu").added) == 0
    assert book.roster.owner(Alias("canvas", "41")) == "s001"
    assert len(load("u1").added) == 0


@pytest.mark.parametrize("header", ["SID,Name,Email", "学号,姓名,电子邮箱"])
def test_other_headers_for_the_id_and_the_address(book, header):
    load(book, f"{header},Role\n71,A,a@example.edu,Student\n,B,b@example.edu,Instructor")
    assert book.roster.get("71").email == "a@example.edu"


@pytest.mark.parametrize("encoding", ["cp1252", "gbk"])
def test_a_garbled_name_never_replaces_a_good_one(book, encoding):
    load(book, "id,name\n1,郑伟")
    data = "id,name\n1,郑伟".encode(encoding, errors="replace")
    import_roster(Context(book, "staff"), RosterFile("roster.csv", data))
    assert book.roster.get("1").name == "郑伟"


@pytest.mark.parametrize(
    ("name", "encoding"), [("郑伟", "gbk"), ("陆平", "gbk"), ("谢小", "gbk"), ("陳大文", "big5")]
)
def test_a_suspect_name_is_shown_before_it_is_saved(room, book, tmp_path, name, encoding):
    (tmp_path / "roster.csv").write_bytes(f"id,name\n1,{name}".encode(encoding))
    assert "look garbled" in room.run("roster", tmp_path / "roster.csv", "--preview")
    assert "--encoding" in room.run("roster", tmp_path / "roster.csv", status=2)
    assert book.roster.find("1") is None
    room.run("roster", tmp_path / "roster.csv", "--encoding", encoding)
    assert book.roster.get("1").name == name


@pytest.mark.parametrize("name", ["Zoë Łęcka", "Nguye\u0302\u0303n", "Дмитрий", "Hawaiʻi", "مُحَمَّد"])
def test_real_names_are_not_taken_for_garbled(book, name):
    load(book, f"id,name\ns001,{name}")
    assert book.roster.get("s001").name == name


def test_a_preview_starts_no_gradebook(grade, tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\ns009,New")
    ran = grade("roster", "new", "roster.csv", "--preview", "--assignment", "hw01", cwd=tmp_path)
    assert ran.stdout.split()[:3] == ["+", "s009", "New"], ran.stderr
    assert not (tmp_path / "new").exists()


def test_the_command_lists_each_change_and_a_preview_saves_none(room, book, tmp_path):
    room.hand_in(book.roster.admit("user-1").id)
    (tmp_path / "roster.csv").write_text("id,name,github\ns001,Other,user-1\ns009,New,")
    entries = list(book.audit.entries())
    preview = room.run("roster", tmp_path / "roster.csv", "--preview")
    assert list(book.audit.entries()) == entries
    assert (book.folder / "hw01/user-1/report.html").is_file()
    shown = room.run("roster", tmp_path / "roster.csv")
    assert preview.startswith(shown)
    assert [" ".join(line.split()) for line in shown.splitlines()[:4]] == [
        "+ s009 New",
        "~ s001 Name Student 001 -> Other",
        "~ s001 Aliases github:user-1",
        "~ s001 Work filed under user-1 -> s001",
    ]
