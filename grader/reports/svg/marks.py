"""Each kind of mark as SVG: inside a plot, and as a sample in its legend."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from math import copysign

from grader.figures import Band, Line, Mark, Points, Regions, Rule
from grader.reports.svg.png import data_uri, indexed_png
from grader.reports.svg.scale import LARGEST, SMALLEST, Scale, is_drawable

Run = tuple[Sequence[float], Sequence[float]]
"""The x and y values of an unbroken stretch of drawable points."""

LINE_BUCKETS = 150
MOST_POINTS = 1500
MOST_CELLS = 128
CANVAS = 2000  # lines are drawn in whole numbers on this square, which is then stretched

_MARKERS = {
    "circle": '<circle r="4.5"/>',
    "square": '<path d="M-4-4h8v8h-8z"/>',
    "triangle": '<path d="M0-5.5 5.5 4h-11z"/>',
    "cross": '<path d="M-4-4l8 8m0-8-8 8"/>',
}

# Tones `a` and `b` fade to clear at 0.5, so one image suits a light page and a dark one.
_SHADES = 64
_UNDECIDED = _SHADES // 2
_PALETTE = bytes([30, 144, 220]) * _UNDECIDED + bytes([240, 160, 20]) * (_UNDECIDED + 1)
_OPACITIES = bytes(round(110 * abs(shade / _UNDECIDED - 1)) for shade in range(_SHADES + 1))


def runs_of(mark: Line | Points, log_y: bool) -> list[Run]:
    count = min(len(mark.x), len(mark.y))
    lowest = SMALLEST if log_y else -LARGEST
    # `is_drawable`, written out: this is the one loop that sees every point.
    gaps = [
        index
        for index, (x, y) in enumerate(zip(mark.x, mark.y, strict=False))
        if x is None or y is None or not (-LARGEST <= x <= LARGEST and lowest <= y <= LARGEST)
    ]
    spans = zip([0, *(gap + 1 for gap in gaps)], [*gaps, count], strict=True)
    return [(mark.x[lo:hi], mark.y[lo:hi]) for lo, hi in spans if lo < hi]  # type: ignore[misc]


def has_area(mark: Regions) -> bool:
    ranges = (mark.x_range, mark.y_range)
    return any(mark.probabilities) and all(
        is_drawable(lo) and is_drawable(hi) and lo < hi for lo, hi in ranges
    )


def draw(mark: Mark, runs: list[Run], across: Scale, up: Scale) -> str:
    match mark:
        case Line():
            return _line(mark, runs, across, up)
        case Points():
            return _points(mark, runs, across, up)
        case Rule():
            return _rule(mark, across, up)
        case Band():
            return _band(mark, across)
        case Regions():
            return _regions(mark, across, up)


def sample(mark: Line | Points | Rule | Band) -> str:
    if isinstance(mark, Points):
        shape = f'<g class="{_classes(mark)}" transform="translate(11 6)">{_marker(mark)}</g>'
    elif isinstance(mark, Band):
        shape = f'<rect class="{_classes(mark)}" width="22" height="12"/>'
    else:
        shape = f'<path class="{_classes(mark)}" d="M2 6h18"/>'
    return _swatch(shape)


def region_sample(tone: str) -> str:
    return _swatch(f'<rect class="region {tone_class(tone)}" width="22" height="12"/>')


def _swatch(shape: str) -> str:
    return f'<svg width="22" height="12" aria-hidden="true">{shape}</svg>'


def percent(fraction: float) -> str:
    return f"{100 * fraction:.2f}%"


def tone_class(tone: str) -> str:
    return f"t-{escape(tone)}"


def _classes(mark: Line | Points | Rule | Band) -> str:
    classes = f"{type(mark).__name__.lower()} {tone_class(mark.tone)}"
    if isinstance(mark, Line) and mark.dashed:
        return f"{classes} dashed"
    if isinstance(mark, Points) and mark.marker == "cross":
        return f"{classes} cross"
    return classes


def _marker(mark: Points) -> str:
    return _MARKERS[mark.marker]


def _line(mark: Line, runs: list[Run], across: Scale, up: Scale) -> str:
    bucket = sum(len(ys) for _xs, ys in runs) // LINE_BUCKETS
    strokes = []
    for xs, ys in runs[:: 1 + len(runs) // MOST_POINTS]:
        corners = [
            f"{round(CANVAS * across.fraction(xs[i]))} {_depth(up.fraction(ys[i]))}"
            for i in _thinned(ys, bucket)
        ]
        strokes.append("M" + " ".join(corners) + ("h.1" if len(corners) == 1 else ""))
    return (
        f'<svg viewBox="0 0 {CANVAS} {CANVAS}" preserveAspectRatio="none">'
        f'<path class="{_classes(mark)}" d="{"".join(strokes)}"/></svg>'
    )


def _depth(fraction: float) -> int:
    """Far beyond the frame, which clips it, a line need only leave in the right direction."""
    return round(CANVAS * (1 - (fraction if -20 < fraction < 20 else copysign(20, fraction))))


def _thinned(values: Sequence[float], bucket: int) -> Sequence[int]:
    """The indices of both ends and of each bucket's extremes, so that no spike is lost."""
    if bucket < 3:
        return range(len(values))
    kept = {0, len(values) - 1}
    for start in range(0, len(values), bucket):
        part = values[start : start + bucket]
        kept.update((start + part.index(min(part)), start + part.index(max(part))))
    return sorted(kept)


def _points(mark: Points, runs: list[Run], across: Scale, up: Scale) -> str:
    points = [point for xs, ys in runs for point in zip(xs, ys, strict=True)]
    marker = _marker(mark)
    placed = "".join(
        f'<svg x="{percent(across.fraction(x))}" y="{percent(1 - up.fraction(y))}">{marker}</svg>'
        for x, y in points[:: 1 + len(points) // MOST_POINTS]
        if -0.01 <= up.fraction(y) <= 1.01
    )
    return f'<g class="{_classes(mark)}">{placed}</g>'


def _rule(mark: Rule, across: Scale, up: Scale) -> str:
    lines = []
    if is_drawable(mark.x):
        lines.append(vertical(across.fraction(mark.x), _classes(mark)))
    if is_drawable(mark.y, up.log):
        lines.append(horizontal(up.fraction(mark.y), _classes(mark)))
    return "".join(lines)


def vertical(fraction: float, classes: str) -> str:
    at = percent(fraction)
    return f'<line class="{classes}" x1="{at}" x2="{at}" y2="100%"/>'


def horizontal(fraction: float, classes: str) -> str:
    at = percent(1 - fraction)
    return f'<line class="{classes}" y1="{at}" y2="{at}" x2="100%"/>'


def _band(mark: Band, across: Scale) -> str:
    """An end that is missing or infinite reaches the edge of the plot."""
    lo = across.fraction(mark.lo) if is_drawable(mark.lo) else 0
    hi = across.fraction(mark.hi) if is_drawable(mark.hi) else 1
    return (
        f'<rect class="{_classes(mark)}" x="{percent(min(lo, hi))}" '
        f'width="{percent(abs(hi - lo))}" height="100%"/>'
    )


def _regions(mark: Regions, across: Scale, up: Scale) -> str:
    if not has_area(mark) or up.log:
        return ""
    rows = list(_shades(mark.probabilities))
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
