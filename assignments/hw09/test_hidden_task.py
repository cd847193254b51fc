"""The data: three separate splits of a task that no straight line solves."""

from itertools import combinations

from common.logits import accuracy
from grader.checks import Student, _, check, fail, show
from hw09.data import SPLITS, read_data
from hw09.hidden_logistic import linear_logits

SMALLEST_CLASS = 0.3
MOST_LINEAR = 0.85
SAME_START = _(
    "The two splits begin with the same points. That is what you get if each is drawn after "
    "setting the same seed, or cut from the start of the same array."
)


@check("task")
def test_splits_share_no_point(student: Student) -> None:
    """No point is in two splits."""
    data = read_data(student)
    points = {name: set(map(tuple, data[name].points.tolist())) for name in SPLITS}
    for first, second in combinations(SPLITS, 2):
        if shared := points[first] & points[second]:
            message = _(
                "The point {point} is in both `{first}` and `{second}`. Shared points: {count}.",
                point=show(min(shared)),
                first=first,
                second=second,
                count=len(shared),
            )
            start_alike = data[first].points[:3].tolist() == data[second].points[:3].tolist()
            hint = SAME_START if start_alike else None
            fail(message, at=student.make_data, mistake="splits-overlap", hint=hint)


@check("task")
def test_no_line_solves_it(student: Student) -> None:
    """Each class is at least 30% of `train`, and logistic regression gets at most 85% of it."""
    points, labels = read_data(student)["train"]
    for label in (0, 1):
        if (count := int((labels == label).sum())) / len(labels) < SMALLEST_CLASS:
            message = _(
                "Label {label} has {count} of the {total} points in `train`, which is under 30%.",
                label=label,
                count=count,
                total=len(labels),
            )
            fail(message, at=student.make_data)
    if (linear := accuracy(linear_logits(points, labels), labels)) > MOST_LINEAR:
        message = _(
            "Logistic regression gets {count} of the {total} points in `train` right: over 85%.",
            count=round(linear * len(labels)),
            total=len(labels),
        )
        fail(message, at=student.make_data, mistake="task-is-linear")
