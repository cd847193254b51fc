"""Figures are true to their data, and no data breaks them."""

import base64
import io
import math
import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from grader.figures import Band, Bar, Bars, Flow, Line, Panels, Plot, Points, Regions, Rule
from grader.reports.svg import render_figure
from grader.reports.svg.marks import CANVAS
from grader.reports.svg.scale import Scale, is_drawable, number_label
from grader.text import Text

TITLE = Text.verbatim("title")

numbers = st.one_of(
    st.floats(),
    st.floats(-3, 3),
    st.sampled_from([0, 1, 1 + 1e-15, 1e300, -1e300, 1e-300, 5e-324, 10**400]),
)
values = st.none() | numbers
series = st.lists(values, max_size=6)
ranges = st.tuples(numbers, numbers)
marks = st.one_of(
    st.builds(Line, series, series, tone=st.sampled_from(["student", "expected"])),
    st.builds(Points, series, series),
    st.builds(Rule, values, values),
    st.builds(Band, values, values),
    st.builds(Regions, ranges, ranges, st.lists(series, max_size=3)),
)
plots = st.builds(
    Plot,
    st.just(TITLE),
    st.lists(marks, max_size=4),
    log_y=st.booleans(),
    equal_scales=st.booleans(),
)
figures = st.one_of(
    plots,
    st.builds(Panels, st.just(TITLE), st.lists(plots, max_size=4)),
    st.builds(Bars, st.just(TITLE), st.lists(st.builds(Bar, st.just(TITLE), values), max_size=3)),
    st.just(Flow(TITLE, [])),
)


def draw(*marks, **options):
    return ElementTree.fromstring(render_figure(Plot(TITLE, list(marks), **options), "en"))


def strokes(drawing):
    """The corners of each unbroken stroke of the last line."""
    path = drawing.findall(".//svg[@viewBox]/path")[-1].get("d").replace("h.1", "")
    parts = [list(map(int, part.split())) for part in path.split("M")[1:]]
    return [list(zip(part[::2], part[1::2], strict=True)) for part in parts]


def labels(scale, most):
    return [label for _at, label in scale.ticks(most)]


@settings(max_examples=400)
@given(figures)
@example(Plot(TITLE, [Line([0], [1], tone="expected"), Regions((0, 1), (-1e13, 0), [[0]])]))
def test_any_data_gives_well_formed_markup_with_finite_coordinates(figure):
    markup = str(render_figure(figure, "en"))
    assert ElementTree.fromstring(markup).find("figcaption").text == "title"
    assert not re.search(r"\b(nan|inf)\b|\d{15}", re.sub(r'href="[^"]*"', "", markup))


@settings(max_examples=400)
@given(st.lists(numbers, min_size=1, max_size=3), st.booleans(), st.integers(3, 7))
def test_every_tick_is_labelled_with_the_value_at_its_place(data, log, most):
    scale = Scale.around([value for value in data if is_drawable(value, log)], log=log)
    ticks = scale.ticks(most)
    assert 1 <= len(ticks) <= 9
    for at, label in ticks:
        assert -1e-6 <= at <= 1 + 1e-6
        assert scale.fraction(float(label.replace("−", "-"))) == pytest.approx(at, abs=1e-6)


def test_ticks_are_round():
    assert labels(Scale.around([0, 599]), 4) == ["0", "200", "400", "600"]
    assert labels(Scale.around([-0.1, 0.3]), 5) == ["−0.1", "0", "0.1", "0.2", "0.3"]
    assert labels(Scale.around([1e-4, 0.9], log=True), 6) == ["1e−4", "0.001", "0.01", "0.1", "1"]
    assert number_label(123456) == "123456"


def test_thinning_keeps_a_spike_and_both_ends():
    ys = [0.0] * 100_000
    ys[54_321] = 1
    [corners] = strokes(draw(Line(list(range(len(ys))), ys)))
    assert len(corners) < 400
    assert min(corners, key=lambda corner: corner[1])[0] / CANVAS == pytest.approx(0.54, abs=0.01)
    assert corners[0][0] + corners[-1][0] == CANVAS


def test_what_cannot_be_drawn_breaks_the_line():
    ys = [1, 2, None, 3, math.nan, 4, 5, 0, 6]
    line = Line(list(range(9)), ys)
    assert [len(stroke) for stroke in strokes(draw(line))] == [2, 1, 4]
    assert [len(stroke) for stroke in strokes(draw(line, log_y=True))] == [2, 1, 2, 1]


def test_a_log_plot_of_zeros_is_still_drawn_and_an_empty_one_says_so():
    assert len(strokes(draw(Line([0, 1], [0, 0]), log_y=True))[0]) == 2
    assert "no finite values" in draw(Line([0], [math.inf])).find("p").text


def test_a_run_that_blows_up_does_not_flatten_the_expected_one():
    steps = [0, 1, 2]
    drawing = draw(Line(steps, [1, 1e3, 1e30]), Line(steps, [1, 0.5, 0], tone="expected"))
    [expected] = strokes(drawing)
    assert expected[-1][1] - expected[0][1] > CANVAS / 3
    assert "too far out" in drawing.find(".//p").text


def test_regions_put_row_zero_at_the_bottom_and_leave_the_undecided_clear():
    drawing = draw(Regions((0, 1), (0, 1), [[0, 0.5], [1, None]]))
    png = base64.b64decode(drawing.find(".//image").get("href").split(",")[1])
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    bottom, top = image.getpixel((0, -1)), image.getpixel((0, 0))
    assert bottom[2] > bottom[0]  # blue
    assert top[0] > top[2]  # orange
    assert image.getpixel((-1, 0))[3] == image.getpixel((-1, -1))[3] == 0


def test_equal_labels_share_a_legend_entry():
    lines = [Line([0, 1], [0, 1], Text.verbatim(name)) for name in ("ok", "off", "ok")]
    assert ["".join(entry.itertext()) for entry in draw(*lines).iter("li")] == ["ok", "off"]


def test_bars_grow_from_zero_in_proportion():
    bars = Bars(TITLE, [Bar(TITLE, 3), Bar(TITLE, -1), Bar(TITLE, None)])
    rects = ElementTree.fromstring(render_figure(bars, "en")).iter("rect")
    assert [(rect.get("x"), rect.get("width")) for rect in rects] == [
        ("25.00%", "75.00%"),
        ("0.00%", "25.00%"),
        ("25.00%", "0.00%"),
    ]


def test_many_panels_name_their_shared_axes_once():
    plot = Plot(TITLE, [Points([0], [0])], Text.verbatim("first"), Text.verbatim("second"))
    markup = render_figure(Panels(TITLE, [plot] * 10), "en")
    assert markup.count("first") == markup.count("second") == 1
