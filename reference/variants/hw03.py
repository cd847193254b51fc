"""The working for the samples' answers. Their output weights are 1."""

from fractions import Fraction
from math import inf


class Working:
    """Each option makes one of the known mistakes, and follows it through."""

    def __init__(self, w1, b1, sign=1, always_right=False, b2=2):
        self.w1, self.b1 = w1 or [1, -2], b1 or [1, 1]
        self.cuts = [sign * Fraction(-b, w) for w, b in zip(self.w1, self.b1, strict=True)]
        self.ends = [-inf, *sorted(self.cuts), inf]
        self.always_right, self.b2 = always_right, b2

    def layer(self):
        return f"w1: {self.w1}, b1: {self.b1}"

    def active(self, index):
        sides = zip(self.w1, self.cuts, strict=True)
        return [int((self.ends[index] >= x) == (w > 0 or self.always_right)) for w, x in sides]

    def line(self, index):
        units = list(zip(self.w1, self.b1, self.active(index), strict=True))
        return sum(w * on for w, _, on in units), self.b2 + sum(b * on for _, b, on in units)

    def piece(self, index, hi=None):
        lo, hi = self.ends[index], hi or self.ends[index + 1]
        slope, intercept = self.line(index)
        flags = self.active(index)
        return f"lo: {lo}, hi: {hi}, active: {flags}, slope: {slope}, intercept: {intercept}"

    def boundary(self, index):
        x = self.ends[index + 1]
        left, right = (slope * x + c for slope, c in map(self.line, (index, index + 1)))
        return f"x: {x}, left: {left}, right: {right}"
