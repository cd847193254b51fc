import base64
import json
import pickle
import random
import tracemalloc
from datetime import UTC, datetime

from grader.authoring.tree import write_tree
from grader.batch.workers.pool import Pool
from grader.course import Course
from grader.grading import PRACTICE_KEY
from grader.intake import Submission, read_submission
from grader.intake.bounds import MB
from grader.intake.merging import merge

COURSE = {
    "assignments/course.yaml": b"title: Tiny",
    "rubrics/hw.yaml": b"""
title: Tiny
points: 10
files: [solution.py, model.pt]
limits: {file_mb: 30, disk_mb: 8}
items: [{id: only, title: Only, points: 10}]
""",
    "assignments/hw/test_hidden.py": b'''
from grader.checks import check, expect

@check("only")
def test_weights(student):
    """The checkpoint is whole, even after the code has removed it."""
    expect([student.size(), student.size()], [24 * 2**20] * 2)
''',
}
CODE = b"""
import os
def size():
    return (os.path.getsize("model.pt"), os.remove("model.pt"))[0]
"""


def stored_bytes(book):
    pages = book.db.value("PRAGMA page_count") - book.db.value("PRAGMA freelist_count")
    return pages * book.db.value("PRAGMA page_size")


def notebook(edit):
    def plot(number):
        picture = base64.b64encode(random.Random(number).randbytes(75_000)).decode()
        output = {"data": {"image/png": picture, "text/plain": edit}}
        return {"cell_type": "code", "outputs": [output], "source": f"plot()  # {edit}"}

    return Submission({"hw.ipynb": json.dumps({"cells": list(map(plot, range(50)))}).encode()})


def test_a_notebooks_outputs_are_stored_once_and_compressed(book):
    sizes = [stored_bytes(book)]
    for work in (notebook("first"), notebook("the second")):
        attempt = book.attempts.add("hw01", "s001", work, source="folder")
        assert book.attempts.submission(attempt.id) == work
        sizes.append(stored_bytes(book))
    assert sizes[1] - sizes[0] < 4.2 * MB
    assert sizes[2] - sizes[1] < 0.1 * MB


def test_an_upload_that_is_never_confirmed_leaves_nothing(book):
    before, arrived = stored_bytes(book), datetime.now(UTC)
    for student in ("s001", "s002"):
        book.uploads.hold("hw01", student, "key", notebook("first"), arrived)
    book.uploads.hold("hw01", "s001", "key", notebook("second"), arrived)
    book.uploads.discard_held("hw01", "s001")
    assert book.uploads.held("hw01", "s002", "key") == (notebook("first"), arrived)
    book.uploads.discard_held("hw01", "s002")
    assert stored_bytes(book) - before < 0.05 * MB


def test_a_checkpoint_is_never_whole_in_memory_on_its_way_to_a_grade(book, tmp_path):
    write_tree(COURSE, tmp_path / "tiny")
    weights = random.Random(0).randbytes(24 * MB)
    write_tree({"solution.py": CODE, "model.pt": weights}, tmp_path / "work")
    hw = Course(tmp_path / "tiny").assignment("hw")
    tracemalloc.start()
    try:
        work = read_submission(tmp_path / "work", hw.file_rules)
        first = book.attempts.add("hw01", "s001", work, source="folder")
        fix = Submission({"solution.py": CODE + b"# fixed"})
        merged = merge(hw, fix, book.attempts.submission(first.id)).submission
        second = book.attempts.add("hw01", "s001", merged, source="folder")
        with Pool(hw.course, jobs=1) as pool:
            result = pool.submit("hw", book.attempts.submission(second.id), PRACTICE_KEY).result()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result.score, result.submission_hash) == (10, second.hash)
    assert peak < 12 * MB
    assert stored_bytes(book) < 26 * MB
    assert pickle.loads(pickle.dumps(merged)).files["model.pt"] == weights  # as Dask sends it
