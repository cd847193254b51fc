"""Saved outputs never cost the code."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course import FileRules
from grader.intake import read_program, read_submission, submission_from_files
from grader.intake.bounds import MB

PLOT = {"output_type": "display_data", "data": {"image/png": "iVBOR" * 1000}}
SMALL = FileRules(file_mb=1)


def cell(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": list(outputs)}


def printed(text):
    return {"output_type": "stream", "text": text}


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_the_code_and_the_plots_outlive_a_long_log(form, notebook, folder, upload, zipped):
    log = printed(["step 1, loss [0.5]" + " " * 80 + "\n"] * 220_000)
    files = {"hw.ipynb": notebook(cell("x = 1", log, PLOT), cell("y = 2", printed("done")))}
    assert len(files["hw.ipynb"]) > 21 * MB
    work = read_submission(folder(files)) if form == "folder" else upload({"a.zip": zipped(files)})
    assert json.loads(work.files["hw.ipynb"])["cells"] == [
        cell("x = 1", PLOT),
        cell("y = 2", printed("done")),
    ]
    assert "costs no points" in str(work.notes[0].message)
    assert upload(work.files).hash == work.hash


def test_notebooks_share_the_room_of_one_file(notebook):
    data = notebook(cell("x = 1", *[PLOT] * 150)).encode()
    work = submission_from_files({f"{n}.ipynb": data for n in range(5)}, SMALL)
    assert 0.9 * MB < sum(map(len, work.files.values())) <= MB
    assert read_program(work).cells[0].code == "x = 1"
    assert submission_from_files(work.files, SMALL).files == work.files


TRICKY = st.lists(st.sampled_from([*'[]{}"\\,:\n', '"outputs": [', "中"])).map("".join)


@settings(max_examples=25)
@given(TRICKY, TRICKY, st.sampled_from([None, 1]))
def test_only_what_was_saved_is_cut(source, text, indent):
    odd = {"data": {"application/json": [text, float("nan")]}}
    big = {"big": {"image/png": "x" * MB}}
    cells = [cell(source, odd, big), {"cell_type": "markdown", "source": text, "attachments": big}]
    data = json.dumps({"cells": cells, "metadata": {"widgets": big}}, indent=indent)
    work = submission_from_files({"a.ipynb": data.encode("utf-8-sig")}, SMALL)
    program = read_program(work)
    assert (program.cells[0].original, program.text_cells) == (source, {2: text})
    assert b"NaN" in work.files["a.ipynb"]


@pytest.mark.parametrize("markup", ["![plot]({})", '<img src="{}">'])
def test_pictures_pasted_into_text_never_cost_the_code(notebook, markup):
    def text(picture):
        source = "See " + markup.format(f"data:image/png;base64,{picture}") + " above."
        return {"cell_type": "markdown", "source": [source]}

    small = text("iVB/R" * 1000)
    data = notebook(text("iVB/R" * MB), small, cell("x = 1", *[PLOT] * 300)).encode()
    work = submission_from_files({"hw.ipynb": data}, SMALL)
    assert json.loads(work.files["hw.ipynb"])["cells"][:2] == [text(""), small]
    assert read_program(work).cells[0].code == "x = 1"
