"""The student's points that no affine threshold separates, and their certificate."""

from fractions import Fraction
from itertools import compress

from grader.checks import Answer, Numbers, Report, _, check, fail
from grader.checks.networks import plane
from grader.figures import Mark, Plot, Points, Tone
from hw04.cases import CapacityCase, Point, read_capacity
from hw04.hidden_separability import are_separable
from hw04.own_cases import require_own_points

INVALID = "certificate-invalid"
ROOM = Fraction("0.05")  # around an average that the handout prescribes


@check("capacity-case")
def test_certificate(answers: Answer, variant: Numbers, report: Report) -> None:
    """Whether the two classes meet when averaged with your weights."""
    typed = answers["capacity"]
    case = read_capacity(typed)
    means = [mean_of(case, label) for label in (False, True)]
    report.figure(drawing(case, means))
    require_own_points(case, typed)
    if min(case.mix) < 0:
        fail(_("A weight in `mix` is negative."), at=typed["mix"], mistake=INVALID)
    first, second = means
    if first is None or second is None:
        fail(_("Each class needs a weight above 0 in `mix`."), at=typed["mix"], mistake=INVALID)
    # Rounded weights are forgiven below, so the claim itself is settled exactly.
    classes = ([point for point, _weight in case.of_class(label)] for label in (False, True))
    if first != second and are_separable(*classes):
        message = _("A straight line does separate your classes, so no `mix` can make them meet.")
        hint = _("Draw the points, and change them or their labels until no line does.")
        fail(message, at=typed["points"], hint=hint, mistake=INVALID)
    used = compress(case.points, case.mix)  # a far point of weight 0 must not buy more room
    for axis, values in enumerate(zip(*used, strict=True)):
        if abs(first[axis] - second[axis]) > (max(values) - min(values)) / 100:
            message = _(
                "With your `mix`, class 0 averages to {first} and class 1 to {second}.",
                first=written(first),
                second=written(second),
            )
            hint = _("No line separates your classes, so some other `mix` does make them meet.")
            fail(message, at=typed["mix"], hint=hint, mistake=INVALID)
    if (given := variant["average"]) and any(abs(first[i] - given[i]) > ROOM for i in (0, 1)):
        message = _(
            "Class 0 averages to {found}, and your handout asks for {given}.",
            found=written(first),
            given=written(given),
        )
        fail(message, at=typed["points"], hint=_("Move all of your points by the difference."))


def mean_of(case: CapacityCase, label: bool) -> Point | None:
    members = case.of_class(label)
    total = sum(weight for _point, weight in members)
    if total == 0 or min(case.mix) < 0:
        return None
    x, y = (sum(point[axis] * weight for point, weight in members) for axis in (0, 1))
    return Fraction(x, total), Fraction(y, total)


def written(point: Point) -> str:
    return f"({float(point[0]):.6g}, {float(point[1]):.6g})"


def drawing(case: CapacityCase, means: list[Point | None]) -> Plot:
    marks: list[Mark] = []
    for label, mean in enumerate(means):
        tone: Tone = "b" if label else "a"
        x, y = ([float(point[i]) for point, _weight in case.of_class(bool(label))] for i in (0, 1))
        name = _("class {label}", label=label)
        marks.append(Points([*x], [*y], name, tone, "square" if label else "circle"))
        if mean is not None:
            name = _("average of class {label}", label=label)
            x, y = [float(mean[0])], [float(mean[1])]
            marks.append(Points([*x], [*y], name, tone, "cross" if label else "triangle"))
    title = _("Your points, and the average of each class")
    return plane(title, marks)
