"""A classifier's decision regions, as a small image that the browser stretches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import add

from grader.figures import Regions
from grader.reports.svg.png import data_uri, indexed_png
from grader.reports.svg.scale import Scale, is_drawable, percent

MOST_CELLS = 128
SMOOTH_CELLS = 64  # below this, the boundary of a full-size plot looks like a string of beads

# Tones `a` and `b` fade to clear at 0.5, so one image suits a light page and a dark one.
_SHADES = 64
_UNDECIDED = _SHADES // 2
_PALETTE = bytes([30, 144, 220]) * _UNDECIDED + bytes([240, 160, 20]) * (_UNDECIDED + 1)
_OPACITIES = bytes(round(110 * abs(shade / _UNDECIDED - 1)) for shade in range(_SHADES + 1))
_HALVES = bytes(value // 2 for value in range(256))


def has_area(mark: Regions) -> bool:
    ranges = (mark.x_range, mark.y_range)
    return any(mark.probabilities) and all(
        is_drawable(lo) and is_drawable(hi) and lo < hi for lo, hi in ranges
    )


def draw_regions(mark: Regions, across: Scale, up: Scale, small: bool) -> str:
    if not has_area(mark) or up.log:
        return ""
    rows = list(_shades(mark.probabilities))
    while not small and 1 < max(len(rows), len(rows[0])) < SMOOTH_CELLS:
        rows = _transposed(_with_midlines(_transposed(_with_midlines(rows))))
    left, right = map(across.fraction, mark.x_range)
    bottom, top = map(up.fraction, mark.y_range)
    # The grid's outer values lie on the edges, so half of each outer pixel is cut off.
    columns, lines = len(rows[0]), len(rows)
    window = [0.5 * (columns > 1), 0.5 * (lines > 1), max(columns - 1, 1), max(lines - 1, 1)]
    return (
        f'<svg x="{percent(left)}" y="{percent(1 - top)}" width="{percent(right - left)}" '
        f'height="{percent(top - bottom)}" viewBox="{" ".join(map(str, window))}" '
        f'preserveAspectRatio="none"><image width="{columns}" height="{lines}" '
        f'href="{data_uri(indexed_png(rows, _PALETTE, _OPACITIES))}"/></svg>'
    )


def _shades(grid: list[list[float | None]]) -> Iterator[bytes]:
    """Rows of palette indices, the top first. What is not a probability is left clear."""
    columns = _spread(max(map(len, grid)))
    for index in reversed(_spread(len(grid))):
        row = grid[index]
        if len(row) > MOST_CELLS:
            row = [row[column] for column in columns if column < len(row)]
        shades = [
            int(p * _SHADES + 0.5) if p is not None and 0 <= p <= 1 else _UNDECIDED for p in row
        ]
        yield bytes(shades).ljust(len(columns), bytes([_UNDECIDED]))


def _spread(count: int) -> Sequence[int]:
    if count <= MOST_CELLS:
        return range(count)
    return [round(step * (count - 1) / (MOST_CELLS - 1)) for step in range(MOST_CELLS)]


def _with_midlines(rows: list[bytes]) -> list[bytes]:
    finer = rows[:1]
    for above, below in pairwise(rows):
        finer += bytes(map(add, above, below)).translate(_HALVES), below
    return finer


def _transposed(rows: list[bytes]) -> list[bytes]:
    return list(map(bytes, zip(*rows, strict=True)))
