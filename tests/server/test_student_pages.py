"""All that a student needs to do the homework with only the server's address."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from grader.gradebook.database import now
from grader.operations import Context, requests, reviews, rules
from grader.operations.marks import set_override
from grader.operations.teams import set_teams
from grader.remote.wording import time_left

DAY = timedelta(days=1)
HANDOUT = r"""# Doubling

Read [about sums](../lesson.md#sums). <!-- a note between authors -->
Then show that $x_1 + x_1 = 2 x_1$, which costs $5 and not $6.

$$\frac{a}{b}$$

![The graph](graph.svg) ![Outside](../../outside.svg)
"""
PROSE = {
    "assignments/lesson.md": "# All about doubling\n\n## Sums {#sums}\n\nSee \\(a^2\\).\n",
    "assignments/tiny/handout.md": HANDOUT,
    "assignments/tiny/handout.zh.md": "# 加倍\n\n先读课文。\n",
    "assignments/tiny/graph.svg": "<svg/>",
    "outside.svg": "<svg/>",
    "assignments/tiny/starter/solution.py": "def double(x):\n    raise NotImplementedError\n",
    "assignments/tiny/starter/answers.yaml": "claim:\n",
    "assignments/tiny/given/data/points.csv": "x\n1\n",
}


@pytest.fixture(scope="module")
def more_course_files():
    return PROSE


@pytest.fixture
def teacher(site):
    return Context(site.book, "head")


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def news(student):
    """Which is read by asking."""
    (own,) = student.get("/api/term").json()["assignments"]
    student.post("/api/news/read", json=[own["key"]]).raise_for_status()
    return own["news"]


def test_the_handout_has_formulas_pictures_and_links_into_the_lesson(site):
    student = site.student()
    page = student.get("/assignments/tiny").text
    assert '<a href="/lesson#sums">about sums</a>' in page
    assert page.count("<math") == 2
    assert "costs $5 and not $6" in page
    assert "&lt;!--" not in page
    assert page.count('src="data:image/svg+xml') == 1
    assert "grade start tiny" in page
    assert "先读课文" in student.get("/assignments/tiny?lang=zh").text
    assert "<msup>" in student.get("/lesson").text
    assert "about sums" in site.marker().get("/staff/assignments/tiny/handout").text


def test_the_starter_is_a_zip_or_a_notebook_and_is_no_work(site):
    student, address = site.student(), "/assignments/tiny/starter"
    shared = {"tiny/handout.md", "tiny/answers.yaml", "tiny/data/points.csv"}
    script, notebook = student.get(address), student.get(address, params={"notebook": 1})
    assert unzipped(script).keys() == shared | {"tiny/solution.py"}
    assert unzipped(notebook).keys() == shared | {"tiny/solution.ipynb"}
    assert f"{site.url}/lesson#sums".encode() in unzipped(script)["tiny/handout.md"]
    alone = student.get(f"{address}.ipynb").content
    assert "def double" in str(json.loads(alone)["cells"])
    for files in ({"a.zip": script.content}, {"a.zip": notebook.content}, {"a.ipynb": alone}):
        assert student.upload(files).status_code == 400


def test_only_its_authors_download_an_attempt(site, teacher, work):
    author, mate, other = site.student(), site.student(), site.student()
    set_teams(teacher, "tiny", {author.name: "Pair", mate.name: "Pair"})
    address = f"/attempts/{author.hand_in()}/files"
    assert unzipped(author.get(address)) == unzipped(mate.get(address)) == work()
    assert other.get(address).status_code == 404
    assert site.book.roster.get(author.name).name in mate.get("/assignments/tiny").text


@pytest.mark.parametrize(
    ("due_in", "late_percent", "extension", "shown", "absent"),
    [
        (3.5, 0, 0, ["3 days left", "Attempts left"], "Overdue"),
        (-0.5, 10, 0, ["Overdue", "loses 10%", "Attempts left"], "Closed"),
        (-0.5, 0, 0, ["Closed"], "Attempts left"),
        (-0.5, 0, 5, ["Extended for you", "4 days left"], "Closed"),
    ],
)
def test_a_deadline_is_labelled(site, teacher, due_in, late_percent, extension, shown, absent):
    student, due = site.student(), now() + due_in * DAY
    site.rules(due=due, late_percent=late_percent)
    if extension:
        rules.allow(teacher, "tiny", student.name, due=due + extension * DAY)
    page = student.get("/assignments/tiny").text
    assert [words for words in shown if words not in page] == []
    assert absent not in page
    assert (student.get("/api/assignments/tiny").json()["attempts_left"] == 0) == (
        "Closed" in shown
    )


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(59, "Under a minute"), (119, "1 min"), (172_799, "47 h 59 min"), (259_199, "2 days")],
)
def test_the_time_left_is_rounded_down(seconds, words):
    assert str(time_left(timedelta(seconds=seconds))) == f"{words} left"


@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("Asia%2FTokyo", "Tue 2999-01-01 09:00 Asia/Tokyo"),
        *((zone, "Tue 2999-01-01 00:00 UTC") for zone in ("undefined", "../../x", "a/%00", "")),
    ],
)
def test_times_are_in_the_students_zone(site, zone, shown):
    site.rules(due=datetime(2999, 1, 1, tzinfo=UTC))
    cookie = {"Cookie": f"grade_zone={zone}"}
    assert shown in Markup(site.student().get("/assignments", headers=cookie).text).striptags()
    assert "00:00 UTC" in Markup(site.staff().get("/staff", headers=cookie).text).striptags()


def test_news_tells_each_change_once_and_nothing_unpublished(site, teacher):
    student = site.student()
    assert site.student().get("/api/term").json()["assignments"][0]["news"] == []
    site.rules(opens=now() - DAY)
    assert news(student) == ["This assignment has opened."]
    student.hand_in(claim=False)
    assert news(student) == []
    site.rules(due=now() + DAY)
    assert news(student) == ["Your deadline has changed."]

    before = student.get("/api/term").json()
    place = "tiny", student.name, "why", site.book.grade("tiny", student.name).work_of("why")
    reviews.save_review(teacher, *place, {"reason": 6, "example": 8}, "Say more.", revision=0)
    after = student.get("/api/term").json()
    assert after["total"] == before["total"]
    for field in ("news", "key", "score"):
        assert after["assignments"][0][field] == before["assignments"][0][field]
    assert "Say more." not in student.get("/assignments/tiny").text
    reviews.publish(teacher, "tiny")
    assert news(student) == ["Staff have marked your work, or commented on it."]
    assert "Say more." in student.get("/assignments/tiny").text

    site.rules(due=None, requests_until=now() + DAY)
    asked = student.post("/api/assignments/tiny/requests", json={"item": "why", "reason": "Why?"})
    news(student)
    requests.answer(teacher, asked.json()["id"], "It stands.")
    assert news(student) == ["Your regrade request has an answer."]
    site.rules(released=True)
    assert news(student) == ["The results are released."]
    site.rules(dropped=("double",))
    assert news(student) == ["Your score has changed."]
    assert news(student) == []


def test_a_teammates_hand_in_is_news_and_bears_their_name(site, teacher):
    ana, bo = site.student(), site.student()
    set_teams(teacher, "tiny", {ana.name: "News", bo.name: "News"})
    assert news(ana) == news(bo) == ["You are in a team."]
    bo.hand_in()
    assert (news(ana), news(bo)) == (["A teammate has handed in work."], [])
    assert news(ana) == []
    assert f"by {site.book.roster.get(bo.name).name}" in ana.get("/assignments/tiny").text


def test_news_stays_until_it_is_read(site, teacher):
    student = site.student()
    (old,) = student.get("/api/term").json()["assignments"]
    set_override(teacher, "tiny", student.name, "", 70, "Oral exam")
    student.post("/api/news/read", json=[old["key"]])
    for address in ("/assignments", "/assignments/tiny?refresh=1", "/assignments/tiny"):
        assert "Staff have marked your work" in student.get(address).text
    assert "Staff have marked your work" not in student.get("/assignments").text


def test_the_term_gives_no_withheld_verdict_away(site):
    right, wrong = site.student(), site.student()
    right.hand_in(claim=True, writeup="")
    wrong.hand_in(claim=False, writeup="")
    terms = [each.get("/api/term").json() for each in (right, wrong)]
    for term in terms:
        del term["assignments"][0]["key"]  # it stands for the attempt's id too
    assert terms[0] == terms[1]
    assert terms[0]["assignments"][0]["state"] == "some points are not shown yet"


def test_the_term_in_a_terminal(site, grade, tmp_path):
    student = site.student()
    student.hand_in()
    site.rules(due=now() + 3.5 * DAY)
    assert "grade login" in grade("status").stderr
    student.get("/assignments/tiny")
    site.rules(due=now() + 4.5 * DAY)
    said = grade("status", env={"GRADE_SERVER": site.url, "GRADE_TOKEN": student.token}).stdout
    for words in ("Your deadline has changed.", "50 / 100", "4 days left", "Total so far"):
        assert words in said
    assert news(student) == []


def test_reports_for_staff_link_within_the_site(site):
    student, staff = site.student(), site.staff()
    report = f"/staff/attempts/{student.hand_in(returns='x')}/report"
    for address in (report, "/staff/assignments/tiny/report"):
        assert 'action="/signout"' in (page := staff.get(address).text)
    assert f'href="{report}#item-double"' in page
    assert "report.html" not in page


def drag(page, *paths):
    """As the operating system does it, which no script can."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": data})


