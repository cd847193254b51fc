"""A value that follows from an earlier slip keeps its points, and the report says it is wrong."""

import pytest

ANSWERS, CODE = "answers.yaml", "solution.py"
SLIPS = {
    "warmup": (
        [
            (ANSWERS, "h: [2, 1]", "h: [2, 2]"),
            (ANSWERS, "y: 0\n", "y: -2\n"),
            (ANSWERS, "z: [-0.5, 0.5]", "z: [-0.5, 1.5]"),
            (ANSWERS, "h: [0, 0.5]", "h: [0, 1.5]"),
            (ANSWERS, "y: 0.5", "y: 1.5"),
        ],
        ["sum_at_1_1.y", "difference_at_half_1.h", "difference_at_half_1.y"],
    ),
    "hw01": (
        [
            (ANSWERS, "Z1: [3, 4]", "Z1: [4, 3]"),
            (ANSWERS, "H: [3, 4]", "H: [4, 3]"),
            (ANSWERS, "layer2: 5", "layer2: 4"),
            (ANSWERS, "total: 17", "total: 16"),
        ],
        ["shapes.H", "parameters.total"],
    ),
    "hw03": (
        [(ANSWERS, "left: 7/2, right: 7/2", "left: 2, right: 5"), (ANSWERS, "1/2", "2")],
        ["pieces[1].hi", "pieces[2].lo", "boundaries[1].x"],
    ),
    "hw07": (
        [
            (CODE, "sum(hits) / len(hits)", "1 - sum(hits) / len(hits)"),
            (ANSWERS, "interpolation: 0.875", "interpolation: 0.125"),
        ],
        ["accuracy.interpolation"],
    ),
    "hw09": (
        [(CODE, "weights + biases", "weights"), (ANSWERS, "109\n    macs: 81", "81\n    macs: 81")],
        ["budget.wide.parameters"],
    ),
}


def excused(result):
    checks = (check for item in result.items for check in item.checks)
    notes = (str(note) for check in checks for note in check.feedback.notes)
    return [note.split("`")[1] for note in notes if "keeps its points" in note]


@pytest.mark.parametrize("assignment", SLIPS)
def test_each_excused_value_is_named(graded, assignment):
    edits, keys = SLIPS[assignment]
    assert excused(graded(assignment, edits=edits)) == keys


def test_a_right_accuracy_is_not_called_wrong_for_a_faulty_evaluate(graded):
    assert excused(graded("hw07", edits=[(CODE, '"count": len(hits)', '"count": 0')])) == []
