"""The one seed that Python takes for false."""

from collections.abc import Callable

from grader.checks import CheckFailure, _


def expect_zero_is_a_seed(expect_repeats: Callable[[int], object]) -> None:
    """Seed 1 goes first, so that advice on seeding at all is not given for 0 alone."""
    expect_repeats(1)
    try:
        expect_repeats(0)
    except CheckFailure as failure:
        failure.mistake = None
        failure.hint = _(
            "This happens with the seed 0, but not with 1. Follow 0 through your code: a test "
            "such as `if seed:` takes it for no seed."
        )
        raise
