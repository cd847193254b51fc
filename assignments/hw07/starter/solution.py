"""hw07: interpolation, extrapolation and honest claims. The task is in handout.md."""

import csv

import torch
from torch import nn


def target(x1, x2):
    """Return your rule's label, 0 or 1, for a point of the plane. At the corners it is XOR."""
    raise NotImplementedError


def fit():
    """Return a logit model trained on the four corners alone: the same one on every call."""
    raise NotImplementedError


def evaluate(logits, labels, splits):
    """Return {split: {"count": ..., "accuracy": ...}} for each split that is present."""
    raise NotImplementedError