@pytest.fixture
def folder(tmp_path, work):
    clutter = {".git/HEAD": b"x", "env/pyvenv.cfg": b"", "env/bin/activate": b"x"}
    for name, content in (work("x") | clutter | {"pictures/a.txt": b"a"}).items():
        (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "mine" / name).write_bytes(content)
    return tmp_path / "mine"


def test_from_a_dragged_folder_to_the_report_and_back(site, signed_in, folder):
    site.rules(due=datetime(2999, 1, 1, tzinfo=UTC))
    student = site.student()
    page = signed_in(student.token, "/assignments/tiny", timezone_id="Asia/Tokyo")
    expect(page.locator("main")).to_contain_text("09:00 Asia/Tokyo")
    expect(page.locator("#drop")).to_be_visible()
    drag(page, folder)
    names = ["answers.yaml", "pictures/a.txt", "plot.svg", "solution.py", "writeup.md"]
    expect(page.locator("#chosen code")).to_have_text(names)
    page.get_by_role("button", name="Remove plot.svg").press("Enter")
    page.get_by_role("button", name="Hand in").press("Enter")
    page.get_by_role("link", name="Open the report").press("Enter")
    expect(page.locator("main")).to_contain_text("That is not twice the number.")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download these files").press("Enter")
    assert set(zipfile.ZipFile(download.value.path()).namelist()) == set(names) - {"plot.svg"}
    page.get_by_role("link", name="Back to the assignment").first.press("Enter")
    page.get_by_role("link", name="about sums").press("Enter")
    expect(page.locator("h2:target")).to_have_text("Sums")
    page.get_by_role("link", name="Your term").press("Enter")
    page.wait_for_url("/assignments")
    for key in ("Tab", "Enter", "Tab"):  # past the navigation
        page.keyboard.press(key)
    expect(page.locator("main :focus")).to_have_text("Doubling")
    expect(page.locator("#total")).to_contain_text("Total so far")


def test_a_file_that_changes_after_it_is_chosen_is_not_lost_in_silence(site, signed_in, folder):
    page = signed_in(site.student().token, "/assignments/tiny")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").press("Enter")
    chooser.value.set_files(folder)
    expect(page.locator("#chosen code")).to_have_count(5)
    (folder / "solution.py").unlink()
    page.get_by_role("button", name="Hand in").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose your files again")
