from fractions import Fraction


def pieces(net):
    """Start far to the left, and switch units on or off at each breakpoint."""
    w1, b1, w2 = ([Fraction(x) for x in net[key]] for key in ("w1", "b1", "w2"))
    switches = {}
    for j, w in enumerate(w1):
        if w:
            switches.setdefault(-b1[j] / w, set()).add(j)
    on = {j for j, w in enumerate(w1) if w < 0 or (w == 0 and b1[j] > 0)}
    lo = float("-inf")
    for hi in sorted(switches) + [float("inf")]:
        yield {
            "lo": lo,
            "hi": hi,
            "active": tuple(int(j in on) for j in range(len(w1))),
            "slope": sum(w2[j] * w1[j] for j in on),
            "intercept": Fraction(net["b2"]) + sum(w2[j] * b1[j] for j in on),
            "units_on": len(on),
        }
        on ^= switches.get(hi, set())
        lo = hi
