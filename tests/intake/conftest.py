"""Ways to hand work in: as text, as a folder, as a zip and as a notebook."""

import io
import json
import warnings
import zipfile

import pytest

from grader.intake import read_answers, submission_from_files


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="session")
def upload():
    return lambda files: submission_from_files({name: _bytes(v) for name, v in files.items()})


@pytest.fixture(scope="session")
def answers(upload):
    return lambda text: read_answers(upload({"answers.yaml": text}))


@pytest.fixture
def folder(tmp_path):
    def write(files):
        root = tmp_path / "work"
        root.mkdir(exist_ok=True)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(_bytes(content))
        return root

    return write


@pytest.fixture(scope="session")
def zipped():
    def pack(files, method=zipfile.ZIP_DEFLATED):
        buffer = io.BytesIO()
        with warnings.catch_warnings(), zipfile.ZipFile(buffer, "w", method) as archive:
            warnings.simplefilter("ignore")  # Repeated names are on purpose.
            for name, content in files.items() if isinstance(files, dict) else files:
                archive.writestr(name, content)
        return buffer.getvalue()

    return pack


@pytest.fixture(scope="session")
def notebook():
    """Each cell is its source, or a whole cell as a dict."""

    def write(*cells):
        cells = [
            {"cell_type": "code", "id": "copied", "source": cell.splitlines(keepends=True)}
            if isinstance(cell, str)
            else cell
            for cell in cells
        ]
        return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})

    return write
