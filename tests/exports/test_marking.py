"""Deductions and drafts against the sheet, which LibreOffice also saves."""

import csv
import io
import os
import runpy
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.errors import UserError
from grader.exports import pack_reports
from grader.gradebook import Deduction, student_view
from grader.operations import Context, OldPage, deductions, reviews

Sheet = runpy.run_path(str(Path(__file__).parent / "test_review.py"))["Sheet"]
QUESTION = "hw01", "writeup"
FULL = {"idea": 6, "proof": 4}


@pytest.fixture
def staff(book):
    return Context(book, "teacher")


@pytest.fixture
def no_proof(staff):
    return deductions.keep_deduction(staff, *QUESTION, Deduction(0, "No proof.", "proof", -3))


@pytest.fixture
def mark(room, staff):
    def save(student, *applied, scores=FULL, comment=""):
        place = "hw01", student, "writeup", room.work(student)
        revision, ids = room.book.marks.review(*place).revision, [each.id for each in applied]
        reviews.save_review(staff, *place, scores, comment, revision=revision, deductions=ids)

    return save


def seen(room, student):
    item = student_view(room.book, room.book.grade("hw01", student)).result.items[-1]
    return item.score, item.comment


def test_a_changed_deduction_reaches_every_attempt_and_publishes_no_draft(
    room, book, staff, mark, no_proof
):
    for student, text in [("s001", "Old."), ("s001", "New."), ("s002", "Other.")]:
        room.hand_in(student, writeup=text)
        mark(student, no_proof)
    assert "Published: 3" in room.run("review", "hw01", "--publish")
    mark("s002", no_proof, comment="A draft.")
    new = replace(no_proof, text="Prove it.", points=1)
    preview = deductions.preview_change(staff, *QUESTION, new)
    room.hand_in("s003")
    mark("s003", no_proof)
    with pytest.raises(OldPage):
        deductions.change_deduction(staff, *QUESTION, new, seen=preview.seen)
    deductions.change_deduction(staff, *QUESTION, new, why="too harsh")
    assert [each.score for each in book.grade("hw01", "s001").standings] == [99, 99]
    assert seen(room, "s001") == seen(room, "s002") == (9, "Prove it. (\u22121)")
    assert seen(room, "s003") == (0, "")
    assert "Prove it." in (room.folder / "hw01/s001/report.html").read_text("utf-8")
    assert book.deductions.all(*QUESTION) == [new]
    assert sum(each.why == "too harsh" for each in book.audit.entries()) == 5


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (Deduction(0, " "), "Write the comment"),
        (Deduction(0, "x", "style", 1), "no criterion"),
        (Deduction(0, "x", "proof", 5), "0 to 4"),
        (Deduction(0, "x", "proof", float("nan")), "0 to 4"),
        (Deduction(0, "No proof.", "proof", 1), "already"),
    ],
)
def test_an_impossible_deduction_is_refused(staff, no_proof, new, reason):
    with pytest.raises(UserError, match=reason):
        deductions.keep_deduction(staff, *QUESTION, new)


def test_deductions_go_to_next_term_with_their_keys(room, book, staff, no_proof, tmp_path):
    for text in ("=Gone", "-1 是错的, see\nline two"):
        last = deductions.keep_deduction(staff, *QUESTION, Deduction(0, text, "idea", 0.5))
    deductions.retire_deduction(staff, *QUESTION, no_proof.id)
    file = tmp_path / "kept.csv"
    room.run("review", "hw01", "--save-deductions", file)
    good = file.read_bytes()
    file.write_bytes(good + b"writeup,,idea,many,Bad.\r\n")
    assert "line 5" in room.run("review", "hw02", "--load-deductions", file, status=2)
    assert book.deductions.all("hw02", "writeup") == []
    file.write_bytes(good)
    for count in (2, 0):
        assert f"added: {count}" in room.run("review", "hw02", "--load-deductions", file)
    loaded = book.deductions.all("hw02", "writeup")
    assert [(each.key, each.text) for each in loaded] == [("w", "=Gone"), ("e", last.text)]


