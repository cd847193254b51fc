"""A plot: axes fitted to its marks, their labels, and a legend."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from grader.figures import Band, Line, Plot, Points, Regions, Rule
from grader.reports.markup import as_html, as_words
from grader.reports.svg import marks
from grader.reports.svg.marks import Run
from grader.reports.svg.regions import has_area
from grader.reports.svg.scale import MARGIN, Scale, is_drawable, percent
from grader.text import Text, _

BLOWN_UP = 100
LONGEST_LABEL = 7  # the style sheet has a gutter for each length up to this


def draw_plot(plot: Plot, language: str, *, small: bool = False) -> str:
    log_y = plot.log_y
    runs = _runs(plot, log_y)
    if log_y and not any(runs):  # such as a loss that is always 0
        log_y = False
        runs = _runs(plot, log_y)
    has_regions = any(isinstance(mark, Regions) and has_area(mark) for mark in plot.marks)
    if not any(runs) and not has_regions:
        return nothing(language)

    across, up = _scales(plot, runs, log_y)
    is_equal = plot.equal_scales and not log_y
    if is_equal:
        across, up = across.as_long_as(up), up.as_long_as(across)
    is_square = is_equal or has_regions
    window = None if log_y or is_square else _window(plot, runs, up)
    up = window or up
    beyond = _("Some values are too far out to be shown.") if window else None
    x_ticks, y_ticks = across.ticks(3 if small else 7), up.ticks(4 if small else 6)
    if _longest(x_ticks) > 5:  # so many long labels would collide on a phone
        ends_only = small or _longest(x_ticks) > LONGEST_LABEL
        x_ticks = x_ticks[:: max(len(x_ticks) - 1, 1) if ends_only else (len(x_ticks) + 2) // 3]
    drawing = [
        *(marks.vertical(at, "gridline") for at, _label in x_ticks if not has_regions),
        *(marks.horizontal(at, "gridline") for at, _label in y_ticks if not has_regions),
        '<rect class="frame" width="100%" height="100%"/>',
        *(marks.draw(*pair, across, up, small) for pair in zip(plot.marks, runs, strict=True)),
        *(_x_tick(at, label) for at, label in x_ticks),
        *(
            f'<text x="-6" y="{percent(1 - at)}" dy=".35em" text-anchor="end">{label}</text>'
            for at, label in y_ticks
        ),
    ]
    gutter = f"g{_longest(y_ticks)}" if _longest(y_ticks) <= LONGEST_LABEL else "long"
    return (
        f'<div class="plot {gutter}{" square" if is_square else ""}">'
        f"{_axis_label(plot.y_label, 'y', language)}"
        f'<div class="axes"><svg role="img"><title>{escape(as_words(plot.title, language))}</title>'
        f"{''.join(drawing)}</svg></div>{_axis_label(plot.x_label, 'x', language)}"
        f"{caption(beyond, language)}</div>"
    )


def draw_legend(plots: Iterable[Plot], language: str) -> str:
    entries: dict[str, str] = {}
    for plot in plots:
        for mark in plot.marks:
            if isinstance(mark, Regions):
                for label, tone in ((_("predicts 0"), "a"), (_("predicts 1"), "b")):
                    entries.setdefault(as_html(label, language), marks.region_sample(tone))
            elif mark.label is not None:
                entries.setdefault(as_html(mark.label, language), marks.sample(mark))
    rows = "".join(f"<li>{sample}{label}</li>" for label, sample in entries.items())
    return f'<ul class="legend">{rows}</ul>' if rows else ""


def nothing(language: str) -> str:
    return caption(_("There are no finite values to draw."), language)


def caption(text: Text | None, language: str) -> str:
    return f'<p class="caption">{as_html(text, language)}</p>' if text else ""


def _runs(plot: Plot, log_y: bool) -> list[list[Run]]:
    return [
        marks.runs_of(mark, log_y) if isinstance(mark, Line | Points) else [] for mark in plot.marks
    ]


def _scales(plot: Plot, runs: list[list[Run]], log_y: bool) -> tuple[Scale, Scale]:
    xs: list[float | None] = []
    ys: list[float | None] = []
    areas = []
    for mark, stretches in zip(plot.marks, runs, strict=True):
        for run_x, run_y in stretches:
            xs += min(run_x), max(run_x)
            ys += min(run_y), max(run_y)
        if isinstance(mark, Rule):
            xs.append(mark.x)
            ys.append(mark.y)
        elif isinstance(mark, Band):
            xs += mark.lo, mark.hi
        elif isinstance(mark, Regions) and has_area(mark):
            areas.append(mark)
            xs += mark.x_range
            ys += mark.y_range
    margin = 0 if areas else MARGIN  # regions fill their frame
    return (
        Scale.around([x for x in xs if is_drawable(x)], margin=margin / 2),
        Scale.around([y for y in ys if is_drawable(y, log_y)], log=log_y, margin=margin),
    )


def _window(plot: Plot, runs: list[list[Run]], whole: Scale) -> Scale | None:
    """A shorter y axis, if a run that blew up would flatten the expected line to nothing."""
    expected: list[float] = []
    starts: list[float] = []
    for mark, stretches in zip(plot.marks, runs, strict=True):
        if isinstance(mark, Line) and mark.tone == "expected":
            expected += [extreme(ys) for _xs, ys in stretches for extreme in (min, max)]
        elif isinstance(mark, Rule) and is_drawable(mark.y):
            starts.append(mark.y)
        starts += [ys[0] for _xs, ys in stretches[:1]]
    reach = max(map(abs, expected + starts), default=0)
    if not any(expected) or whole.hi - whole.lo <= BLOWN_UP * reach:
        return None
    lowest = min(min(ys) for stretches in runs for _xs, ys in stretches)
    lo = max(min(lowest, *starts), -2 * reach)
    return Scale.around([lo, 2 * reach])


def _x_tick(at: float, label: str) -> str:
    anchor = "end" if at > 0.9 and len(label) > 5 else "middle"  # or it would leave the page
    return f'<text x="{percent(at)}" y="100%" dy="1.35em" text-anchor="{anchor}">{label}</text>'


def _longest(ticks: list[tuple[float, str]]) -> int:
    return max((len(label) for _at, label in ticks), default=0)


def _axis_label(label: Text | None, axis: str, language: str) -> str:
    return f'<div class="axis-label {axis}">{as_html(label, language)}</div>' if label else ""
