"""The roster follows the LMS, and no account is given another person's work."""

import re

import pytest

from grader.gradebook import Student
from grader.gradebook.lti import LmsAccount, LmsCourses
from grader.lms.lti.accounts import Matcher
from grader.operations.lti_overview import overview
from grader.operations.roster import add_student, correct_student
from grader.operations.staff import remove_staff

ANN = Student("007", "Ann Lee", "ann@example.org")


def account(name="", email="", number="", subject="1"):
    return LmsAccount("lms", subject, "student", name, email, number)


@pytest.mark.parametrize(
    ("student", "accounts", "expected"),
    [
        (ANN, [account("A", "Ann@example.org", "7")], "certain"),
        (ANN, [account("Ann Lee", "eve@example.org", "007")], "likely"),
        (ANN, [account(email="ann@example.org")], "likely"),
        (Student("ann@example.org"), [account("A", "ann@example.org", "9")], "likely"),
        (ANN, [account("", "ann@example.org", "007"), account(number="007", subject="2")], ""),
        (ANN, [account("Lee, Ann", "other@example.org", "8")], ""),
        (ANN, [account()], ""),
        (Student("007"), [account("Bo", "bo@example.org")], ""),
        (Student("007", on_roster=False), [account(number="007")], ""),
        (ANN, [account("Bo", "bo@example.org", "8")], "newcomer"),
        (Student("stray", on_roster=False), [account()], "newcomer"),
    ],
)
def test_matching(student, accounts, expected):
    matcher, first = Matcher([student], set(), accounts), accounts[0]
    assert bool(matcher.certain(first)) == (expected == "certain")
    assert bool(matcher.likely(first)) == (expected in ("certain", "likely"))
    assert matcher.is_newcomer(first) == (expected == "newcomer")


def on_roster(lms, members):
    students = (lms.site.book.roster.find(each["lis_person_sourcedid"]) for each in members)
    return [bool(each and each.on_roster) for each in students]


def trouble(lms):
    return str(LmsCourses(lms.site.book.db).get(lms.number).trouble)


def test_an_id_and_an_address_together_find_a_students_work(lms, site):
    member = lms.add()
    add_student(lms.context, Student(member["lis_person_sourcedid"], email=member["email"]))
    assert lms.enter(member).name == member["lis_person_sourcedid"]
    assert lms.enter(member | {"user_id": "a copy"}).name is None
    correct_student(lms.context, member["lis_person_sourcedid"], id="corrected")
    assert lms.enter(member).name == "corrected"


def test_one_clue_waits_for_a_token_or_for_staff(lms, site):
    first, second, staff = site.student(), site.student(), site.staff()
    attempt = first.hand_in()
    members = [lms.add(lis_person_sourcedid=each.name) for each in (first, second)]
    browser = lms.enter(members[0])
    assert browser.name is None and first.name not in browser.page.text
    form = {"ticket": re.search(r'name="ticket" value="(\w+)"', browser.page.text)[1]}
    assert browser.post("/lti/claim", data=form | {"token": "wrong"}).status_code == 401
    assert browser.post("/lti/claim", data=form | {"token": staff.token}).status_code == 400
    assert browser.post("/lti/claim", data=form | {"token": first.token}).status_code == 303
    assert browser.get(f"/api/attempts/{attempt}").status_code == 200
    assert browser.post("/lti/claim", data=form | {"token": second.token}).status_code == 400

    old = overview(site.book).seen
    assert lms.enter(members[1]).name is None
    assert staff.post("/staff/lms/confirm", data={"seen": old}).status_code == 409
    staff.post("/staff/lms/confirm", data={"seen": overview(site.book).seen})
    browser = lms.enter(members[1])
    assert browser.name == second.name
    staff.post("/staff/lms/unlink", data={"person": second.name})
    assert browser.get("/api/me").status_code == 401
    assert lms.enter(members[1]).name is None
    form = {"issuer": lms.issuer, "subject": members[1]["user_id"]}
    assert staff.post("/staff/lms/link", data=form | {"person": first.name}).status_code == 400
    staff.post("/staff/lms/link", data=form | {"new": ""})
    assert lms.enter(members[1]).name.startswith("lms-")


def test_staff_who_were_removed_here_stay_out(lms):
    member = lms.add("marker")
    remove_staff(lms.context, lms.enter(member).name)
    lms.sync()
    assert lms.enter(member).name is None


@pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
def test_the_roster_follows_every_page(lms):
    members = [lms.add() for _number in range(5)]
    lms.sync()
    assert on_roster(lms, members) == [True] * 5
    leaver = lms.enter(members[0])
    del lms.members[members[0]["user_id"]]
    members[4]["status"] = "Inactive"
    lms.sync()
    assert on_roster(lms, members) == [False, True, True, True, False]
    assert leaver.get("/api/me").status_code == 401
    members[4]["status"] = "Active"
    lms.sync()
    assert on_roster(lms, members) == [False, True, True, True, True]


def test_an_outage_or_a_thin_answer_drops_nobody(lms):
    members = [lms.add() for _number in range(8)]
    lms.sync()
    lms.fails = lambda address: address == "/members?4" and 503
    lms.sync()
    assert "503" in trouble(lms)
    lms.fails = lambda address: None
    for left in ([], [lms.teacher], [lms.teacher, members[0]]):
        lms.members = {each["user_id"]: each for each in left}
        lms.sync(drop_many=len(left) < 2)
        assert all(on_roster(lms, members)) and "nobody was dropped" in trouble(lms)
    lms.sync(drop_many=True)
    assert on_roster(lms, members) == [True] + [False] * 7