def test_drafts_are_exported_with_a_note_but_their_reports_wait(room, book, tmp_path):
    room.hand_in("s001")
    sheet = Sheet(room, tmp_path / "marking")
    sheet.mark("s001", 5, 4)
    sheet.send("--draft")
    assert seen(room, "s001") == (0, "")
    assert "teacher  1       9" in room.run("review", "hw01")
    assert "--publish" in room.run("export", "hw01", "--out", tmp_path / "grades.csv")
    assert ",99," in (tmp_path / "grades.csv").read_text("utf-8")
    pack_reports(book, "hw01", "folders", out := io.BytesIO())
    assert zipfile.ZipFile(out).namelist() == []
    sheet.send()
    assert seen(room, "s001") == (9, "")


def test_your_own_row_can_be_corrected_until_somebody_marks_it_elsewhere(room, mark, tmp_path):
    room.hand_in("s001")
    sheet = Sheet(room, tmp_path / "marking")
    sheet.mark("s001", 5, 4)
    sheet.send()
    sheet.mark("s001", 3, 4)
    assert "9 points became 7" in sheet.send()
    mark("s001")  # the same person, on the page
    sheet.mark("s001", 2, 4)
    assert "saved other marks" in sheet.send(status=2)
    assert room.outcome("s001") == ("final", 100)


def test_a_row_keeps_its_deductions_while_it_keeps_their_lines(
    room, staff, mark, no_proof, tmp_path
):
    for student in ("s001", "s002"):
        room.hand_in(student)
        mark(student, no_proof)
    sheet, old = (Sheet(room, tmp_path / name, "--all") for name in ("new", "old"))
    sheet.mark("s001", 5, 1, f"{no_proof.line}\nMore.")
    sheet.mark("s002", 6, 1, "Other words.")
    sheet.send()
    sheet.mark("s001", 4, 1, no_proof.line)
    deductions.change_deduction(staff, *QUESTION, replace(no_proof, points=2))
    assert seen(room, "s001") == (7, "No proof. (\u22122)\nMore.")
    assert seen(room, "s002") == (7, "Other words.")
    assert "Nothing was saved" in sheet.send(status=2)
    assert "`s002` keeps the marks" in old.send()


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    """Opens a file as a double click would, and saves it in another format."""
    program = shutil.which("soffice")
    if program is None:
        assert not os.environ.get("CI"), "CI must install LibreOffice Calc"
        pytest.skip("needs LibreOffice's `soffice` on PATH")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def save(path, suffix, options=""):
        folder = tmp_path_factory.mktemp("saved")
        reading = ["--infilter=CSV:44,34,76"] if path.suffix == ".csv" else []
        writing = ["--convert-to", suffix + options, "--outdir", folder]
        command = [program, profile, "--headless", *reading, *writing, path]
        subprocess.run(command, check=True, capture_output=True)
        return folder / f"{path.stem}.{suffix}"

    return save


COMMENTS = {
    "007": 'Good; but "why", 为什么？\nSee `f(x)`.',
    "202700010073123456": "'=1+1 is no proof",
    "s001": "",
}


@pytest.mark.parametrize("separator_and_charset", ["44,34,76", "59,34,76", "9,34,65535"])
def test_a_sheet_that_libreoffice_saved_comes_back(
    room, book, mark, no_proof, tmp_path, libreoffice, separator_and_charset
):
    for id in COMMENTS:
        room.hand_in(book.roster.admit(id).id)
    room.hand_in("s002")
    mark("s002", no_proof, comment="-1 as well?\n\n  Indented.")
    room.hand_in("s003")
    mark("s003", comment="0.50")
    before = book.marks.reviews("hw01")
    sheet = Sheet(room, tmp_path / "marking", "--all")
    for id, comment in COMMENTS.items():
        sheet.mark(id, "5.50", 4, comment)
    with sheet.path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(sheet.rows["007"]))
        writer.writeheader()
        writer.writerows(sheet.rows.values())

    options = f":Text - txt - csv (StarCalc):{separator_and_charset}"
    saved = libreoffice(sheet.path, "csv", options)
    assert saved.read_bytes() != sheet.path.read_bytes()
    assert "Saved: 3. Unchanged: 2." in room.run("review", "hw01", "--from", saved)
    for id, comment in COMMENTS.items():
        assert seen(room, id) == (9.5, comment.removeprefix("'"))
    assert all(each in book.marks.reviews("hw01") for each in before)
