"""Pairs of networks for `agree`. Float64 evaluates the equal ones with no rounding at all."""

from dataclasses import dataclass, replace
from fractions import Fraction

from common.line_network import LineNetwork
from grader.checks import Draw
from oracles.line_draws import Unit, quarter, scattered, units_at

STEEP = Fraction(2**21)  # a bump of such units is 2**-20 wide


@dataclass(frozen=True)
class NetworkPair:
    a: LineNetwork
    b: LineNetwork
    lo: Fraction
    hi: Fraction

    def swapped(self) -> "NetworkPair":
        return NetworkPair(self.b, self.a, self.lo, self.hi)


def some_pairs(draw: Draw) -> dict[str, list[NetworkPair]]:
    """By kind. All are made from one small network, so that a failing one is easy to read."""
    units = units_at(draw, scattered(draw, 2))
    base = LineNetwork.of_units(units, quarter(draw))
    lo, hi = -4 - abs(quarter(draw, 2)), 4 + abs(quarter(draw, 2))
    zero, half, one = Fraction(0), Fraction(1, 2), Fraction(1)

    def pair(other: list[Unit], shift: Fraction = Fraction(0)) -> NetworkPair:
        return NetworkPair(base, LineNetwork.of_units(other, base.b2 + shift), lo, hi)

    def narrow(stretch: int) -> NetworkPair:
        return replace(pair([*units, *narrow_bump(draw, quarter(draw))]), lo=lo * stretch)

    # relu(z) = z + relu(-z), and x = relu(x) - relu(-x)
    (w, b, v), rest = units[0], units[1:]
    turned = [(-w, -b, v), (one, zero, v * w), (-one, zero, -v * w), *rest]
    tent = pair([*units, *bump((lo + hi) / 2 - 4, one / 4, quarter(draw))])
    steep = narrow_bump(draw, quarter(draw))
    with_steep = LineNetwork.of_units([*units, *steep], base.b2)
    high = replace(base, b2=base.b2 + 4096)
    idle = [(zero, -one, one), (one, -hi - 1, one), (one, zero, zero)]  # all 0 on the interval
    after_idle = pair([*idle, *units, *steep])
    return {
        "identical": [pair(units)],
        "plainly different": [
            pair(units, Fraction(1, 512)),
            pair([*units, (one, half - hi, one)]),
            pair([*units, (-one, lo + half, -one)]).swapped(),
        ],
        "large outputs": [NetworkPair(high, replace(high, b2=high.b2 + Fraction(1, 512)), lo, hi)],
        "reordered": [pair(units[::-1])],
        "rewritten": [
            pair([(2 * w, 2 * b, v / 2) for w, b, v in units]),
            pair(turned, v * b).swapped(),
        ],
        "constant unit": [pair([(zero, one, half), *units], -half)],
        "different outside": [
            pair([*units, (one, -hi, one), (-one, lo - 1, one)]),
            pair([*units, *narrow_bump(draw, hi + 1)]).swapped(),
        ],
        "wide bump": [tent, tent.swapped()],
        "narrow bump in b": [narrow(1), narrow(128)],
        "narrow bump in a": [narrow(1).swapped(), narrow(128).swapped()],
        "narrow bump after idle units": [after_idle, after_idle.swapped()],
        # Rounding noise from steep units can give a bump away. Here it is a false alarm.
        "same bump": [replace(pair([*units, *((-w, -b, v) for w, b, v in steep)]), a=with_steep)],
    }


def sampling_probes() -> tuple[NetworkPair, NetworkPair]:
    """A wide bump that any grid finds, and a narrow one on a round number that only kinks do.

    That one is still too wide to be lost by merging kinks that lie very close together.
    """
    lo, hi = Fraction(1061, 1024), Fraction(9)
    line = LineNetwork.of(w1=[1], b1=[0], w2=[1], b2=0)

    def with_bump(weight: Fraction) -> NetworkPair:
        units = [*line.units, *bump(3 - 1 / weight, weight, Fraction(1))]
        units = [(4 * w, 4 * b, v / 4) for w, b, v in units]  # a `w1` of 1 hides a wrong formula
        return NetworkPair(line, LineNetwork.of_units(units, 0), lo, hi)

    return with_bump(Fraction(1)), with_bump(STEEP / 16)


def reshared_probe() -> NetworkPair:
    """Copies of one unit, with `w2` shared out in two ways. Even a faulty sum finds them equal."""
    a, b = (LineNetwork.of([1] * 4, [0] * 4, w2, 0) for w2 in ([1, 1, 3, 1], [1, 2, 2, 1]))
    return NetworkPair(a, b, Fraction(1), Fraction(2))


def narrow_bump(draw: Draw, near: Fraction) -> list[Unit]:
    start = near + (draw.randrange(2**18) + Fraction(3, 8)) / STEEP
    return bump(start, STEEP, Fraction(1, 64))


def bump(start: Fraction, weight: Fraction, height: Fraction) -> list[Unit]:
    """Rises from 0 at `start` to `height`, and is back at 0 after `2 / weight`."""
    return [
        (weight, -weight * start - step, share * height) for step, share in enumerate((1, -2, 1))
    ]
