"""A student and a marker, in a real browser."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {name}").click()
    return list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))


def test_from_the_roster_to_a_report_and_from_the_review_queue_to_an_export(
    site, signed_in, press, work
):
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
    student.get_by_role("link", name="Doubling", exact=True).click()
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
    press(staff, ["Escape", "s"], "#keep")
    staff.keyboard.press("Enter")
    expect(staff.locator(".deductions [aria-pressed=true]")).to_contain_text("Add an example.")
    press(staff, "n1z0fqvn")
    expect(staff.locator("#student")).to_contain_text("Student 90")
    staff.get_by_role("link", name="Check and publish the marks").click()
    staff.on("dialog", lambda question: question.accept())
    staff.get_by_role("button", name="Publish marks (2)").click()
    staff.get_by_role("link", name="tiny", exact=True).click()
    staff.get_by_role("button", name="Export").click()
    assert sorted(row["score"] for row in downloaded(staff, "tiny-grades.csv")) == ["100", "96"]
    student.reload()
    expect(student.locator(".comment")).to_have_text("Add an example.")
