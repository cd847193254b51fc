"""The working for the samples' answers: `a` bends inside the interval, and `b` again at its end."""

from fractions import Fraction


class Pair:
    def __init__(self, interval, ends):
        (self.lo, self.hi), (self.first, self.last) = interval or [-1, 2], ends or [0, 2]
        self.kink = self.lo + 1
        self.slope = Fraction(self.last - self.first, self.hi - self.kink)

    def a(self):
        return f"b1: [{-self.kink}], w2: [{self.slope}], b2: {self.first}"

    def b(self, too_early=0):
        return (
            f"b1: [{-self.kink}, {too_early - self.hi:g}], w2: [{self.slope}, 1], b2: {self.first}"
        )

    def a_in_halves(self):
        half = self.slope / 2
        return f"b1: [{-self.kink}, {-self.kink}], w2: [{half}, {half}], b2: {self.first}"

    def outside(self):
        a = self.last + self.slope
        return f"x: {self.hi + 1}, a: {a}, b: {a + 1}"
