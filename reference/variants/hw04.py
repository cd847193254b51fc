"""The working for the samples' answers: XOR around the average, and a V through the samples."""

from fractions import Fraction


def corners(average):
    x, y = (value - Fraction(1, 2) for value in average) if average else (0, 0)
    return [[x, y], [x + 1, y + 1], [x, y + 1], [x + 1, y]]


def data(samples):
    (left, top), (x, y) = samples or [[-1, 1], [0, 0]]
    return [left, x, 2 * x - left], [top, y, top]


def vee(samples, shift=0, flipped=False):
    """The witness. `shift` moves its biases, and `flipped` turns one arm over."""
    (left, x, _), (top, y, _) = data(samples)
    slope = (top - y) // (x - left)
    b1, w2 = [round(shift - x, 1), round(shift + x, 1)], [slope, -slope if flipped else slope]
    return f"b1: {b1}, w2: {w2}, b2: {y}"


def weights(slope):
    """With `w[1] = -1`, entry 0 of the reference's gradient is `10/3 * (w[0] - 2)`."""
    return [round(2 + 0.3 * slope, 1) if slope else 1.0, -1.0]
