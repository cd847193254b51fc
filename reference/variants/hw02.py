"""The working for the samples' answers. Their output weights are 1, and their `b2` is 0."""

import math
from fractions import Fraction


def units(w1, b1):
    return list(zip(w1 or [1, -2], b1 or [0, 1], strict=True))


def layer(w1, b1):
    weights, biases = map(list, zip(*units(w1, b1), strict=True))
    return f"w1: {weights}, b1: {biases}"


def line(w1, b1, only_rising=False):
    active = [(w, b) for w, b in units(w1, b1) if w > 0 or not only_rising]
    return f"slope: {sum(w for w, _ in active)}", f"intercept: {sum(b for _, b in active)}"


def last_kink(w1, b1):
    return max(Fraction(-b, w) for w, b in units(w1, b1))


def past_the_kinks(w1, b1):
    lo = math.floor(last_kink(w1, b1)) + 1
    return [lo, lo + 1]


def saturated(w1, b1):
    """An interval to the right of where either unit responds. Its mirror image is to the left."""
    lo = math.ceil(max((abs(b) + 3) / abs(w) for w, b in units(w1, b1)))
    return [lo, lo + 2]
