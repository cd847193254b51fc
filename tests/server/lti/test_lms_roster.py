"""The roster follows the LMS, and no account is given another person's work."""

import re

import pytest

from grader.gradebook import Student
from grader.gradebook.access import Person
from grader.gradebook.lti import LmsCourses
from grader.gradebook.lti_members import LmsAccount
from grader.lms.lti.accounts import Matcher
from grader.operations.lti_overview import overview
from grader.operations.roster import add_student, correct_student
from grader.operations.staff import appoint, remove_staff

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
    for status, role in (("Inactive", "marker"), ("Active", "marker"), ("Active", "instructor")):
        member |= {"status": status, "roles": lms.roles[role]}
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
    lms.fails = lambda address: "from=4" in address and 503
    lms.sync()
    assert "503" in trouble(lms)
    lms.fails = lambda address: None
    for left in ([], [lms.teacher], [lms.teacher, members[0]]):
        lms.members = {each["user_id"]: each for each in left}
        lms.sync(drop_many=len(left) < 2)
        assert all(on_roster(lms, members)) and "nobody was dropped" in trouble(lms)
    lms.sync(drop_many=True)
    assert on_roster(lms, members) == [True] + [False] * 7


def test_a_page_that_skips_somebody_once_drops_nobody(lms):
    members = [lms.add() for _number in range(4)]
    lms.sync()
    lms.fails = lambda address: (
        "from=2" in address and lms.members.pop(members[0]["user_id"], 0) and None
    )
    lms.sync()
    assert on_roster(lms, members[1:]) == [True] * 3


def test_those_who_come_back_are_as_they_were(lms, site):
    student, assistant = lms.add(), lms.add("marker")
    name, marker = lms.enter(student).name, lms.enter(assistant)
    client = site.user(site.room.access.issue(Person("student", name), who="head"))
    appoint(lms.context, marker.name, "marker", ["Main"])
    lms.add()
    for status, code in (("Inactive", 401), ("Active", 200)):
        student["status"] = assistant["status"] = status
        lms.sync()
        assert client.get("/api/me").status_code == code
        assert marker.get("/api/me").status_code == 401
    assert lms.enter(assistant).name == marker.name
    assert site.book.staff.get(marker.name).sections == ("Main",)


def test_a_student_who_was_an_assistant_for_a_day_has_their_work_back(lms):
    member = lms.add()
    student = lms.enter(member)
    attempt = student.hand_in()
    member["roles"] = lms.roles["marker"]
    assert lms.enter(member).get("/staff").status_code == 200
    assert on_roster(lms, [member]) == [False]
    member["roles"] = lms.roles["student"]
    again = lms.enter(member)
    assert again.name == student.name and again.get(f"/api/attempts/{attempt}").status_code == 200


def test_a_visit_after_the_term_drops_nobody(lms):
    member = lms.add()
    lms.sync()
    assert lms.launch(member, roles=[]).status_code == 403
    assert on_roster(lms, [member]) == [True]


def test_canvas_test_student_does_not_stay(lms):
    lms.add()
    roles = [*lms.roles["student"], "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"]
    member = lms.add(roles=roles)
    for _visit in range(2):
        assert lms.enter(member).name == member["lis_person_sourcedid"]
        lms.sync()
        assert on_roster(lms, [member]) == [False]


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_moodles_non_editing_teacher_is_a_marker(lms):
    member = lms.add("marker")
    lms.add()
    lms.sync()
    marker = lms.enter(member)
    lms.sync()
    assert (marker.get("/staff").status_code, marker.get("/staff/lms").status_code) == (200, 403)
    assert on_roster(lms, [member]) == [False]
    member["roles"] = lms.roles["instructor"]
    lms.sync()
    assert marker.get("/staff/lms").status_code == 200


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_a_teacher_who_switches_role_in_moodle_stays_a_teacher(lms):
    teacher = lms.enter(lms.teacher)
    assert "normal role" in lms.launch(lms.teacher, roles=["Learner"]).text
    assert teacher.get("/staff/lms").status_code == 200
    assert on_roster(lms, [lms.teacher]) == [False]


def test_names_and_addresses_follow_unless_staff_have_set_them(lms, site):
    members = [lms.add(name="Wang Wei") for _number in range(3)]
    lms.sync()
    ids = [each["lis_person_sourcedid"] for each in members]
    correct_student(lms.context, ids[1], name="W. Wang")
    members[0] |= {"name": "Wang Li", "email": "li@example.org"}
    members[1] |= {"name": "Wang Yi", "email": members[2]["email"]}
    members[2] |= {"name": "Wei, Wang"}
    lms.sync()
    students = list(map(site.book.roster.get, ids))
    assert [each.name for each in students] == ["Wang Li", "W. Wang", "Wang Wei"]
    assert students[0].email == "li@example.org" and students[1].email != students[2].email
