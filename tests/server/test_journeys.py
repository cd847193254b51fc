"""A student and two markers, in a real browser."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from grader.operations import Context, reviews

REVIEW = "/staff/assignments/tiny/review/why"
expect.set_options(timeout=30_000)


@pytest.fixture
def signed_in(site, browser):
    faults, contexts = [], []

    def open_page(token, path="/", **options):
        contexts.append(browser.new_context(base_url=site.url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line))
        page.goto(path)
        page.fill("[name=token]", token)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {name}").click()
    return list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def test_from_the_roster_to_a_report_and_from_the_review_queue_to_an_export(site, signed_in, work):
    staff = signed_in(site.staff().token)
    staff.get_by_role("link", name="Begin by uploading your roster").click()
    roster = b"id,name\nb001,Student 901\nb002,Student 902\n"
    staff.set_input_files("[name=sheet]", {"name": "r.csv", "mimeType": "", "buffer": roster})
    staff.get_by_role("button", name="Upload", exact=True).click()
    expect(staff.locator("#added")).to_contain_text("Student 902")
    staff.get_by_role("button", name="Save the roster").click()
    staff.get_by_role("button", name="Issue their tokens").click()
    tokens = [row["token"] for row in downloaded(staff, "tokens.csv")]

    student = signed_in(tokens[0], viewport={"width": 375, "height": 700})
    student.get_by_role("link", name="Doubling").click()
    files = work(writeup="Student 901: $x^2$ ![](plot.svg)")
    chosen = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    student.set_input_files("[name=files]", chosen)
    student.get_by_role("button", name="Hand in").click()
    student.get_by_role("link", name="Open the report").click()
    expect(student.locator(".total")).to_have_text("50 / 100")
    site.user(tokens[1]).hand_in(writeup="Student 902: $y^2$ ![](plot.svg)")

    staff.goto("/staff")
    staff.get_by_role("link", name="Review: Why it works").click()
    expect(staff.locator("#writeup math")).to_be_visible()
    expect(staff.locator("#writeup img")).to_have_js_property("naturalWidth", 240)
    assert "Student 90" not in staff.content()
    press(staff, "122c")
    staff.keyboard.type("Add an example.")
    press(staff, ["Escape", "s", "n"])
    press(staff, "1z0fqvn")
    expect(staff.locator("#student")).to_contain_text("Student 90")
    expect(staff.locator("#comment")).to_have_value("Add an example.")
    staff.get_by_role("link", name="Export the grades").click()
    staff.get_by_role("button", name="Export").click()
    assert sorted(row["score"] for row in downloaded(staff, "tiny-grades.csv")) == ["100", "96"]
    reviews.publish(Context(site.book, "test"), "tiny")
    student.reload()
    expect(student.locator(".comment")).to_have_text("Add an example.")


def test_a_conflict_is_shown_and_a_failed_save_is_kept(site, signed_in):
    student, colleague = site.student(), site.staff()
    attempt = student.hand_in(writeup="Contested.")
    page = signed_in(site.staff().token, REVIEW)
    expect(page.locator("#writeup")).to_contain_text("Contested.")
    mark = {"scores": {"reason": 1, "example": 1}, "comment": "Theirs.", "revision": 0}
    colleague.put(f"/api/staff/attempts/{attempt}/review/why", json=mark)
    press(page, "fj")
    expect(page.locator("#conflict")).to_contain_text(colleague.name)
    assert site.book.grade("tiny", student.name).score == 82
    page.get_by_role("button", name="Replace it with mine").click()
    expect(page.locator("#state")).to_contain_text("Saved")
    assert site.book.grade("tiny", student.name).score == 100

    page.context.set_offline(True)
    press(page, "1k")
    expect(page.locator("#fault")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#state")).to_contain_text("Saved")
    assert site.book.grade("tiny", student.name).score == 94


def test_a_comment_typed_while_the_next_writeup_loads_goes_to_it_whole(site, signed_in):
    for words in ("One of two.", "Two of two."):
        site.student().hand_in(writeup=words)
    marker = site.staff()
    first, second = (entry["attempt"] for entry in marker.get(f"/api{REVIEW}").json()[:2])

    def comment(attempt):
        opened = marker.post(f"/api/staff/attempts/{attempt}/review/why/open")
        return opened.json()["mark"]["comment"]

    before = comment(first), comment(second)
    page = signed_in(site.staff().token)
    page.goto(f"{REVIEW}#{first}")
    expect(page.locator("#desk")).to_be_visible()
    delayed = []
    page.route("**/open", lambda route: delayed.append(route))
    with page.expect_request("**/open"):
        page.keyboard.type("jcSay nox")
    page.keyboard.press("Backspace")
    page.keyboard.type(" more.\nIf")
    delayed[0].continue_()
    page.keyboard.type(" so.")
    press(page, ["Escape"])
    expect(page.locator("#state")).to_contain_text("Saved")
    assert (comment(first), comment(second)) == (before[0], f"{before[1]}Say no more.\nIf so.")
