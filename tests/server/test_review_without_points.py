"""An item that is read but carries no points, in a real browser."""

import pytest
from playwright.sync_api import expect

RUBRIC = """
title: Doubling
points: 100
items:
  - {id: double, title: Doubling a number, points: 50}
  - {id: claim, title: True or false, points: 50}
  - {id: why, title: Why, points: 0, review: {criteria: [{id: reason, text: Why., points: 0}]}}
mistakes:
  flipped: {title: The claim is flipped, hint: Think again., items: [claim]}
"""


@pytest.fixture(scope="module")
def more_course_files():
    return {"rubrics/tiny.yaml": RUBRIC}


def test_a_key_or_a_comment_marks_it_as_read(site, signed_in, press):
    for text in ("One.", "Two."):
        site.student().hand_in(writeup=text)
    page = signed_in(site.staff().token)
    page.goto("/staff/assignments/tiny/review/why")
    expect(page.locator("#marked")).to_have_text("0 / 2")
    expect(page.get_by_text("Mark as read")).to_be_visible()
    assert "/ 0" not in page.inner_text("#marks")
    press(page, "fn")
    expect(page.locator("#marked")).to_have_text("1 / 2")
    page.fill("#comment", "The second bar points the wrong way.")
    expect(page.locator("#marked")).to_have_text("2 / 2")
