"""Mistakes in what a model and its loss are given, and in the mode in which it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from grader.checks.training.evidence import Evidence, Training
from grader.sandbox.events import Confined, Forward, KeptOut, Loss, Mismatch, Samples
from grader.text import _


def data_mistakes(training: Training) -> Iterator[Evidence]:
    for loss in training.all(Loss):
        if loss.after == "sigmoid":
            message = _("The output of this sigmoid goes into a loss that expects logits.")
            yield Evidence("sigmoid-before-logits-loss", loss.line, message)
        else:
            message = _("The output of this softmax goes into a loss that expects logits.")
            yield Evidence("softmax-before-cross-entropy", loss.line, message)
    for mismatch in training.all(Mismatch):
        message = _(
            "This compares outputs of shape `{outputs}` with labels of shape `{labels}`.",
            outputs=list(mismatch.outputs[:6]),
            labels=list(mismatch.labels[:6]),
        )
        yield Evidence("label-broadcast", mismatch.line, message)
    yield from _wrong_mode(training)
    yield from _trained_on_held_out(training.all(Samples), training.all(KeptOut))
    for allowed in training.all(Confined):
        yield from _trained_on_others(training.all(Samples), allowed)


def _wrong_mode(training: Training) -> Iterator[Evidence]:
    runs = training.all(Forward)
    in_a_loss = {(run.line, run.has_graph) for run in runs if run.fate != "run"}
    for run in runs:
        if run.fate == "learnt from" and not (run.in_training or run.is_active):
            message = _("This trains the model while it is in evaluation mode.")
            yield Evidence("wrong-mode", run.line, message)
        elif run.is_active and not run.in_training:
            message = _("This layer acts as in training, though the model is in evaluation mode.")
            yield Evidence("wrong-mode", run.active_line, message)
        elif run.is_active and (run.line, run.has_graph) not in in_a_loss:
            # With a graph, it may be a training pass that was to have its `backward()` elsewhere.
            lacks_backward = run.has_graph and training.updates and not training.passes
            if not (training.has_raised or lacks_backward):
                message = _("This evaluates the model while it is in training mode.")
                yield Evidence("wrong-mode", run.line, message, needs_reference=run.has_graph)


def _trained_on_held_out(samples: Sequence[Samples], held: Sequence[KeptOut]) -> Iterator[Evidence]:
    for declared in held:
        kept_out = _numbers(declared.fingerprints)
        for seen in samples:
            matches = len(np.intersect1d(_numbers(seen.fingerprints), kept_out))
            if matches >= declared.fewest > 0:
                message = _("This runs the model on held-out inputs, and a step learns from them.")
                yield Evidence("trained-on-held-out", seen.line, message)


def _trained_on_others(samples: Sequence[Samples], allowed: Confined) -> Iterator[Evidence]:
    """As many others in their place may be the same inputs, rescaled."""
    own = set(_numbers(allowed.fingerprints))
    by_line = {s.line: set(_numbers(s.fingerprints)) for s in samples if s.size == allowed.size}
    seen = set().union(*by_line.values())
    if len(seen) > allowed.count or own < seen:
        message = _("This runs the model on other inputs too, and a step learns from them.")
        line = max(by_line, key=lambda line: len(by_line[line] - own))
        yield Evidence("trained-on-held-out", line, message)


def _numbers(fingerprints: bytes) -> np.ndarray:
    return np.frombuffer(fingerprints, "u8", len(fingerprints) // 8)
