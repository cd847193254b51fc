"""Unregularised logistic regression, run until it has converged."""

import numpy as np

from common.logits import cross_entropy
from grader.checks import Array
from grader.checks.networks import sigmoid

MOST_STEPS = 200
CONVERGED = 1e-14


def linear_logits(points: Array, labels: Array) -> Array:
    """The fitted logits, by Newton's method, which takes no notice of how the inputs are scaled.

    If a line separates the classes there is no best fit: the weights grow for ever, and the
    accuracy tends to 100%. So the search ends at the first line that gets every point right.
    """
    design = np.column_stack([_standardised(points), np.ones(len(points))])
    logits = np.zeros(len(points))
    for _ in range(MOST_STEPS):
        if np.where(labels, logits > 0, logits < 0).all():
            break
        p = sigmoid(logits)
        gradient = design.T @ (p - labels) / len(labels)
        hessian = (design.T * (p * (1 - p))) @ design / len(labels)
        step = np.linalg.lstsq(hessian, -gradient, rcond=None)[0]
        if -gradient @ step < CONVERGED:
            break
        loss, change = cross_entropy(logits, labels), design @ step
        trials = (logits + change / 2**halvings for halvings in range(40))
        better = next((trial for trial in trials if cross_entropy(trial, labels) < loss), None)
        if better is None:
            break
        logits = better
    return logits


def _standardised(points: Array) -> Array:
    """Uncorrelated columns of one size. A direction in which nothing varies is left out."""
    centred = points - np.median(points, axis=0)
    scaled = centred / np.abs(centred).max(axis=0).clip(min=1e-300)
    basis, sizes, _rotation = np.linalg.svd(scaled - scaled.mean(axis=0), full_matrices=False)
    return np.asarray(basis[:, sizes > 1e-12 * sizes[0]] * np.sqrt(len(points)))
