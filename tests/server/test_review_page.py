"""Two markers at once, in a real browser."""

import itertools
import time

import pytest
from playwright.sync_api import expect

from grader.gradebook import Deduction
from grader.operations import Context, deductions, fingerprint, reviews
from grader.server import marking

REVIEW = "/staff/assignments/tiny/review/why"
SECTIONS = itertools.count()


class Team:
    """A section of its own, so that each test's markers see only its write-ups."""

    def __init__(self, site, signed_in):
        self.site, self._signed_in = site, signed_in
        self.section = f"section {next(SECTIONS)}"
        self.context = Context(site.book, "teacher")
        self.students = {}

    def writes(self, text="An answer."):
        student = self.site.student(self.section)
        student.attempt = student.hand_in(writeup=text)
        self.students[student.attempt] = student
        return student

    def marker(self, student=None):
        user = self.site.marker(self.section)
        page = self._signed_in(user.token)
        page.name = user.name
        page.goto(REVIEW + (f"#{student.attempt}" if student else ""))
        expect(page.locator("#review")).to_have_attribute("aria-busy", "false")
        return page

    def open_on(self, page):
        return self.students[int(page.url.partition("#")[2])]

    def mark(self, student):
        item = self.site.book.grade("tiny", student.name).counted.items[-1]
        return None if item.status == "pending" else (item.score, item.comment)

    def keep(self, text, criterion="", points=0):
        new = Deduction(0, text, criterion, points)
        return deductions.keep_deduction(self.context, "tiny", "why", new)


@pytest.fixture
def team(site, signed_in):
    with site.book.transaction():
        site.book.db.execute("DELETE FROM marks")
        site.book.db.execute("DELETE FROM deductions")
    return Team(site, signed_in)


def test_a_write_up_takes_three_keys_and_markers_pass_each_other(team, press):
    team.keep("No reason why $x + x = 2x$.", "reason", 4)
    team.keep("The example is wrong.", "example", 2.5)
    for number in range(3):
        team.writes(f"Answer {number}.")
    ann, bo = team.marker(), team.marker()
    first, second = team.open_on(ann), team.open_on(bo)
    assert first is not second
    expect(ann.locator(".deductions math")).to_be_visible()
    press(ann, "qwn")
    assert team.open_on(ann) not in (first, second)
    words = "No reason why $x + x = 2x$. (\u22124)\nThe example is wrong. (\u22122.5)"
    assert team.mark(first) == (13.5, words)
    press(ann, "x")
    expect(ann.locator("[data-do=source]")).to_have_attribute("aria-pressed", "true")
    press(ann, "a")
    expect(ann.locator("#writeup")).to_contain_text("def double")
    press(ann, "fn")
    expect(ann.locator("#left")).to_contain_text("1")
    expect(ann.locator("#finished")).to_be_hidden()


def test_a_marker_who_was_idle_sees_the_conflict_and_undo_spares_the_colleague(
    team, press, monkeypatch
):
    student = team.writes()
    ann = team.marker()
    monkeypatch.setattr(marking, "_PRESENT_SECONDS", 0)
    bo = team.marker()
    press(bo, "f")
    press(ann, "f22")
    expect(ann.locator("#conflict")).to_contain_text(bo.name)
    assert team.mark(student) == (20, "")
    ann.get_by_role("button", name="Keep theirs").click()
    press(ann, "zz")
    assert team.mark(student) == (20, "")

    press(bo, "1c")
    bo.keyboard.type("From Bo.")
    press(bo, ["Escape"])
    press(ann, "2")
    ann.get_by_role("button", name="Replace it with mine").click()
    press(ann, "")
    assert team.mark(student) == (16, "")
    press(ann, "zz")
    assert team.mark(student) == (14, "From Bo.")


def test_two_tabs_of_one_marker_conflict_too(team, press):
    student = team.writes()
    first = team.marker(student)
    second = first.context.new_page()
    second.goto(first.url)
    expect(second.locator("#desk")).to_be_visible()
    press(first, "f")
    press(second, "f1")
    expect(second.locator("#conflict")).to_be_visible()
    assert team.mark(student) == (20, "")


def test_undo_and_redo_go_one_step_at_a_time_even_after_a_move(team, press):
    team.writes("One.")
    team.writes("Two.")
    page = team.marker()
    student = team.open_on(page)
    press(page, "f2c")
    page.keyboard.type("Say more.")
    press(page, ["Escape", "j", "k"])
    for key, mark in [
        ("z", (16, "")),
        ("z", (20, "")),
        ("z", None),
        ("Shift+Z", (20, "")),
        ("Shift+Z", (16, "")),
        ("Shift+Z", (16, "Say more.")),
    ]:
        press(page, [key])
        assert team.mark(student) == mark


def test_keys_stay_when_a_colleague_removes_a_comment(team, press):
    gone, _kept = team.keep("First."), team.keep("Second.")
    student = team.writes()
    bo = team.marker()
    bo.goto(f"{REVIEW}/deductions/{gone.id}")
    bo.get_by_role("button", name="Remove this comment").click()
    assert team.keep("Third.").key == "e"
    press(team.marker(student), "fw")
    assert team.mark(student) == (20, "Second.")


