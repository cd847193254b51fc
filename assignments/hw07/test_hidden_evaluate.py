"""`evaluate`, on logits that the student has not seen."""

from grader.checks import Draw, Student, check, matches
from hw07.example import ARGUMENTS, ROUNDING, expect_scored, gives
from hw07.hidden_scores import dropped_split, scores, wrong_scores
from hw07.samples import SPLITS

Row = tuple[float, int, str]


@check("evaluate")
def test_each_split_by_itself(student: Student, draw: Draw) -> None:
    """`evaluate` scores each split that is present by itself, in whatever order samples come."""
    # Hits and misses for each split. The accuracies always differ, so pooling them shows.
    for counts in (
        {"train": (2, 0), "extrapolation": (1, draw.randint(1, 3))},
        dict(zip(draw.sample(SPLITS, 3), ((9, 1), (0, 4), (draw.randint(12, 20), 3)), strict=True)),
        {"interpolation": (draw.randint(2, 9), draw.randint(1, 9))},
    ):
        rows = [
            clear_case(draw, split, is_hit=index < hits)
            for split, (hits, misses) in counts.items()
            for index in range(hits + misses)
        ]
        expect_scores(student, draw.sample(rows, len(rows)))


@check("evaluate")
def test_threshold_is_zero(student: Student, draw: Draw) -> None:
    """`evaluate` predicts 1 for a logit of 0 or more, and 0 for any other."""
    for split, sign in zip(SPLITS[1:], (1, -1), strict=True):
        small, other = (draw.randint(5, 45) / 100 for _ in range(2))
        rows = [(small, 1, split), (0.0, 1, split), (-other, 0, split)]
        # The misses are all on one side, so that a constant prediction cannot match both rounds.
        rows += [(sign * draw.randint(10, 90) / 10, int(sign < 0), split)] * draw.randint(1, 3)
        expect_scores(student, draw.sample(rows, len(rows)))
    # Rounding a logit, or its probability, moves the threshold a little.
    expect_scores(student, [(-0.0001, 0, "train"), (0.0001, 1, "train")])


def clear_case(draw: Draw, split: str, is_hit: bool) -> Row:
    """A logit so far from 0 that a wrong threshold makes no difference."""
    logit = draw.choice((-1, 1)) * draw.randint(10, 90) / 10
    return logit, int((logit > 0) == is_hit), split


def expect_scores(student: Student, rows: list[Row]) -> None:
    logits, labels, splits = map(list, zip(*rows, strict=True))
    columns = logits, labels, splits
    found, right = student.evaluate(*columns), scores(*columns)
    # On a few samples, another fault may give a mistake's figures. So the example must show it too.
    forms = zip(wrong_scores(*columns), wrong_scores(*ARGUMENTS), strict=False)
    mistakes = {
        mistake: wrong
        for (mistake, wrong), (_same, on_example) in forms
        if matches(found, wrong, atol=ROUNDING)
        and not matches(right, wrong, atol=ROUNDING)
        and gives(student, ARGUMENTS, on_example)
    }
    expect_scored(student, columns, found, right, mistakes, dropped_split(found, right))
