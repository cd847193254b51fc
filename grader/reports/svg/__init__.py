"""Figures as inline SVG and HTML, styled by `figures.css`. No data, however odd, makes one fail."""

from __future__ import annotations

from html import escape

from markupsafe import Markup
from msgspec.structs import replace

from grader.figures import Bars, Figure, Flow, Panels, Plot
from grader.reports.markup import as_html
from grader.reports.sanitise import printable
from grader.reports.svg.marks import tone_class, vertical
from grader.reports.svg.plot import caption, draw_legend, draw_plot, nothing
from grader.reports.svg.scale import Scale, is_drawable, number_label, percent
from grader.text import _

FEW_PANELS = 3

# A step's tone is a verdict, so it also gets a sign.
_SIGNS = {"good": "✓ ", "bad": "✗ "}


def render_figure(figure: Figure, language: str) -> Markup:
    match figure:
        case Plot():
            body = draw_plot(figure, language) + draw_legend([figure], language)
        case Panels():
            body = _panels(figure, language)
        case Bars():
            body = _bars(figure, language)
        case Flow():
            body = _flow(figure, language)
    return Markup(
        f'<figure class="figure"><figcaption>{as_html(figure.title, language)}</figcaption>'
        f"{body}{caption(figure.caption, language)}</figure>"
    )


def _panels(figure: Panels, language: str) -> str:
    few = len(figure.plots) <= FEW_PANELS
    plots, axes = figure.plots, None
    labels = {(plot.x_label, plot.y_label) for plot in plots}
    if not few and len(labels) == 1 and all(shared := labels.pop()):
        plots = [replace(plot, x_label=None, y_label=None) for plot in plots]
        axes = _("Across: {x}. Up: {y}.", x=shared[0], y=shared[1])
    panels = "".join(
        f'<div><div class="panel-title">{as_html(plot.title, language)}</div>'
        f"{draw_plot(plot, language, small=not few)}{caption(plot.caption, language)}</div>"
        for plot in plots
    )
    if not panels:
        return nothing(language)
    legend = draw_legend(plots, language) + caption(axes, language)
    return f'<div class="panels{" few" if few else ""}">{panels}</div>{legend}'


def _bars(figure: Bars, language: str) -> str:
    if not figure.bars:
        return nothing(language)
    values = [bar.value for bar in figure.bars if is_drawable(bar.value)]
    scale = Scale.around([0, *values] if any(values) else [0, 1], margin=0)
    zero = scale.fraction(0)
    rows = []
    for bar in figure.bars:
        end, label = zero, "-"
        if is_drawable(bar.value):
            end, label = scale.fraction(bar.value), number_label(bar.value)
        rows.append(
            f'<span>{as_html(bar.label, language)}</span><svg aria-hidden="true">'
            f'<rect class="{tone_class(bar.tone)}" x="{percent(min(zero, end))}" '
            f'width="{percent(abs(end - zero))}" height="100%" rx="2"/>{vertical(zero, "zero")}'
            f'</svg><span class="number">{label}</span>'
        )
    return f'<div class="bars">{"".join(rows)}</div>'


def _flow(figure: Flow, language: str) -> str:
    steps = "".join(
        f'<li><div class="step {tone_class(step.tone)}">'
        f"<b>{_SIGNS.get(step.tone, '')}{as_html(step.label, language)}</b>"
        f"{''.join(f'<span>{escape(printable(detail))}</span>' for detail in step.details)}"
        "</div></li>"
        for step in figure.steps
    )
    return f'<ol class="flow">{steps}</ol>' if steps else nothing(language)
