"""Hints that both the public and the hidden checks give. Each says only what the result shows."""

from contextlib import suppress

from grader.checks import Array, SubmissionError, Text, _, as_array, as_list, matches, show


def about_merged_map(found: object, right_matrix: Array) -> Text:
    with suppress(SubmissionError):
        if matches(as_list(found, length=2)[0], right_matrix):
            return _(
                "In this call your `W` is right, so look at `b`. It is a vector `[out]`: what the "
                "two layers give at `x = 0`. Print each of its terms with its shape, and then "
                "the very value that you return."
            )
    return _("Return `(W, b)`. The matrix `W` is `[out, in]`, and is all that multiplies `x`.")


def about_local_map(found: object, right_matrix: Array, z: Array) -> Text:
    """`z` holds the pre-activations at the `x` of this call."""
    with suppress(SubmissionError):
        if matches(as_list(found, length=2)[0], right_matrix):
            return _(
                "In this call your `A` is right, so look at `c`. It is a vector `[out]`, and at "
                "`u = x`, `A @ u + c` must equal the network's output. Print both."
            )
        as_array(as_list(found)[0], shape=right_matrix.shape, finite=False)
        return _(
            "At this `x` the pre-activations are `{z}`, so ReLU multiplies them by `{factors}`. "
            "Print both in your code. If they agree, follow those factors into `A` and `c`.",
            z=show(z),
            factors=show((z > 0).astype(int)),
        )
    return _("Return `(A, c)`: a matrix `[out, in]`, then a vector `[out]`. Print their shapes.")


def about_interval(found: object, lo: float, hi: float, w: float) -> Text | None:
    """Which of the order, the centre and the width is wrong, given the right ends."""
    try:
        first, last = sorted(as_array(found, shape=(2,)))
    except SubmissionError:
        return _("Return two finite numbers, `(lo, hi)`.")
    if matches([first, last], [lo, hi], rtol=0, atol=0.001):
        return _("Here `w` is negative, and dividing by it swaps the ends.") if w < 0 else None
    if any(matches([first, last], [round(lo, digits), round(hi, digits)]) for digits in (1, 2)):
        return _("These are the right ends, rounded. Each must be within 0.001, so do not round.")
    if matches((first + last) / 2, (lo + hi) / 2, rtol=0, atol=0.001):
        return _(
            "Your interval has the right centre and the wrong width. Print the `z` that you "
            "solve for: `1 - tanh(z)**2` must give `eps`. Then print `w * x + b` at your ends, "
            "which must give `z` and `-z`."
        )
    if matches(last - first, hi - lo, rtol=0, atol=0.001):
        return _("Your interval has the right width, but must be centred where `w * x + b` is 0.")
    return _(
        "Put each of your ends into `z = w * x + b`. The two values must differ only in sign, "
        "and `1 - tanh(z)**2` must give `eps`."
    )
