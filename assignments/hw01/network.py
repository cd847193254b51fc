"""What both the public and the hidden checks ask of `build_mlp`."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from grader.checks import (
    Array,
    CheckFailure,
    Example,
    Model,
    Student,
    StudentError,
    SubmissionError,
    _,
    as_array,
    as_model,
    fail,
    hinting,
    matches,
)
from grader.checks.networks import ACTIVATIONS, Mlp, expect_architecture, find_wiring, values_of
from hw01.packed import read_packed

MISTAKES = dict.fromkeys(ACTIVATIONS, "activation-on-output") | {"none": "no-activation"}
SHALLOW, DEEP = [5, 7, 6], [5, 9, 8, 7, 9, 6]


def build(student: Student, widths: list[int]) -> tuple[Model, Mlp]:
    """The student's model for these widths, and the layers that it turns out to have."""
    model = as_model(student.build_mlp(widths))
    try:
        outputs = model.outputs(np.ones((1, widths[0])))  # first, so that lazy layers take shape
    except StudentError as error:
        # Storing [in, out] is fine, unless it is why the model does not run.
        matrices = [value.shape for value in values_of(model) if value.ndim == 2]
        are_turned = matrices == list(pairwise(widths)) and any(a != b for a, b in matrices)
        if are_turned and "cannot be multiplied" in str(error.message):
            message = _("The model cannot multiply by its weight matrices, which are `[in, out]`.")
            fail(message, at=model, mistake="weights-transposed")
        raise
    expect_output_shape(model, outputs, widths)
    values = values_of(model)
    is_packed = len(values) != 2 * (len(widths) - 1)  # not one weight and one bias for each layer
    packed = read_packed(model, values, widths) if is_packed else None
    try:
        return model, packed or find_wiring(model, values, widths[0], "relu").read(values)
    except CheckFailure:
        if values and ignores_negative_inputs(model, values, widths[0]):
            message = _("The model treats every negative input as 0.")
            hint = _("ReLU goes between the layers. The first layer must get the input as it is.")
            fail(message, at=model, hint=hint)
        raise


def expect_output_shape(model: Model, outputs: Array, widths: list[int]) -> None:
    if outputs.ndim == 2 and len(outputs) == 1 and outputs.size != widths[-1]:
        message = _(
            "For the widths {widths}, the model's output has width {found}, not {asked}.",
            widths=widths,
            found=outputs.shape[1],
            asked=widths[-1],
        )
        hint = _("Print the model. Which layer's output does it return, and how wide is that?")
        fail(message, at=model, hint=hint)
    keep_axes = _(
        "The output keeps both axes, even one of size 1. Return the last layer's output as it is, "
        "with no `squeeze`, `flatten` or other change of shape."
    )
    with hinting(keep_axes):
        as_array(outputs, "model(x)", shape=(1, widths[-1]))


def ignores_negative_inputs(model: Model, values: list[Array], inputs: int) -> bool:
    """Tried with weights of both signs, so that a later ReLU cannot be what hides an input."""
    rng = np.random.default_rng(0)
    stand_ins = [rng.normal(0, 1, value.shape) for value in values]
    x = rng.uniform(1, 2, (24, inputs))
    zero, above, below = (model.outputs(sign * x, stand_ins) for sign in (0, 1, -1))
    return np.array_equal(below, zero) and not np.array_equal(above, zero)


def bends(student: Student, widths: list[int]) -> bool:
    """Whether the model for these widths is seen to be more than an affine map."""
    with suppress(SubmissionError):
        model, rng = as_model(student.build_mlp(widths)), np.random.default_rng(0)
        x = rng.normal(0, 1, (24, widths[0]))
        model.outputs(x)  # so that lazy layers take shape
        stand_ins = [rng.normal(0, 1, value.shape) for value in values_of(model)]
        zero, above, below = (model.outputs(sign * x, stand_ins) for sign in (0, 1, -1))
        return bool(np.abs(above + below - 2 * zero).max() > 0.01 * np.abs(above).max())
    return False


def expect_relu_network(student: Student, model: Model, mlp: Mlp, widths: list[int]) -> None:
    try:
        expect_architecture(mlp, widths, "relu", model, MISTAKES)
    except CheckFailure as failure:
        failure.example = failure.example or Example(f"build_mlp({widths})")
        for other in (SHALLOW, DEEP):  # a loop that skips one ReLU has not left them all out
            if failure.mistake == "no-activation" and bends(student, other):
                failure.mistake = None
                failure.hint = _(
                    "Your model for {other} does have one. Follow your code through both, and see "
                    "which layers get a ReLU. Each but the last needs one, by its position alone.",
                    other=other,
                )
        raise
    # An activation with a ceiling, such as ReLU6, passes for ReLU on small inputs.
    x = np.random.default_rng(0).normal(0, 100, (24, widths[0]))
    right = mlp(x)
    if not matches(model.outputs(x), right, atol=0.01 * (1 + np.abs(right).max())):
        message = _("On large inputs, the model does not act as its layers with plain ReLU would.")
        hint = _("ReLU has no upper limit. Print each step's values for inputs of about 100.")
        fail(message, at=model, hint=hint)
