import math
from itertools import pairwise


def pieces(net):
    units = list(zip(net["w1"], net["b1"], net["w2"]))
    cuts = sorted({-b / w for w, b, v in units if w != 0})
    result = []
    for lo, hi in pairwise([-math.inf, *cuts, math.inf]):
        x = inside(lo, hi)
        active = [w * x + b > 0 for w, b, v in units]
        on = [unit for unit, flag in zip(units, active) if flag]
        slope = sum(v * w for w, b, v in on)
        intercept = sum(v * b for w, b, v in on)
        result.append(dict(lo=lo, hi=hi, active=active, slope=slope, intercept=intercept))
    return result


def inside(lo, hi):
    if lo == -math.inf:
        return min(hi, 0) - 1
    return lo + 1 if hi == math.inf else (lo + hi) / 2
