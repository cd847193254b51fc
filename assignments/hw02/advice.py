"""Hints that both the public and the hidden checks give."""

from contextlib import suppress

from grader.checks import Array, SubmissionError, Text, _, as_array, as_list, matches


def about_local_map(found: object, right_matrix: Array) -> Text:
    """A right matrix shows that the active units were found."""
    with suppress(SubmissionError):
        if matches(as_list(found, length=2)[0], right_matrix):
            return _(
                "Your `A` is right, so look at `c`. At `u = x`, `A @ u + c` must equal the "
                "network's output. `c` is made of `b2` and the active units' biases, through `W2`."
            )
    return _(
        "Find the active units from `W1 @ x + b1 > 0`. Multiply each unit's weights and bias by "
        "exactly 1 or 0, not by its output, and then merge the layers."
    )


def about_interval(found: object, w: float, b: float) -> Text:
    """Whichever of the two steps went wrong: a right interval is centred where `z` is 0."""
    with suppress(SubmissionError):
        if matches(float(as_array(found, shape=(2,)).mean()), -b / w, atol=0.001):
            return _(
                "Your interval has the right centre and the wrong width. At its ends "
                "`tanh(z)**2 = 1 - eps`: undo the square, undo Tanh with `math.atanh`, and "
                "solve `z = w * x + b` for `x`."
            )
    return _(
        "The interval must be centred where `w * x + b` is 0. Solve `z = w * x + b` for `x` at "
        "each end: subtract `b`, then divide the whole difference by `w`."
    )
