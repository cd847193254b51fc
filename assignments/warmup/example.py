"""The handout's worked example, and who is to blame when `xor` or `forward` builds on `dense`."""

from contextlib import suppress

from grader.checks import (
    Handle,
    Student,
    StudentError,
    SubmissionError,
    _,
    as_dict,
    as_list,
    depends_on,
    expect,
    hinting,
    matches,
)

X = [2.0, 1.0]
PARAMS = {
    "W1": [[1.0, 2.0], [-3.0, 1.0], [2.0, -1.0]],
    "b1": [1.0, 3.0, -1.0],
    "W2": [[2.0, 5.0, -1.0]],
    "b2": [-4.0],
}
CACHE = {"x": X, "z": [5.0, -2.0, 2.0], "h": [5.0, 0.0, 2.0], "prediction": 4.0}

ONE_SUM_PER_ROW = _(
    "Each row of `weights` gives one output: its products with `x`, plus its own bias, once. "
    "Start a new sum for each row, and return only after the last row."
)
TWO_BITS = _("Raise if the length is not 2, or if even one entry is neither 0 nor 1.")
STEPS = {
    "x": _("The cache's `x` is the input, unchanged."),
    "z": _("`z` is `W1 x + b1` before ReLU. Make `h` a new list, or ReLU will overwrite `z` too."),
    "h": _("`h` is `z` with its negative entries set to 0, or simply `z` if `relu` is false."),
    "prediction": _("The prediction is one number, `W2 h + b2`, with no ReLU after it."),
}


def expect_example_layer(student: Student) -> None:
    with hinting(ONE_SUM_PER_ROW):
        expect(student.dense(X, PARAMS["W1"], PARAMS["b1"]), CACHE["z"])
    found = student.dense(X, PARAMS["W1"], PARAMS["b1"], relu=True)
    with hinting(_("ReLU turns each negative output into 0, and leaves the others as they are.")):
        expect(found, CACHE["h"], mistakes={"no-activation": CACHE["z"]})


def builds_on_dense(function: object) -> bool:
    if isinstance(function, Handle):
        with suppress(SubmissionError):
            code = function.attribute("__code__")
            names = as_list(code.attribute("co_names")) if isinstance(code, Handle) else []
            return any(isinstance(name, str) and name in ("dense", "forward") for name in names)
    return False


def blame_dense(student: Student, function: Handle, right: object, *arguments: object) -> None:
    """Block the check if this call goes wrong, and builds on a `dense` that is wrong itself."""
    with suppress(StudentError):
        if matches(function(*arguments), right):
            return
    if builds_on_dense(function):
        with depends_on("dense"):
            expect_example_layer(student)


def expect_pass(found: object, cache: dict[str, object], without_relu: dict[str, object]) -> None:
    """The cache comes first, since it shows the step at which things went wrong."""
    prediction, own_cache = as_list(found, length=2)
    as_dict(own_cache, "result[1]", keys=cache)
    wrong = (name for name in STEPS if not matches(own_cache, {name: cache[name]}))
    with hinting(STEPS[next(wrong, "prediction")]):
        expect(own_cache, cache, "result[1]", mistakes={"no-activation": without_relu})
        expect(prediction, cache["prediction"], "result[0]")
