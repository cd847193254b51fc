"""Finds whether `run` gives its loss each point's own label."""

from typing import Any

import numpy as np

from grader.checks import Model, _, as_array, as_list, as_model, fail, inside
from hw09.hidden_reruns import Experiment

MOST_CHANGED = 0.25  # a few labels may be flipped on purpose, as noise
FEWEST_SEEN = 32


def short_run_on_own_labels(experiment: Experiment, config: str, seed: int) -> Model:
    """Poor results are no fault by themselves, so this looks at what the loss is given."""
    run = experiment.student.run
    found = run_and_look(run, experiment.widths[config], seed, experiment.few_steps)
    model, rows = as_list(found, length=2)
    points, labels = experiment.data["train"]
    own = set(map(tuple, np.column_stack([points, labels]).astype(np.float32).tolist()))
    seen = as_array(rows, finite=False).reshape(-1, 3).tolist()
    right = sum((x1, x2, label) in own for x1, x2, label in seen)
    wrong = sum((x1, x2, y) not in own and (x1, x2, 1 - y) in own for x1, x2, y in seen)
    if wrong > MOST_CHANGED * max(right + wrong, FEWEST_SEEN):
        message = _(
            "Of the first {total} samples from `train` that reach your loss, {count} come with "
            "another label than in `make_data`.",
            total=right + wrong,
            count=wrong,
        )
        hint = _(
            "Print a batch beside its labels, and compare them with `train`. Whatever reorders "
            "or picks the points must do the same to the labels."
        )
        fail(message, at=run, hint=hint)
    return as_model(model)


@inside
def run_and_look(run: Any, *arguments: Any) -> Any:
    """The model, and `[x1, x2, label]` for the first samples that it is trained on.

    However cross-entropy is written, a logit's gradient is negative for label 1, and for label 0
    is its probability, divided by the batch size if the loss is a mean. Other losses are left out.
    """
    from functools import partial

    import torch

    rows: list[list[float]] = []

    def note_labels(points: list[list[float]], logits: Any, gradient: Any) -> None:
        gradient = gradient.flatten()
        divisors = (logits.flatten().sigmoid() / gradient)[gradient > 0]
        is_plain = any(((divisors / size - 1).abs() < 1e-4).all() for size in (1, len(points)))
        if len(divisors) and is_plain and gradient.all():
            rows.extend([*x, float(g < 0)] for x, g in zip(points, gradient.tolist(), strict=True))

    def note(_module: object, inputs: tuple[Any, ...], logits: Any) -> None:
        if inputs and all(isinstance(each, torch.Tensor) for each in (inputs[0], logits)):
            x = inputs[0]
            is_whole_pass = not x.requires_grad and x.shape == (logits.numel(), 2)
            if len(rows) < 200 and is_whole_pass and logits.requires_grad:
                logits.register_hook(partial(note_labels, x.float().tolist(), logits.detach()))

    with torch.nn.modules.module.register_module_forward_hook(note):
        return run(*arguments), rows
