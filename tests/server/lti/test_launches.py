"""Who gets in from an LMS, and who does not."""

import re
import time
from datetime import timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from grader.gradebook.lti import LmsCourses, Registrations
from grader.lms.lti import LmsError, launch, tool
from grader.lms.lti.accounts import role_of
from grader.operations import lti
from grader.operations.roster import drop_student

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
ASSISTANT = ROLE + "membership/Instructor#TeachingAssistant"


@pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
def test_people_arrive_at_the_assignment_with_no_token(lms):
    member = lms.add()
    student, teacher = lms.enter(member), lms.enter(lms.teacher)
    assert student.name == member["lis_person_sourcedid"]
    assert student.page.headers["location"] == "/assignments/tiny"
    assert teacher.page.headers["location"] == "/staff/assignments/tiny"
    assert student.get("/staff").status_code == 403
    assert "Neural &lt;networks&gt;" in teacher.get("/staff/lms").text


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ([ROLE + "membership#Learner", ROLE + "institution/person#Instructor"], "student"),
        ([ROLE + "membership#Instructor", ASSISTANT], "marker"),
        ([ROLE + "membership#Learner", ASSISTANT], "student"),
        ([ROLE + "membership#Administrator"], "instructor"),
        (["Instructor"], "instructor"),
        ([ROLE + "system/person#Administrator"], ""),
        ([ROLE + "membership#Mentor"], ""),
    ],
)
def test_roles(roles, expected):
    assert role_of(roles) == expected


def test_staff_have_the_role_that_the_lms_gives_and_never_a_namesakes(lms, site):
    assistant = lms.add("marker", name="head")
    marker = lms.enter(assistant)
    assert marker.name == "head (2)"
    assert (marker.get("/staff").status_code, marker.get("/staff/lms").status_code) == (200, 403)
    assert lms.enter(lms.add("observer")).name is None
    assistant["roles"] = lms.roles["student"]
    assert lms.enter(assistant).get("/staff").status_code == 403
    assert marker.get("/api/me").status_code == 401
    assert site.book.staff.get("head").role == "instructor"


@pytest.mark.parametrize(
    "changes",
    [
        {"exp": time.time() - 60},
        {"exp": None},
        {"aud": "another tool"},
        {"aud": "another tool", "azp": "CLIENT"},
        {"iss": "https://lms.invalid"},
        {"nonce": "made up"},
        {"sub": None},
        {"deployment_id": "2"},
        {"version": "1.1"},
        {"message_type": "LtiSubmissionReviewRequest"},
        {"context": None},
        {"roles": "Instructor"},
        {"key": rsa.generate_private_key(65537, 2048)},
    ],
    ids=lambda changes: "-".join(changes),
)
def test_an_expired_or_misaddressed_launch_is_refused(lms, site, changes):
    lms.register("1")
    member = lms.add()
    if "azp" in changes:
        changes = changes | {"azp": lms.client_id}
    browser = lms.enter(member, **changes)
    assert (browser.page.status_code, browser.name) == (400, None)
    assert "frame-ancestors" not in browser.page.headers["content-security-policy"]


def test_a_launch_works_once_in_its_own_browser_and_not_for_long(lms, site, monkeypatch):
    member, browser, other = lms.add(), site.user(), site.user()
    form = lms.signed(browser, member)
    other.cookies.update(browser.cookies)
    assert browser.post("/lti/launch", data=form).status_code == 303
    assert "used up" in other.post("/lti/launch", data=form).text
    assert site.user().post("/lti/launch", data=lms.signed(browser, member)).status_code == 403
    mixed = lms.signed(browser, member) | {"state": lms.signed(browser, member)["state"]}
    for spoilt in (mixed, form | {"id_token": "a.b.c"}, {}):
        assert browser.post("/lti/launch", data=spoilt).status_code == 400
    monkeypatch.setattr(launch, "LOGIN_LENGTH", timedelta(seconds=-5))
    assert "used up" in lms.launch(member).text


