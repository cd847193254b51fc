"""The handout's worked example, and who is to blame when `xor` or `forward` builds on `dense`."""

from contextlib import suppress
from typing import Any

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
    fail,
    hinting,
    inside,
    matches,
)

Cache = dict[str, Any]

X = [2.0, 1.0]
PARAMS = {
    "W1": [[1.0, 2.0], [-3.0, 1.0], [2.0, -1.0]],
    "b1": [1.0, 3.0, -1.0],
    "W2": [[2.0, 5.0, -1.0]],
    "b2": [-4.0],
}
CACHE: Cache = {"x": X, "z": [5.0, -2.0, 2.0], "h": [5.0, 0.0, 2.0], "prediction": 4.0}
WITHOUT_RELU = CACHE | {"h": CACHE["z"], "prediction": -6.0}

ONE_SUM_PER_ROW = _(
    "Each row of `weights` gives one entry of the list: its products with `x`, plus its own bias. "
    "Work this call out by hand, and print each step of your code beside it."
)
LATER_ROWS = _(
    "The first entry is right. Work out the first wrong one by hand, from its own row of "
    "`weights` and its own bias, and print each step of your code beside it."
)
ROUNDED = _("That is what you get if the outputs are rounded. Return them with all their digits.")
RELU_COMES_LAST = _(
    "ReLU comes last, once a row's whole sum and its bias are added up. It turns each negative "
    "output into 0, and leaves the others as they are. Compare this call with one without `relu`."
)
UNASKED_RELU = _("These are the outputs after ReLU, which is only for a call with `relu=True`.")
TWO_ENTRIES = _("`xor` must raise it whenever the length of `x` is not 2.")
ONLY_BITS = _("`xor` must raise it if even one entry is neither 0 nor 1.")
OVERWRITTEN = _("This `z` has been through ReLU. Cache it as it was, so `h` cannot overwrite `z`.")
STEPS = {
    "x": _("The cache's `x` is the input, unchanged."),
    "z": _("`z` is `W1 x + b1`. Work this call out by hand, and print your steps beside it."),
    "h": _("`h` is `z` with its negative entries set to 0, or simply `z` if `relu` is false."),
    "prediction": _(
        "`z` and `h` are right. The prediction is `W2 h + b2` as one number, with no ReLU or "
        "rounding."
    ),
}


def after_relu(z: list[float]) -> list[float]:
    return [max(value, 0.0) for value in z]


def is_rounded(found: object, right: list[float]) -> bool:
    return any(matches(found, [round(value, digits) for value in right]) for digits in range(5))


def expect_affine(found: object, z: list[float]) -> None:
    starts_right = isinstance(found, list) and len(found) == len(z) and matches(found[0], z[0])
    hint = LATER_ROWS if starts_right else ONE_SUM_PER_ROW
    if matches(found, after_relu(z)):
        hint = UNASKED_RELU
    with hinting(ROUNDED if is_rounded(found, z) else hint):
        expect(found, z)


def expect_bent(found: object, z: list[float]) -> None:
    with hinting(ROUNDED if is_rounded(found, after_relu(z)) else RELU_COMES_LAST):
        expect(found, after_relu(z), mistakes={"no-activation": z})


def expect_example_layer(student: Student) -> None:
    expect_affine(student.dense(X, PARAMS["W1"], PARAMS["b1"]), CACHE["z"])
    found = student.dense(X, PARAMS["W1"], PARAMS["b1"], relu=True)
    expect_bent(found, CACHE["z"])


@inside
def arguments_changed_by(dense: Any) -> Any:
    """A check is given copies, so this is only seen beside the student's code."""
    from copy import deepcopy

    given = {"x": [2.0, 1.0], "weights": [[1.0, 2.0], [-3.0, 1.0]], "bias": [1.0, 3.0]}
    before = deepcopy(given)
    dense(*given.values())
    return [name for name in given if repr(given[name]) != repr(before[name])]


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
            changed = as_list(arguments_changed_by(student.dense))
        if changed:  # the handout allows that, but a second call then gets other numbers
            message = _(
                "This result is wrong, and the `dense` behind it changes its argument `{name}`. "
                "Whatever uses that list next gets other numbers.",
                name=changed[0],
            )
            hint = _(
                "`a = b` makes no copy of a list or a tensor, so `a[i] = ...` and `a += ...` "
                "change `b` too. Build your result in a new one."
            )
            fail(message, at=student.dense, hint=hint)


def expect_pass(found: object, cache: Cache, without_relu: Cache) -> None:
    """The cache comes first, since it shows the step at which things went wrong."""
    prediction, own_cache = as_list(found, length=2)
    as_dict(own_cache, "result[1]", keys=cache)
    step = next((name for name in STEPS if not matches(own_cache, {name: cache[name]})), "x")
    is_overwritten = step == "z" and matches(own_cache, {"z": after_relu(cache["z"])})
    with hinting(OVERWRITTEN if is_overwritten else STEPS[step]):
        expect(own_cache, cache, "result[1]", mistakes={"no-activation": without_relu})
    with hinting(_("The cache is right. Return its `prediction` as the first of the two values.")):
        expect(prediction, cache["prediction"], "result[0]")
