"""One bad cell of a table costs no more than leaving out its row."""

import pytest


@pytest.mark.parametrize(
    ("assignment", "name", "column", "cell", "cause"),
    [
        ("hw05", "runs.csv", 2, "n/a", "is `n/a`"),
        ("hw06", "observations.csv", 1, '"3', "quotation mark"),
        ("hw07", "samples.csv", 2, "maybe", "is `maybe`"),
        ("hw09", "runs.csv", 3, "0,91", "more cells"),
    ],
)
def test_a_bad_cell_costs_its_row(graded, sample_files, assignment, name, column, cell, cause):
    *rows, last = sample_files(assignment)[name].decode().splitlines()
    cells = last.split(",")
    cells[column] = cell
    spoilt = graded(assignment, files={name: "\n".join([*rows, ",".join(cells)])})
    shorter = graded(assignment, files={name: "\n".join(rows)})
    assert spoilt.score >= shorter.score > 50
    assert "runs-dropped" not in spoilt.mistakes
    assert cause in spoilt.dump().decode()
