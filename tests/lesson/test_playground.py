"""The lesson's page in Chromium, on a phone."""

import pytest

from grader.lesson import lesson_page, write_lesson
from grader.lesson.page import POLICY

START = [
    ["-∞ … -2", "1", "-x - 1.5"],
    ["-2 … -0.5", "–", "0.5"],
    ["-0.5 … 1.5", "2", "x + 1"],
    ["1.5 … ∞", "2, 3", "-x + 4"],
]


@pytest.fixture
def page(browser, course, tmp_path):
    """It must ask for nothing and break no policy."""
    page = browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(write_lesson(course, "en", tmp_path).as_uri() + "#playground")
    yield page
    page.close()
    assert all(url.endswith("/lesson.html") or url.startswith("data:") for url in requests)
    assert complaints == []


def pieces(page):
    rows = page.locator(".playground tbody tr").all()
    return [row.locator("td").all_inner_texts() for row in rows]


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_keyboard_moves_a_weight_and_the_pieces_follow(page):
    assert pieces(page) == START
    page.get_by_label("Unit 3, b1").press("ArrowRight")
    assert pieces(page)[-1] == ["1.375 … ∞", "2, 3", "-x + 3.75"]
    page.get_by_role("button", name="Start again").click()
    page.get_by_text("-x + 4").wait_for()
    assert pieces(page) == START


def test_the_mouse_drags_one_breakpoint_onto_another(page):
    page.mouse.move(*centre(page.locator(".handle.unit-1")))
    page.mouse.down()
    page.mouse.move(*centre(page.locator(".handle.unit-3")), steps=3)
    page.mouse.up()
    assert [row[:2] for row in pieces(page)] == [
        ["-∞ … -0.5", "1"],
        ["-0.5 … 1.5", "1, 2"],
        ["1.5 … ∞", "2, 3"],
    ]


def test_a_finger_drags_a_breakpoint(page):
    screen = page.context.new_cdp_session(page)
    start, middle = centre(page.locator(".handle.unit-3")), centre(page.locator(".stage svg"))
    for kind, points in [("touchStart", [start]), ("touchMove", [middle]), ("touchEnd", [])]:
        touches = [{"x": x, "y": y} for x, y in points]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    page.get_by_text("0 … ∞").wait_for()
    assert page.get_by_label("Unit 3, b1").input_value() == "0"


def test_a_weight_of_zero_and_the_other_activations(page):
    page.get_by_label("Unit 2, w1").fill("0")
    assert [row[1] for row in pieces(page)] == ["1, 2", "2", "2, 3"]
    page.get_by_label("Activation", exact=True).select_option("none")
    assert pieces(page) == [["-∞ … ∞", "1, 2, 3", "-3x + 2"]]
    page.get_by_label("Activation", exact=True).select_option("tanh")
    assert page.get_by_text("Tanh bends everywhere").is_visible()


def test_an_answer_shows_only_when_asked_for(page):
    answer = page.get_by_text("which makes 30")
    assert not answer.is_visible()
    page.get_by_text("7. How many parameters").click()
    assert answer.is_visible()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_it_fits_a_phone_and_runs_under_the_policy_that_a_server_sends(page, course, language):
    served = {
        "body": lesson_page(course, language),
        "headers": {"Content-Type": "text/html", "Content-Security-Policy": POLICY},
    }
    page.route("**/served/lesson.html", lambda route: route.fulfill(**served))
    page.goto("http://localhost/served/lesson.html")
    assert pieces(page) == START
    assert page.evaluate("document.documentElement.scrollWidth") == 360
