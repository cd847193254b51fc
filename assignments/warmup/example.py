"""The handout's worked example, and who is to blame when `xor` or `forward` builds on `dense`."""

from contextlib import suppress

from grader.checks import (
    Handle,
    Student,
    StudentError,
    SubmissionError,
    as_list,
    depends_on,
    expect,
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


def expect_example_layer(student: Student) -> None:
    expect(student.dense(X, PARAMS["W1"], PARAMS["b1"]), CACHE["z"])
    found = student.dense(X, PARAMS["W1"], PARAMS["b1"], relu=True)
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
    expect(own_cache, cache, "result[1]", mistakes={"no-activation": without_relu})
    expect(prediction, cache["prediction"], "result[0]")
