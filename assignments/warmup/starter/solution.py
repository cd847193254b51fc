"""Warm-up: two XOR networks by hand, one by training. The task is in handout.md.

Replace each `raise NotImplementedError` with your code. You can submit after every function.
"""

import math

import torch
from torch import nn


def dense(x, weights, bias, relu=False):
    """Return one layer's outputs as a list, with one number for each row of weights.

    Raise ValueError for empty, ragged, mismatched or non-finite input, and OverflowError if finite
    input gives a result that is not finite.
    """
    raise NotImplementedError


def xor(x):
    """Return the sum network's output for a list of two bits. Raise ValueError for other lists."""
    raise NotImplementedError


def forward(x, params, relu=True):
    """Return (prediction, cache), where cache is a dict with the keys x, z, h and prediction."""
    raise NotImplementedError


def fit_xor(seed):
    """Return a 2→8→1 Tanh model that outputs logits, trained until its XOR loss is under 0.02."""
    raise NotImplementedError
