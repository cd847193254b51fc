"""The plain CSV, report packs, and what keeps cells text."""

import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.exports import pack_reports, plain_csv
from grader.exports.cells import as_text, from_text, write_csv
from grader.gradebook import Alias, Student, parse_deadline


def by_id(rows):
    return {row[0]: dict(zip(rows[0], row, strict=True)) for row in rows[1:]}


@pytest.mark.parametrize("code", [60, "hidden", "error", None])
def test_no_number_goes_out_for_a_grade_that_is_not_final(room, export, reasons, code):
    room.hand_in("s001", 45.5, "")
    room.hand_in("s002", code)
    rows, outcome = export(plain_csv, ["hw01"])
    final, unsettled = by_id(rows)["s001"], by_id(rows)["s002"]
    assert (final["status"], final["score"], final["item:code"]) == ("final", "75.5", "45.5")
    assert unsettled["score"] == unsettled["percent"] == unsettled["item:theory"] == ""
    assert (outcome.exported, list(reasons(outcome))) == (1, ["s002", "s003"])


def test_the_course_total_skips_excused_and_optional_work_and_keeps_weights(room, book, export):
    for student in ("s001", "s002", "s003"):
        room.hand_in(student, 30, "")
    room.hand_in("s001", 0, "", id="hw02")
    due = parse_deadline("2020-01-01 10:00", "UTC")
    book.rules.change("hw02", dropped=["code"], due=due, who="staff")
    book.rules.allow("hw02", "s002", excused=True, who="staff")

    def totals(**options):
        rows = by_id(export(plain_csv, [], **options)[0]).values()
        return [(row["total"], row["percent"]) for row in rows]

    assert totals() == [("135", "67.5"), ("60", "60"), ("", "")]
    assert totals(missing_zero=True)[2] == ("60", "30")
    book.rules.change("hw02", optional=True, who="staff")
    assert totals(missing_zero=True) == [("60", "60")] * 3


def test_missing_work_is_not_zero_while_there_is_still_time(book, export):
    book.rules.change("hw01", due=parse_deadline("2020-01-01 10:00", "UTC"), who="staff")
    book.rules.allow("hw01", "s001", due=parse_deadline("2999-01-01 10:00", "UTC"), who="staff")
    rows, _outcome = export(plain_csv, [], missing_zero=True)
    assert "hw02" not in rows[0]
    assert [row["hw01"] for row in by_id(rows).values()] == ["", "0", "0"]


@pytest.mark.parametrize("due", [None, parse_deadline("2999-01-01 10:00", "UTC")])
@pytest.mark.parametrize("missing_zero", [False, True])
def test_one_early_hand_in_neither_zeroes_nor_blanks_the_others(room, export, due, missing_zero):
    for student in ("s001", "s002", "s003"):
        room.hand_in(student, 60, "")
    room.book.rules.change("hw02", due=due, who="staff")
    room.hand_in("s001", 30, "", id="hw02")
    rows, outcome = export(plain_csv, [], missing_zero=missing_zero)
    found = [(row["hw02"], row["total"], row["percent"]) for row in by_id(rows).values()]
    assert found == [("60", "150", "75"), ("", "90", "90"), ("", "90", "90")]
    assert outcome.by_reason() == [("hw02", "nothing handed in", ["s002", "s003"])]
    assert any("hw02 has no deadline" in str(note) for note in outcome.notes) == (due is None)


def test_names_stay_text_and_ids_keep_their_zeros(book, export):
    book.roster.enrol(Student("007", "=1+1", "@x", "-A"), who="staff")
    assert export(plain_csv, ["hw01"])[0][1][:4] == ["007", "'=1+1", "'@x", "'-A"]


@given(st.text("=+-@'\t\r\n ;,\"a1("))
def test_any_cell_is_inert_and_comes_back(cell):
    out = io.BytesIO()
    write_csv([["x", as_text(cell)]], out, bom=False)
    (row,) = csv.reader(io.StringIO(out.getvalue().decode(), newline=""))
    assert from_text(row[1]) == cell
    assert not row[1].lstrip().startswith(("=", "@", "+a", "-a", "+(", "-("))


def packed(book, layout):
    out = io.BytesIO()
    outcome = pack_reports(book, "hw01", layout, out)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}, outcome


def test_a_canvas_pack_names_the_last_submission(room, book, reasons):
    book.rules.change("hw01", counts="best", who="staff")
    room.hand_in("s001", 60, "", original_names=["student001_42_900_hw_1_2.py"])
    room.hand_in("s001", 10, "", original_names=["student001_LATE_42_901_hw_1_2.py"])
    room.hand_in("s002", original_names=["student002_43_902_hw.py"])
    room.hand_in("s003", 60, "", original_names=["student003_44_text.html"])
    files, outcome = packed(book, "canvas")
    assert list(files) == ["student001_LATE_42_901_report.html"]
    assert "Student 001" in files["student001_LATE_42_901_report.html"]
    assert reasons(outcome) == {
        "s002": "awaiting review",
        "s003": "handed in no file through this platform",
    }


def test_a_moodle_pack_uses_its_folders(room, book):
    room.hand_in("s001", 60, "", original_names=["学生 1_42_assignsubmission_file_"])
    room.hand_in("s002", 60, "", original_names=["../B_43_assignsubmission_file_hw.py"])
    room.hand_in("s003", 60, "")
    book.roster.add_alias("s003", Alias("moodle", "44", "hw01"), who="staff")
    assert list(packed(book, "moodle")[0]) == [
        f"{name}_assignsubmission_file/report.html"
        for name in ("学生 1_42", "B_43", "Participant_44")
    ]
    assert list(packed(book, "folders")[0]) == [f"s00{n}/report.html" for n in (1, 2, 3)]


def test_the_command_lists_what_it_left_out_and_overwrites_no_input(room, book, tmp_path):
    room.hand_in("s001", 60, "")
    out = tmp_path / "out.csv"
    shown = room.run("export", "hw01", "--out", out)
    assert "Exported: 1. Left out: 2." in shown and "nothing handed in: s002, s003" in shown
    written = out.read_bytes()
    assert "is an input" in room.run("export", "hw01", "--canvas", out, "--out", out, status=2)
    assert "is an input" in room.run("export", "--out", book.path, status=2)
    assert "no assignment" in room.run("export", "hw99", "--out", out, status=2)
    assert out.read_bytes() == written
    assert not list(tmp_path.glob(".out*"))


def test_work_under_a_mistyped_id_is_pointed_out(room, book, export):
    room.hand_in(book.roster.admit("s01").id, 60, "")
    note, no_zero = export(plain_csv, ["hw01"], missing_zero=True)[1].notes
    assert "no 0 for" in str(no_zero)
    assert "outside the roster: s01" in str(note)
