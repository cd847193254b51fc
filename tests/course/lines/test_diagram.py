"""hw03's diagram reaches a marker, and no grade waits for it."""

import csv
import io
import re
import shutil

import pytest
from PIL import Image

from grader.gradebook import Gradebook


@pytest.fixture
def work(tmp_path, checkout):
    for student in ("drawn", "undrawn"):
        shutil.copytree(checkout / "reference/hw03", tmp_path / "hw03" / student)
    Image.new("RGB", (40, 20)).save(tmp_path / "hw03/drawn/diagram.png")
    return tmp_path / "hw03"


def grades(folder):
    with Gradebook(folder) as book:
        return [(grade.state, grade.score) for grade in book.grades("hw03")]


def test_a_class_from_before_the_item_stays_final_and_gets_comments(work, checkout, grade):
    old, out, sheets = (work.with_name(name) for name in ("old", "out", "sheets"))
    for name in ("assignments", "rubrics"):
        shutil.copytree(checkout / name, old / name)
    rubric = old / "rubrics/hw03.yaml"
    rubric.write_text(re.sub(r"(?s)  - id: diagram.*?\n\n", "", rubric.read_text("utf-8")), "utf-8")
    final = [("final", 100)] * 2

    def run(*arguments):
        done = grade(*arguments)
        assert done.returncode == 0, done.stderr
        assert grades(out) == final

    run("batch", work, "--out", out, "--course", old)
    run("batch", work, "--out", out, "--course", checkout)
    run("review", out, "hw03", "--out", sheets)
    sheet = sheets / "review.csv"
    header, row = csv.reader(io.StringIO(sheet.read_text("utf-8-sig")))
    assert row[:2] == ["drawn", "diagram"]
    row[2:4] = "0", "The second bar points the wrong way."
    sheet.write_text(f"{','.join(header)}\n{','.join(row)}\n", "utf-8")
    run("review", out, "hw03", "--from", sheet)
    assert row[3] in (out / "hw03/drawn/report.html").read_text("utf-8")


def test_a_learner_sees_the_criteria_once_they_have_drawn(work, grade):
    assert grade("submit", work / "undrawn", "--assignment", "hw03").returncode == 0
    assert "diagram.png" in grade("mark", "hw03", "--write-up").stderr
    assert "--write-up" in grade("submit", work / "drawn", "--assignment", "hw03").stdout
    shown = grade("mark", "hw03", "--write-up").stdout
    assert "A bar for each unit" in shown
    assert "--score" not in shown
