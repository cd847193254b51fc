"""`dense`: its values, and the input that it must refuse."""

from math import inf, nan

from grader.checks import (
    Draw,
    Example,
    Part,
    Student,
    _,
    as_list,
    check,
    expect_error,
    fail,
    hinting,
    matches,
    show,
)
from warmup.example import expect_affine, expect_bent, expect_layer_kept
from warmup.hidden_layers import Matrix, Vector, dense, draw_layer, draw_vector


@check("dense")
def test_affine_layer(student: Student, draw: Draw) -> None:
    """`dense` is right for any number of inputs and units, and leaves its arguments alone."""
    for inputs, units in ((2, 3), (3, 3), (1, 1), (6, 2)):
        x = draw_vector(draw, inputs)
        weights, bias = draw_layer(draw, x, units)
        expect_affine(student.dense(x, weights, bias), dense(x, weights, bias))
    expect_layer_kept(student)


@check("dense")
def test_relu_layer(student: Student, draw: Draw) -> None:
    """With `relu=True`, `dense` turns negative outputs into 0 and keeps the others."""
    for inputs, units in ((2, 2), (4, 5)):
        x = draw_vector(draw, inputs)
        weights, bias = draw_layer(draw, x, units)
        expect_bent(student.dense(x, weights, bias, relu=True), dense(x, weights, bias))


@check("dense")
def test_sizes_that_do_not_fit(student: Student, draw: Draw) -> None:
    """`dense` raises `ValueError` when the sizes do not fit together."""
    x, (first, second), bias = accepted_input(student, draw)
    for arguments in (
        ([*x, 1.0], [first, second], bias),
        (x[:1], [first, second], bias),
        (x, [first, [*second, 1.0]], bias),
        (x, [first, second[:1]], bias),
        (x, [first, second], [*bias, 1.0]),
        (x, [first, second], bias[:1]),
    ):
        with expect_error(ValueError):
            found = student.dense(*arguments)
            if matches(found, dense(*arguments)):
                fail(
                    _("The lengths do not match, but `dense` ignored the entries left over."),
                    at=student.dense,
                    mistake="zip-truncates",
                    example=Example(f"dense{show(arguments)}", show(found), "ValueError"),
                )


@check("dense")
def test_values_that_cannot_be_used(student: Student, draw: Draw, part: Part) -> None:
    """`dense` refuses empty or non-finite input, and notices when a result overflows."""
    x, (first, second), bias = accepted_input(student, draw)
    with part():
        expect_all_raise(student, ValueError, ([], [[], []], bias), (x, [], []))
    with part():
        expect_all_raise(
            student,
            ValueError,
            ([x[0], nan], [first, second], bias),
            ([inf, x[1]], [first, second], bias),
            (x, [first, [second[0], inf]], bias),
            (x, [[nan, first[1]], second], bias),
            (x, [first, second], [bias[0], -inf]),
        )
    with part():
        expect_all_raise(
            student,
            OverflowError,
            ([x[0], 1e200], [[first[0], 0.0], [second[0], 1e200]], bias),
            ([1e308], [[1.0]], [1e308]),
        )
        too_late = _("`-inf` is an overflow too. Look for it before ReLU, which turns it into 0.")
        with hinting(too_late), expect_error(OverflowError):
            student.dense([1e200], [[-1e200]], bias[:1], relu=True)


def accepted_input(student: Student, draw: Draw) -> tuple[Vector, Matrix, Vector]:
    """Refusing bad input earns nothing if good input is refused too."""
    x = draw_vector(draw, 2)
    weights, bias = draw_layer(draw, x, 2)
    as_list(student.dense(x, weights, bias))
    return x, weights, bias


def expect_all_raise(
    student: Student, kind: type[Exception], *calls: tuple[Vector, Matrix, Vector]
) -> None:
    for arguments in calls:
        with expect_error(kind):
            student.dense(*arguments)
