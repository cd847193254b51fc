"""Whether a straight line separates two sets of points."""

from fractions import Fraction

from hw04.cases import Point


def are_separable(first: list[Point], second: list[Point]) -> bool:
    """Exactly: they are if every arrow from one set to the other lies in one open half-plane."""

    def turn(u: Point, v: Point) -> Fraction:
        return u[0] * v[1] - u[1] * v[0]

    arrows = [(q[0] - p[0], q[1] - p[1]) for p in first for q in second]
    edge = arrows[0]
    for arrow in arrows:  # within a half-plane, this finds the most clockwise
        if turn(edge, arrow) < 0:
            edge = arrow
    # An arrow in line with the edge must point the same way.
    return all((turn(edge, v) or edge[0] * v[0] + edge[1] * v[1]) > 0 for v in arrows)
