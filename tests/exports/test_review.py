"""`grade review`: a sheet out, and the filled sheet back."""

import base64
import csv
import re

import pytest

IDEA, PROOF = "writeup.idea (0-6)", "writeup.proof (0-4)"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


class Sheet:
    def __init__(self, room, folder, *options):
        self.room, self.path = room, folder / "review.csv"
        room.run("review", "hw01", "--out", folder, *options)
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = {row["student"]: row for row in csv.DictReader(file)}

    def mark(self, student, idea, proof, comment=""):
        self.rows[student] |= {IDEA: idea, PROOF: proof, "comment": comment}

    def send(self, *options, status=0, delimiter=","):
        rows = list(self.rows.values())
        with self.path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
        return self.room.run("review", "hw01", "--from", self.path, *options, status=status)


@pytest.fixture
def sheet(room, tmp_path):
    room.hand_in("s001", writeup="First.")
    room.hand_in("s002", writeup="Second.")
    room.hand_in("s003", writeup="")
    return Sheet(room, tmp_path / "marking")


def test_marks_reach_the_grade_and_the_report(room, sheet):
    assert list(sheet.rows) == ["s001", "s002"]
    sheet.mark("s001", "5,5", "0", "Good;\n但缺少证明")
    assert "Saved: 1. Unchanged: 1. Still to mark: 1." in sheet.send(delimiter=";")
    assert [room.outcome(id) for id in sheet.rows] == [("final", 95.5), ("pending", 90)]
    assert "但缺少证明" in (room.folder / "hw01/s001/report.html").read_text(encoding="utf-8")
    assert "Saved: 0" in sheet.send()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({IDEA: "7"}, "0 to 6"),
        ({IDEA: "good"}, "not a number"),
        ({"student": "s003"}, "its key is that of `s002`"),
        ({"key": "1"}, "`key` cell"),
    ],
)
def test_one_bad_row_saves_nothing(room, sheet, change, reason):
    sheet.mark("s001", 6, 4)
    sheet.mark("s002", 1, 1)
    sheet.rows["s002"] |= change
    shown = sheet.send(status=2)
    assert "review.csv, line 3" in shown and reason in shown
    assert room.outcome("s001") == ("pending", 90)


def test_marks_for_a_replaced_writeup_are_stale(room, sheet):
    room.hand_in("s001", 50, "First.")
    room.hand_in("s002", writeup="Rewritten.")
    sheet.mark("s001", 6, 4)
    sheet.mark("s002", 6, 4)
    assert "no longer counts" in sheet.send("--replace", status=2)
    del sheet.rows["s002"]
    sheet.send()
    assert [room.outcome(id) for id in ("s001", "s002")] == [("final", 90), ("pending", 90)]


def test_markers_may_share_out_a_sheet_but_not_overwrite_each_other(room, sheet):
    room.review("s002", idea=1, proof=1, who="marker-2")
    sheet.mark("s001", 6, 4)
    sheet.send()
    sheet.mark("s002", 6, 4)
    assert "marker-2 saved other marks" in sheet.send(status=2)
    assert room.outcome("s002") == ("final", 92)
    sheet.send("--replace")
    assert room.outcome("s002") == ("final", 100)


def test_marked_rows_go_out_again_as_text_and_come_back_the_same(room, book, sheet, tmp_path):
    room.review("s001", "=1+1 is no proof", idea=6, proof=0)
    again = Sheet(room, tmp_path / "again", "--all")
    assert again.rows["s001"]["comment"] == "'=1+1 is no proof"
    again.rows["s001"][PROOF] = "1"
    assert "Saved: 1" in again.send()
    item = book.grade("hw01", "s001").counted.items[-1]
    assert (item.score, item.comment) == (7, "=1+1 is no proof")


def test_ids_that_lost_their_zeros_still_find_their_student(room, book, tmp_path):
    room.hand_in(book.roster.admit("007").id)
    sheet = Sheet(room, tmp_path / "marking")
    sheet.mark("007", 6, 4)
    sheet.rows["007"]["student"] = "7"
    sheet.send()
    assert room.outcome("007") == ("final", 100)


def test_a_sheet_is_neither_overwritten_nor_taken_for_another_assignment(room, sheet):
    sheet.mark("s001", 6, 4)
    sheet.send()
    filled = sheet.path.read_bytes()
    assert "already" in room.run("review", "hw01", "--out", sheet.path.parent, status=2)
    assert "not from hw02" in room.run("review", "hw02", "--from", sheet.path, status=2)
    assert sheet.path.read_bytes() == filled


def test_a_marker_is_shown_what_a_good_answer_covers(room, tmp_path):
    (room.root / "assignments/hw01/marking.md").write_text("## idea\n\n- Names the `carry`.\n")
    room.hand_in("s001")
    Sheet(room, tmp_path / "marking", "--course", room.root)
    page = (tmp_path / "marking/writeups.html").read_text(encoding="utf-8")
    assert "<li>Names the <code>carry</code>.</li>" in page


def test_the_writeups_read_offline_and_run_nothing(room, tmp_path, browser):
    text = "**Bold** $x_1^2$ ![p](plot.png)\n\n<script>document.title = 'ran'</script>"
    room.hand_in("s001", writeup=text, files={"plot.png": PIXEL})
    Sheet(room, tmp_path / "marking")
    page = browser.new_page()
    page.goto((tmp_path / "marking/writeups.html").as_uri())
    assert page.locator(".writeup strong").inner_text() == "Bold"
    assert page.locator(".writeup math").count() == 1
    assert (
        page.locator(".writeup img").evaluate("img => img.decode().then(() => img.naturalWidth)")
        == 1
    )
    assert "States the idea" in page.inner_text("main")
    assert page.locator("script").count() == 0


def test_the_marker_reads_the_real_writeup_beside_an_untouched_starter(room, tmp_path):
    room.hand_in("s001", writeup="Write here.", files={"writeup (1).md": b"My own words."})
    room.hand_in("s002", writeup="\0\0\1")
    Sheet(room, tmp_path / "marking")
    page = (tmp_path / "marking/writeups.html").read_text(encoding="utf-8")
    assert "My own words." in page and "Write here." not in page
    assert "cannot be shown" in page
    linked = re.findall(r'href="(files/attempt-2-[^"]+)"', page)[0]
    assert (tmp_path / "marking" / linked).read_bytes() == b"\0\0\1"
    room.review("s001", idea=6, proof=4)
    room.hand_in("s001", writeup="Write here.", files={"writeup (1).md": b"Other words."})
    assert room.outcome("s001") == ("pending", 90)


@pytest.mark.parametrize("saved_as", ["2.027E+11", "2,03E+11", "202700000000", "202,700,010,073"])
def test_the_key_identifies_a_row_whose_id_a_spreadsheet_rewrote(room, book, tmp_path, saved_as):
    room.hand_in(book.roster.admit("202700010073").id)
    sheet = Sheet(room, tmp_path / "marking")
    sheet.mark("202700010073", 6, 2)
    sheet.rows["202700010073"]["student"] = saved_as
    sheet.send()
    assert room.outcome("202700010073") == ("final", 98)
