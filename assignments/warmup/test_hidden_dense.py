"""`dense`: its values, and the input that it must refuse."""

from functools import partial
from math import inf, nan

from grader.checks import (
    Draw,
    Example,
    Part,
    Student,
    StudentError,
    _,
    as_list,
    check,
    expect_error,
    fail,
    hinting,
    matches,
    show,
)
from warmup.example import after_relu, expect_affine, expect_bent, expect_example_layer
from warmup.hidden_layers import FINE, FINE_X, Matrix, Vector, dense, draw_layer, draw_vector


@check("dense")
def test_affine_layer(student: Student, draw: Draw) -> None:
    """`dense` is right for any number of inputs and units."""
    for inputs, units in ((2, 3), (3, 3), (1, 1), (6, 2)):
        x = draw_vector(draw, inputs)
        weights, bias = draw_layer(draw, x, units)
        expect_affine(student.dense(x, weights, bias), dense(x, weights, bias))
    fine = FINE_X, FINE["W1"], FINE["b1"]
    expect_affine(student.dense(*fine), dense(*fine))


@check("dense")
def test_relu_layer(student: Student, draw: Draw) -> None:
    """With `relu=True`, `dense` turns negative outputs into 0 and keeps the others."""
    for inputs, units in ((2, 2), (4, 5)):
        x = draw_vector(draw, inputs)
        weights, bias = draw_layer(draw, x, units)
        expect_relu(student, x, weights, bias)
    expect_relu(student, FINE_X, FINE["W1"], FINE["b1"])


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
        for entry, arguments in {
            "x[1]": ([x[0], nan], [first, second], bias),
            "x[0]": ([inf, x[1]], [first, second], bias),
            "weights[1][1]": (x, [first, [second[0], inf]], bias),
            "weights[0][0]": (x, [[nan, first[1]], second], bias),
            "bias[1]": (x, [first, second], [bias[0], -inf]),
        }.items():
            why = _("`{entry}` is not finite. Test every input before you compute.", entry=entry)
            with hinting(why), expect_error(ValueError):
                student.dense(*arguments)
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
        expect_large_outputs_returned(student)


def expect_relu(student: Student, x: Vector, weights: Matrix, bias: Vector) -> None:
    z, layer = dense(x, weights, bias), partial(student.dense, x, weights, bias)
    if not matches(found := layer(relu=True), after_relu(z)):
        expect_affine(layer(), z)  # ReLU is to blame only where the sums are right
        layer(relu=True)  # the report shows the last call
        expect_bent(found, z)


def expect_large_outputs_returned(student: Student) -> None:
    """Close to the limit of the precision that `dense` works in, which may be float32."""
    is_float32 = matches(student.dense([1 + 2**-30], [[1.0]], [0.0]), [1.0], rtol=0, atol=0)
    large = 2.0**127 if is_float32 else 1e308
    hint = _("Each output here is large, but finite. Test each by itself with `math.isfinite`.")
    try:
        student.dense([large], [[1.0], [1.0]], [0.0, 0.0])
    except StudentError:
        expect_example_layer(student)  # a wrong sum may really overflow
        call = f"dense([{large}], [[1.0], [1.0]], [0.0, 0.0])"
        message = _("`dense` raises an error although nothing overflows.")
        fail(message, at=student.dense, hint=hint, example=Example(call))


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
