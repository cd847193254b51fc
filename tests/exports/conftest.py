"""Exports are tested on the class that the gradebook's tests use."""

import csv
import io
import runpy
from pathlib import Path

import pytest

_shared = runpy.run_path(str(Path(__file__).parent.parent / "gradebook/conftest.py"))
room, book = _shared["room"], _shared["book"]


@pytest.fixture
def export(book):
    """Run an exporter in memory, and give its rows and outcome."""

    def run(exporter, *arguments, delimiter=",", **options):
        out = io.BytesIO()
        outcome = exporter(book, *arguments, out, **options)
        text = io.StringIO(out.getvalue().decode("utf-8-sig"), newline="")
        return list(csv.reader(text, delimiter=delimiter)), outcome

    return run


@pytest.fixture(scope="session")
def reasons():
    return lambda outcome: {each.student: str(each.reason) for each in outcome.left_out}
