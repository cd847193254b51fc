"""The report as Chromium shows it."""

import pytest

from grader.disclosure import Audience
from grader.figures import Line, Plot, Points
from grader.reports import write_outputs
from grader.text import Text

HOSTILE = (
    "</title></pre></svg>\"'><script>window.ran = 1</script>`<img src=x onerror='window.ran=1'>`"
    "{{ 7 * 7 }}" + "W" * 300
)

LEAST_CONTRAST = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgb(") ? colour : behind(node.parentElement);
  };
  const nodes = document.querySelectorAll("h1, h2, h3, p, a, dt, dd, .badge, .symbol");
  return Math.min(...[...nodes].map(node => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report on a phone, and see that it asks for nothing and breaks no policy."""
    page = browser.new_page(viewport={"width": 360, "height": 740})
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def visit(result, language="en", **options):
        page.goto(write_outputs(result, tmp_path, Audience.STAFF, language, **options).as_uri())
        return page

    yield visit
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [
        (tmp_path / "report.html").as_uri()
    ]
    assert complaints == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_fits_a_phone_with_readable_figures(make, visit, language):
    page = visit(make.typical(), language)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("#first-fix h3").bounding_box()["y"] < 740
    ticks = page.eval_on_selector_all(
        "svg text", "ticks => ticks.map(tick => tick.getBoundingClientRect().toJSON())"
    )
    assert ticks
    assert all(box["height"] >= 11 and box["left"] >= 0 and box["right"] <= 360 for box in ticks)
    assert page.evaluate("document.querySelector('.pictures img').naturalWidth") == 200


def test_a_passed_item_is_compact_but_shows_its_figures(make, visit):
    item = visit(make.typical()).locator("#item-model")
    assert not item.locator(".goal").is_visible()
    assert item.locator(".flow").is_visible()


def test_hostile_text_is_only_text(make, visit):
    page = visit(make.saying(HOSTILE), student=HOSTILE)
    assert page.evaluate("[window.ran, document.querySelectorAll('script, img').length]") == [
        None,
        0,
    ]
    assert page.locator(".output").inner_text() == HOSTILE
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_is_legible_in_light_dark_and_print(make, visit):
    page = visit(make.typical())
    papers = []
    for media, scheme in [("screen", "light"), ("screen", "dark"), ("print", "dark")]:
        page.emulate_media(media=media, color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert papers[0] != papers[1]
    assert papers[2] == "rgb(255, 255, 255)"
    folded = page.get_by_text("Row 8 does not reproduce here.")
    assert folded.evaluate("node => node.checkVisibility()")


@pytest.mark.parametrize("far", [(9, 0), (0, -9), (1, 1)])
def test_with_equal_scales_a_square_looks_square(make, visit, far):
    marks = [Line([0, 1, 1, 0, 0], [0, 0, 1, 1, 0]), Points([far[0]], [far[1]])]
    check = make.check()
    check.feedback.figures.append(Plot(Text.verbatim("plane"), marks, equal_scales=True))
    square = visit(make.result(make.item("a", check))).locator(".axes .line")
    box = square.evaluate("node => node.getBoundingClientRect().toJSON()")
    assert box["width"] == pytest.approx(box["height"], rel=0.02)
    assert box["width"] > 10