@pytest.mark.parametrize(
    ("sentence", "gap"),
    [("fnf well done 10", 0.15), ("fact", 0.15), ("fsq", 0.15), ("fn fine", 2), ("half 0", 4)],
)
def test_a_sentence_typed_outside_the_box_changes_nothing(team, press, sentence, gap):
    team.keep("Vague.", "reason", 0.5)
    students = team.writes("One."), team.writes("Two.")
    page = team.marker()
    student = team.open_on(page)
    press(page, ["q", "Escape"])
    reviews.publish(team.context, "tiny")
    shown = student.result(student.attempt)
    type_evenly(page, sentence, gap)
    expect(page.locator("#paused")).to_be_visible()
    press(page, "")
    assert team.open_on(page) is student
    assert {team.mark(each) for each in students} == {(19.5, "Vague. (\u22120.5)"), None}
    assert reviews.to_publish(team.site.book, "tiny") == []

    press(page, ["Escape", "f"])
    assert team.mark(student) == (20, "")
    assert student.result(student.attempt) == shown


def type_evenly(page, text, gap):
    """The driver may be slower than a typist, so each key is given its time."""
    keyboard, start = page.context.new_cdp_session(page), time.time()
    for place, key in enumerate(text):
        event = {"type": "keyDown", "key": key, "text": key, "timestamp": start + place * gap}
        keyboard.send("Input.dispatchKeyEvent", event)


def test_a_replaced_write_up_says_so_and_comes_back_with_its_marks_and_the_difference(team, press):
    student = team.writes("The sum is odd, as we saw.")
    page = team.marker()
    student.hand_in(writeup="The sum is even, as we saw.")
    press(page, "f", "#replaced")
    expect(page.locator("#writeup")).to_contain_text("is even")
    press(page, "f ")
    assert team.mark(student) is None
    press(page, ["Enter", "d"])
    expect(page.locator("#earlier")).to_contain_text("12/12 · 8/8")
    expect(page.locator(".difference del")).to_have_text("odd")
    expect(page.locator(".difference ins")).to_have_text("even")
    press(page, "m")
    assert team.mark(student) == (20, "")


def test_the_end_of_the_pile_says_how_many_are_to_come(team, press):
    first = team.writes()
    late = team.site.student(team.section)
    team.site.student(team.section)
    files = team.site.book.attempts.submission(first.attempt)
    team.site.book.attempts.add("tiny", late.name, files, source="folder")
    page = team.marker()
    press(page, "fn")
    expect(page.locator("#ungraded")).to_have_text("Still being graded: 1")
    expect(page.locator("#missing")).to_have_text("Not handed in: 1")
    expect(page.locator("#finished")).to_be_hidden()


def test_a_failed_save_is_kept_and_an_impossible_score_is_not_sent(team, press):
    student = team.writes()
    page = team.marker()
    page.context.set_offline(True)
    press(page, "fk")
    expect(page.locator("#fault")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#state")).to_contain_text("Saved")
    box = page.get_by_role("spinbutton", name="Gives the reason.")
    for typed in ("7.5", "75"):
        box.fill(typed)
        press(page, ["Enter"])
        expect(box).to_have_value("7.5")
    assert team.mark(student) == (15.5, "")


def test_a_comment_typed_while_the_next_write_up_loads_goes_to_it_whole(team, press):
    team.writes("One.")
    team.writes("Two.")
    page = team.marker()
    first, delayed = team.open_on(page), []
    page.route("**/open?*", lambda route: delayed.append(route))
    with page.expect_request("**/open?*"):
        page.keyboard.type("fjcSay nox")
    page.keyboard.press("Backspace")
    page.keyboard.type(" more.\nIf")
    delayed[0].continue_()
    page.keyboard.type(" so.")
    press(page, ["Escape", "f"])
    assert (team.mark(first), team.mark(team.open_on(page))) == (
        (20, ""),
        (20, "Say no more.\nIf so."),
    )


def test_a_deduction_is_made_on_the_page_and_changed_after_a_preview(team, press):
    team.writes("One.")
    team.writes("Two.")
    page = team.marker()
    press(page, "c")
    page.keyboard.type("Too short.")
    press(page, ["Escape", "s"], "#keep")
    press(page, ["3", "Enter"])
    press(page, "nq")
    marks = lambda: {team.mark(each) for each in team.students.values()}  # noqa: E731
    assert marks() == {(17, "Too short. (\u22123)")}
    page.get_by_role("link", name="Change this deduction").click()
    page.fill("[name=points]", "1")
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview")).to_contain_text("17 → 19")
    assert marks() == {(17, "Too short. (\u22123)")}
    page.get_by_role("button", name="Change it for everyone").click()
    assert marks() == {(19, "Too short. (\u22121)")}
    expect(page.locator("#markers")).to_contain_text(f"{page.name}219")


@pytest.mark.slow
def test_a_request_goes_from_the_student_to_the_marker_and_back(team, press, signed_in):
    student = team.writes()
    page = team.marker()
    press(page, "f1")
    reviews.publish(team.context, "tiny")
    window = {"due": "2999-01-01T00:00", "seen": fingerprint(team.site.book.rules.settings("tiny"))}
    assert team.site.staff().post("/staff/assignments/tiny/requests", data=window).is_redirect
    own = signed_in(student.token, "/assignments/tiny")
    own.select_option("[name=item]", "why")
    own.fill("[name=reason]", "The reason is in <b>line two</b>.")
    own.get_by_role("button", name="Send the request").click()
    expect(own.locator("#requests")).to_contain_text("Open, at 14 / 20")

    page.reload()
    page.get_by_role("link", name="Regrade requests 1").click()
    page.get_by_role("link", name="Why it works").click()
    expect(page.locator("#reason")).to_have_text("The reason is in <b>line two</b>.")
    press(page, "f")
    page.fill("#answer", "You are right.")
    page.get_by_role("button", name="Send, with the marks below").click()
    expect(page.locator("#request")).to_be_hidden()
    own.reload()
    expect(own.locator("#requests")).to_contain_text("Changed from 14 to 20 / 20")
    expect(own.locator("#requests")).to_contain_text("You are right.")
