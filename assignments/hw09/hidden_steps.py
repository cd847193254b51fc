"""Finds whether `run` makes one update more or fewer than it is asked for."""

from contextlib import suppress
from typing import Any

from grader.checks import SubmissionError, _, as_integer, fail, inside
from hw09.hidden_reruns import Experiment

TRIED = (3, 7)


def expect_no_step_off(experiment: Experiment) -> None:
    """Any other count may come from batches, from two optimisers or from updates by hand."""
    run, widths, seed = experiment.student.run, experiment.widths["wide"], experiment.seeds[0]
    extra: set[int] = set()
    with suppress(SubmissionError):  # `run` need not cope with so few steps
        extra = {as_integer(count_updates(run, widths, seed, steps)) - steps for steps in TRIED}
    if extra in ({1}, {-1}):
        message = _(
            "Asked for {steps} steps, `run` updates the weights {count} times.",
            steps=TRIED[0],
            count=TRIED[0] + extra.pop(),
        )
        fail(message, at=run, hint=_("Check where your loop starts and ends: `range(steps)` fits."))


@inside
def count_updates(run: Any, *arguments: Any) -> int:
    from torch.optim.optimizer import register_optimizer_step_post_hook

    updates = []

    def note(optimiser: Any, *_arguments: Any) -> None:
        if any(w.grad is not None for group in optimiser.param_groups for w in group["params"]):
            updates.append(optimiser)

    with register_optimizer_step_post_hook(note):
        run(*arguments)
    return len(updates) if len(set(updates)) == 1 else 0
