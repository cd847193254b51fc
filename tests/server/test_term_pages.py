"""The term's rules, regrades, teams and the audit record, on the staff's pages."""

import re
import time
from datetime import timedelta

from playwright.sync_api import expect

from grader.gradebook import report_folder
from grader.gradebook.database import now
from grader.gradebook.term_so_far import term_so_far
from grader.operations import Context
from grader.operations.marks import set_override


def until(condition):
    for _try in range(600):
        if found := condition():
            return found
        time.sleep(0.1)
    raise TimeoutError


def seen(page):
    return re.search(r'name="seen" value="(\w+)"', page.text)[1]


def test_a_regrade_on_the_page(site):
    student, staff = site.student(), site.staff()
    attempt = student.hand_in(writeup="")
    site.book.db.execute(
        "UPDATE results SET items = replace(items, '\"passed\",50', '\"failed\",0') "
        "WHERE attempt = ?",
        attempt,
    )
    here = "/staff/assignments/tiny/regrade"
    staff.post(here)
    until(lambda: "Would go up: 1" in staff.get(here).text)
    assert site.book.grade("tiny", student.name).score == 30
    assert staff.post(f"{here}/apply", data={"seen": seen(staff.get(here))}).status_code == 303
    assert site.book.grade("tiny", student.name).score == 80
    assert "No regrade of tiny is waiting" in staff.post(f"{here}/discard").text


def test_reports_on_disk_follow_a_release_that_waited(site):
    student = site.student()
    student.hand_in(claim=False)
    report = report_folder(site.book, "tiny", site.book.roster.get(student.name)) / "report.html"
    assert "flipped" not in until(lambda: report.is_file() and report.read_text("utf-8"))
    site.rules(released=True, due=now() + timedelta(seconds=2))
    until(lambda: "The claim is flipped" in report.read_text("utf-8"))


def test_a_students_total_gives_no_verdict_away(site):
    right, wrong = site.student(), site.student()
    right.hand_in(writeup="")
    wrong.hand_in(writeup="", claim=False)
    steps = [term_so_far(site.book, each.name, now()).steps for each in (right, wrong)]
    assert steps[0] == steps[1]
    site.rules(released=True)
    totals = [term_so_far(site.book, each.name, now()).total.percent for each in (right, wrong)]
    assert totals == [80, 50]


def test_rules_are_typed_as_people_type_them(site):
    staff, here = site.staff(), "/staff/assignments/tiny"
    form = {"name-1": "Labs", "weight-1": "40 %", "drop-1": "1", "name-2": "", "late_days": "2"}
    form["seen"] = seen(staff.get("/staff/term"))
    assert staff.post("/staff/term", data=form).status_code == 303
    assert staff.post("/staff/term", data=form).status_code == 409
    form = {"late_percent": "10%", "late_cap": "50％", "category": "Labs", "counts": "best"}
    staff.post(f"{here}/settings", data=form | {"seen": seen(staff.get(here))})
    settings, term = site.book.rules.settings("tiny"), site.book.rules.term()
    assert (settings.late_percent, settings.late_cap, settings.category) == (10, 50, "Labs")
    assert (term.category("Labs").weight, term.late_days) == (40, 2)
    site.book.rules.change_term(who="test", late_days=0)


def test_a_team_has_one_set_of_attempts(site):
    ana, bo, other, staff = site.student(), site.student(), site.student(), site.staff()
    here = "/staff/assignments/tiny/teams"
    site.rules(attempt_limit=2)
    form = {"team": "Red", "students": f"{ana.name}，{bo.name}"}
    assert staff.post(here, data=form).status_code == 303
    first = ana.wait(ana.upload(key="once").json()["id"])["id"]
    second = bo.hand_in({"answers.yaml": b"claim: false"})
    assert ana.upload(key="once").json()["id"] == first
    assert ana.result(second)["score"] == bo.result(second)["score"] == 50
    assert ana.upload(note="more").status_code == 403
    assert other.get(f"/api/attempts/{first}").status_code == 404
    staff.post(f"{here}/leave", data={"student": bo.name, "seen": seen(staff.get(here))})
    for student in (ana, bo):
        assert site.book.grade("tiny", student.name).score == 50
        kept = student.get("/api/assignments/tiny").json()
        assert (len(kept["attempts"]), kept["attempts_left"]) == (2, 0)


