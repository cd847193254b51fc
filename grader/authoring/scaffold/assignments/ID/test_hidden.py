"""These checks are never released, because the file has `hidden` in its name."""

from grader.checks import Draw, Student, check, expect


@check("mean")
def test_any_list(student: Student, draw: Draw) -> None:
    """`mean` is right for lists of any length."""
    for length in (2, 1, 20):
        values = [round(draw.uniform(1, 9), 1) for _ in range(length)]
        expect(
            student.mean(values), sum(values) / length, mistakes={"sum-not-divided": sum(values)}
        )
