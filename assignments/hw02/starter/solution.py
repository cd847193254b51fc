"""hw02: three function classes. The task is in handout.md."""

import math

import torch


def merge_affine(W1, b1, W2, b2):
    """Return (W, b): the one affine layer that acts as these two do, with no activation."""
    raise NotImplementedError


def local_affine(W1, b1, W2, b2, x):
    """Return (A, c): the affine map with which the ReLU network acts near the vector x."""
    raise NotImplementedError


def responsive_interval(w, b, eps):
    """Return (lo, hi): the inputs x at which 1 - tanh(w * x + b) ** 2 >= eps."""
    raise NotImplementedError
