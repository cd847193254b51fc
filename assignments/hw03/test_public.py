"""The handout's example, and whether `answers.yaml` can be read."""

from contextlib import suppress
from math import inf

from common.own_example import read_two_units
from grader.checks import (
    Answer,
    Numbers,
    Report,
    Student,
    SubmissionError,
    _,
    as_dict,
    as_list,
    as_number,
    check,
)
from hw03.advice import expect_table
from hw03.example import EXAMPLE, Segment, pieces_over_graph

EXAMPLE_PIECES = [
    {"lo": -inf, "hi": -1.0, "active": [0, 1], "slope": 2.0, "intercept": -5.0},
    {"lo": -1.0, "hi": 3.0, "active": [1, 1], "slope": 4.0, "intercept": -3.0},
    {"lo": 3.0, "hi": inf, "active": [1, 0], "slope": 2.0, "intercept": 3.0},
]


@check("breakpoints")
def test_network_is_filled_in(answers: Answer, variant: Numbers) -> None:
    """`network` is your own, with two different breakpoints, and `breakpoints` lists numbers."""
    read_two_units(answers["network"], EXAMPLE, variant)
    answers["breakpoints"].numbers()


@check("pieces")
def test_pieces_are_filled_in(answers: Answer) -> None:
    """Every entry under `pieces` can be read."""
    for piece in answers["pieces"].entries():
        piece["lo"].bound()
        piece["hi"].bound()
        piece["active"].booleans()
        piece["slope"].number()
        piece["intercept"].number()


@check("boundaries")
def test_boundaries_are_filled_in(answers: Answer) -> None:
    """Every entry under `boundaries` is a number."""
    for boundary in answers["boundaries"].entries():
        for key in ("x", "left", "right"):
            boundary[key].number()


@check("enumerate")
def test_example(student: Student, report: Report) -> None:
    """`pieces` gives the list in the handout."""
    found = student.pieces(EXAMPLE.as_argument())
    with suppress(SubmissionError):  # the comparison below says what is wrong
        segments = [as_segment(piece) for piece in as_list(found)[:20]]
        title = _("What your `pieces` returns for the handout's network")
        report.figure(pieces_over_graph(title, EXAMPLE, segments, [-1, 3]))
    expect_table(found, EXAMPLE, EXAMPLE_PIECES)


def as_segment(piece: object) -> Segment:
    entries = as_dict(piece, keys=Segment._fields)
    return Segment(*(as_number(entries[key], finite=False) for key in Segment._fields))
