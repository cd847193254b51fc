"""Which files are the write-up, and when it is the same one."""

import base64
import json
import zipfile

import pytest

from grader.authoring.starter import starter_files
from grader.course import load_course
from grader.intake import Submission, read_submission
from grader.intake.merging import merge
from grader.intake.writeup import expected_writeup, find_writeup, passed_over_writeup
from grader.text import LANGUAGES, Text

HW05 = load_course().assignment("hw05")
STARTER = starter_files(HW05, "en", notebook=True)


def found(files, starter=STARTER):
    return find_writeup(Submission(starter | files), expected_writeup(HW05, "writeup.md"))


def notebook(text="", code="x = 1", plot=b"plot"):
    content = json.loads(STARTER["solution.ipynb"])
    content["cells"][0]["source"].append(f"\n{text}")  # typed into the handout's own cell
    output = {"data": {"image/png": base64.b64encode(plot).decode()}}
    content["cells"].append({"cell_type": "code", "source": code, "outputs": [output]})
    return {"solution.ipynb": json.dumps(content).encode()}


@pytest.mark.parametrize(
    "name",
    [
        "实验报告.md",
        "README.md",
        "handout.md",
        "notes.txt",
        "ANSWER",
        "a.pdf",
        "a.docx",
        "a.doc",
        "a.odt",
        "a.rtf",
        "a.wps",
        "a.html",
        "a.tex",
        "报告.rar",
        "IMG_1.JPG",
        "IMG_1.HEIC",
        "docs/a.png",
    ],
)
def test_prose_in_any_form_counts(name):
    assert found({name: b"Two units suffice."}).files == [name]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("as_notebook", [False, True])
@pytest.mark.parametrize("lesson", ["", "../lesson.html"])
def test_what_was_handed_out_does_not(language, as_notebook, lesson):
    starter = starter_files(HW05, language, as_notebook, lesson)
    copy = {"my report.txt": b"\xef\xbb\xbf" + starter["writeup.md"].replace(b"\n", b"\r\n")}
    assert not found(copy | {"requirements.txt": b"torch", "empty.pdf": b""}, starter)


def test_nor_does_a_handout_with_own_numbers():
    hw01 = load_course().assignment("hw01")
    files = starter_files(hw01, "zh", True, variant=hw01.variants.fresh())
    assert not find_writeup(Submission(files), expected_writeup(hw01, "writeup.md"))


def test_a_notebook_counts_once_it_has_more_than_headings():
    assert not found(notebook("## Training\n<a href='colab'><img src='badge'></a>"))
    cells = found(notebook("Three of five.")).notebooks["solution.ipynb"]
    assert cells[0].source.endswith("Three of five.") and cells[1].pictures == {"0": b"plot"}


def test_a_log_or_a_data_set_is_not_read_beside_a_writeup():
    data = {f"train/{number}.png": b"%d" % number for number in range(60)}
    files = data | {"writeup.md": b"See more.txt, 7.png.", "log.txt": b"1", "more.txt": b"More."}
    assert found(files).files == ["writeup.md", "more.txt", "train/7.png"]


def test_photos_come_in_the_order_of_their_numbers():
    assert found({"p10.jpg": b"1", "p2.jpg": b"2"}).files == ["p2.jpg", "p10.jpg"]


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        (notebook("Words.", code="x = 2"), True),
        ({"helper.py": b"y = 1", "runs.csv": b"a,b", "log.txt": b"epoch 1"}, True),
        ({"report.pdf": b"second"}, False),
        ({"unlinked.png": b"new"}, False),
        (notebook("Other words."), False),
        (notebook("Words.", plot=b"another"), False),
    ],
)
def test_the_hash_is_of_what_is_read(change, is_same):
    files = {"writeup.md": b"See report.pdf", "report.pdf": b"first"} | notebook("Words.")
    assert (found(files | change).hash == found(files).hash) == is_same


def test_a_scan_that_was_too_large_to_keep_is_left_to_a_person():
    reason = Text.verbatim("Too large.")
    assert "scan.pdf" in str(passed_over_writeup(Submission({}, unread={"scan.pdf": reason})))
    assert passed_over_writeup(Submission({}, unread={"model.pt": reason})) is None


def test_a_zipped_report_beside_the_code_is_opened(tmp_path):
    (tmp_path / "solution.py").write_text("x = 1")
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("a.pdf", "%PDF-")
    assert found(dict(read_submission(tmp_path).files)).files == ["a.pdf"]


def test_a_text_entry_joins_the_writeup_and_does_not_replace_it():
    before = Submission(STARTER | {"writeup.md": b"Two units suffice."})
    merged = merge(HW05, Submission({"text.html": b"<p>Sorry.</p>"}), before).submission
    assert found(dict(merged.files)).files == ["writeup.md", "text.html"]
