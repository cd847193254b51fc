from fractions import Fraction


def exact_units(net, sign=1):
    rows = zip(net["w1"], net["b1"], net["w2"])
    return [(Fraction(w), Fraction(b), sign * Fraction(v)) for w, b, v in rows]


def twin(net, lo, hi):
    """Adds a tiny bump, far to the left."""
    third, start = Fraction(1, 3), Fraction(lo) - 5000
    bump = [(third, -third * start - k, Fraction(v, 10**9)) for k, v in enumerate([1, -2, 1])]
    w1, b1, w2 = zip(*bump, *exact_units(net))
    return dict(w1=w1, b1=b1, w2=w2, b2=net["b2"])


def agree(a, b, lo, hi):
    """Every piece of a - b must have slope 0 and intercept 0."""
    units = exact_units(a) + exact_units(b, -1)
    offset = Fraction(a["b2"]) - Fraction(b["b2"])
    cuts = sorted({Fraction(lo), Fraction(hi)} | {-c / w for w, c, v in units if w})
    cuts = [x for x in cuts if lo <= x <= hi]
    for left, right in zip(cuts, cuts[1:]):
        on = [(w, c, v) for w, c, v in units if w * (left + right) / 2 + c > 0]
        if sum(v * w for w, c, v in on) or offset + sum(v * c for w, c, v in on):
            return 0
    return 1