def test_two_sites_with_one_issuer_are_kept_apart(lms, start_lms):
    other = start_lms()
    other.issuer = lms.issuer
    other.register()
    assert lms.launch(lms.add(), aud=other.client_id).status_code == 400
    assert other.enter(other.add()).name is None
    assert lms.enter(lms.add()).name


def test_another_course_does_not_enter(lms, site):
    elsewhere, before = (
        {"id": "elsewhere", "title": "Nets", "label": "N28"},
        site.book.roster.students(),
    )
    for member in (lms.teacher, lms.add("instructor"), lms.add()):
        browser = lms.enter(member, context=elsewhere)
        assert (browser.page.status_code, browser.name) == (403, None)
    assert site.book.roster.students() == before
    copy = LmsCourses(site.book.db).find(lms.issuer, "elsewhere")
    assert (copy.label, copy.is_connected) == ("Nets · N28", False)


def test_disconnecting_signs_its_members_out(lms):
    member = lms.add()
    student = lms.enter(member)
    lti.disconnect_course(lms.context, lms.number)
    assert student.get("/api/me").status_code == 401
    assert lms.enter(member).name is None


def test_a_dropped_student_stays_out(lms):
    member = lms.add()
    drop_student(lms.context, lms.enter(member).name)
    lms.add()
    for status in ("Active", "Inactive", "Active"):
        member["status"] = status
        lms.sync()
    assert "not on this class" in lms.enter(member).page.text


def test_a_frame_gets_a_link_to_a_window_and_no_cookie(lms, site):
    fields = {"iss": lms.issuer, "login_hint": "7"}
    page = site.user().get("/lti/login", params=fields, headers={"Sec-Fetch-Dest": "iframe"})
    assert 'target="_blank"' in page.text and not page.cookies


def test_deep_linking_needs_no_cookie_and_signs_nobody_in(lms, site):
    browser = site.user()
    page = browser.post("/lti/launch", data=lms.signed(site.user(), lms.teacher, placing=True))
    answer = lms.read(re.search(r'name="JWT" value="(.+?)"', page.text)[1], lms.issuer)
    (item,) = answer["https://purl.imsglobal.org/spec/lti-dl/claim/content_items"]
    assert answer["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "kept"
    assert (item["custom"], item["lineItem"]["scoreMaximum"]) == ({"assignment": "tiny"}, 100)
    assert not browser.cookies
    for role in ("student", "marker"):
        assert lms.launch(lms.add(role), placing=True).status_code == 403


def test_dynamic_registration_takes_a_code_once(start_lms, site):
    lms = start_lms("moodle")
    address = re.search(r"http\S+/lti/register/\w+", site.staff().post("/staff/lms/invite").text)[0]
    query = {"openid_configuration": f"{lms.url}/configuration", "registration_token": "once"}
    assert site.user().get(address + "0", params=query).status_code == 400
    assert lms.asked == []
    assert "401" in site.user().get(address, params=query | {"registration_token": "old"}).text
    assert "registered.js" in site.user().get(address, params=query).text
    assert lms.tool["redirect_uris"] == [f"{site.url}/lti/launch"]
    assert lms.custom(lms.add(groups=["4", "9"]))["moodle_groups"] == "4,9"
    assert Registrations(site.book.db).find(lms.issuer, lms.client_id).keys_url == f"{lms.url}/keys"
    assert "used up" in site.user().get(address, params=query).text


def test_an_lms_that_hangs_is_given_up(lms, monkeypatch):
    monkeypatch.setattr(tool, "TIMEOUT_SECONDS", 0.05)
    lms.fails = lambda address: time.sleep(1) or 503
    assert "does not answer" in lms.launch(lms.add()).text


@pytest.mark.parametrize("address", ["http://lms.invalid/", "javascript:x", "https://", "http://["])
def test_an_address_must_be_https(address):
    with pytest.raises(LmsError):
        lti.require_secure(address)


def test_a_teacher_is_told_of_a_link_that_names_no_assignment(lms):
    page = lms.launch(lms.teacher, custom={"assignment": "tinny"})
    assert page.status_code == 400 and "tinny" in page.text
    assert lms.enter(lms.add(), custom={"assignment": "tinny"}).name