def test_an_old_page_takes_nobody_out_of_their_new_team(site):
    ana, staff, here = site.student(), site.staff(), "/staff/assignments/tiny/teams"
    staff.post(here, data={"team": "Amber", "students": ana.name})
    form = {"student": ana.name, "seen": seen(staff.get(here))}
    staff.post(here, data={"team": "Blue", "students": ana.name})
    assert staff.post(f"{here}/leave", data=form).status_code == 409
    assert site.book.teams.owner("tiny", ana.name) == "team-tiny-blue"


def test_the_term_page_places_assignments_and_renames_their_category(site, signed_in):
    site.book.rules.change_term(who="test", categories=())
    page, rules = signed_in(site.staff().token, "/staff/term"), site.book.rules

    def save(fields):
        for name, typed in fields.items():
            page.fill(f"[name={name}]", typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")

    save({"name-1": "Labs", "weight-1": "0.6", "name-2": "Exam", "weight-2": "0.4"})
    assert "add up to 1." in page.inner_text("main")
    page.goto("/staff/term")
    save({"name-1": "Labs", "weight-1": "60"})
    page.select_option("[name=category-of-tiny]", "Labs")
    save({"name-1": "Practicals", "weight-of-tiny": "25"})
    assert (rules.settings("tiny").category, rules.settings("tiny").weight) == ("Practicals", 25)
    assert rules.term().category("Practicals").weight == 60
    site.rules(weight=30)
    save({"drop_lowest": "1"})
    assert "has changed since" in page.inner_text("main")
    assert (rules.settings("tiny").weight, rules.term().drop_lowest) == (30, 0)


def test_going_back_keeps_what_was_typed_but_undoes_no_colleague(site, signed_in):
    page = signed_in(site.staff().token, "/staff/assignments/tiny")

    def save_and_go_back(limit):
        page.fill("[name=attempt_limit]", limit)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        with page.expect_navigation():
            page.get_by_text("Go back").click()

    save_and_go_back("a few")
    expect(page.locator("[name=attempt_limit]")).to_have_value("a few")
    site.rules(released=True, counts="best")
    save_and_go_back("4")
    expect(page.locator("[name=attempt_limit]")).to_have_value("10")
    expect(page.locator("[name=released]")).to_be_checked()
    expect(page.locator("[name=counts]")).to_have_value("best")


def test_a_markers_counts_are_of_their_sections_in_any_case(site):
    site.student("Evening").hand_in()
    site.student("evening")
    site.student("Morning")
    assert "<dd>1 / 2</dd>" in site.marker("Evening").get("/staff").text


def test_lists_are_filtered_and_changes_can_be_read(site):
    missing, extended, overridden = (site.student() for _each in range(3))
    staff, here = site.staff(), "/staff/assignments/tiny"
    attempt = overridden.hand_in()
    extended.hand_in()
    site.rules(due=now() + timedelta(days=1))
    site.book.rules.allow("tiny", extended.name, who="test", due=now() + timedelta(days=2))
    set_override(Context(site.book, "test"), "tiny", overridden.name, "", 5)
    students = {"missing": missing, "extended": extended, "overridden": overridden}
    for only, student in students.items():
        page = staff.get(here, params={"only": only}).text
        assert [each for each in students.values() if each.name in page] == [student]
    page = staff.get("/staff/audit", params={"class_wide": "on", "lang": "zh"}).text
    assert "截止时间：无 → " in page
    assert extended.name not in page
    report = staff.get(f"{here}/report").text
    assert f'/student?id={overridden.name}"' in report
    assert f'"/staff/attempts/{attempt}/code"' in report
    assert "return 2 * x" in staff.get(f"/staff/attempts/{attempt}/code").text
    name = staff.get(f"/staff/attempts/{attempt}/files").headers["content-disposition"]
    assert f"{overridden.name}-tiny-attempt-1.zip" in name


def test_a_restart_stops_if_nothing_can_be_graded(serve, tiny):
    first = serve()
    first.terminate()
    first.wait()
    (tiny / "assignments/tiny/test_hidden.py").write_text("import no_such_module", "utf-8")
    assert serve().wait(timeout=120) == 2
