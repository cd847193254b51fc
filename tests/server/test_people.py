"""The roster and token pages: previews, and forms that are sent twice."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

from grader.gradebook import Alias, Student


def form(page, action):
    """The hidden fields of the page's form for `action`."""
    body = re.search(rf'action="{action}".*?</form>', page.text, re.DOTALL)[0]
    fields = re.findall(r'type="hidden" name="([^"]+)"(?: value="([^"]*)")?', body)
    return {name: unescape(value) for name, value in fields}


def tokens(page):
    return re.findall(r"grade_\w{40}", page.text)


def upload(staff, data):
    return staff.post("/staff/students", files={"sheet": ("roster.csv", data)})


def save(staff, preview):
    return staff.post("/staff/students/import", data=form(preview, "/staff/students/import"))


def read_again(staff, preview, **choices):
    fields = form(preview, "/staff/students/preview") | choices
    return staff.post("/staff/students/preview", data=fields)


def test_a_double_click_shows_the_same_tokens_and_none_is_stored(site):
    staff = site.staff()
    staff.sign_in()
    for id in ("t1", "t2"):
        site.book.roster.enrol(Student(id), who="test")
    fields = form(staff.get("/staff/students"), "/staff/tokens/missing")
    with ThreadPoolExecutor() as clicks:
        first, second = clicks.map(
            lambda _click: tokens(staff.post("/staff/tokens/missing", data=fields)), range(2)
        )
    assert first == second
    assert [site.room.access.by_token(token).name for token in first] == ["t1", "t2"]
    stored = "\n".join(site.book.db.connection.iterdump())
    assert not any(secret in stored for secret in [*first, fields["nonce"]])
    assert tokens(site.staff().post("/staff/tokens/missing", data=fields)) == []

    staff.post("/staff/tokens/revoke", data=fields | {"student": "t1"})
    assert tokens(staff.post("/staff/tokens/missing", data=fields)) == first[1:]
    assert site.room.access.by_token(first[0]) is None


def test_a_reload_after_replace_keeps_the_new_token_and_revives_no_revoked_one(site):
    staff, student = site.staff(), site.student()
    staff.sign_in()
    fields = form(staff.get("/staff/student", params={"id": student.name}), "/staff/tokens/issue")
    first, second = (tokens(staff.post("/staff/tokens/issue", data=fields)) for _twice in range(2))
    assert first == second
    assert site.room.access.by_token(first[0]).name == student.name
    for _twice in range(2):
        assert staff.post("/staff/tokens/revoke", data=fields).status_code == 303
    assert staff.post("/staff/tokens/issue", data=fields).status_code == 400
    assert site.room.access.by_token(first[0]) is None


def test_replacing_your_own_token_twice_does_not_lock_you_out(site):
    staff = site.staff()
    fields = {"csrf": staff.sign_in(), "staff": staff.name, "replace": "", "nonce": "one"}
    first, second = (tokens(staff.post("/staff/tokens/issue", data=fields)) for _twice in range(2))
    assert first == second
    assert site.room.access.by_token(first[0]).name == staff.name
    assert site.room.access.by_token(staff.token) is None


def test_a_roster_is_shown_before_it_is_saved_and_again_if_it_changed_meanwhile(site):
    staff, roster = site.staff(), site.book.roster
    roster.enrol(Student("p1", "Before"), who="test")
    preview = upload(staff, b"id,name\np1,After\np2,<b>New</b>\n")
    assert "<del>Before</del> → After" in preview.text
    assert "&lt;b&gt;New" in preview.text
    assert (roster.get("p1").name, roster.find("p2")) == ("Before", None)

    roster.update("p1", name="A colleague's", who="test")
    again = save(staff, preview)
    assert (again.status_code, roster.find("p2")) == (409, None)
    assert "<del>A colleague" in again.text
    assert [save(staff, again).status_code for _twice in range(2)] == [303, 303]
    assert roster.get("p1").name == "After"


def test_the_page_asks_which_assignment_a_moodle_worksheet_is_for(site):
    staff = site.staff()
    question = upload(
        staff,
        b"Identifier,Full name,ID number,Email address,Grade,Last modified (grade)\n"
        b"Participant 42,Student M,m1,m1@example.edu,,-",
    )
    assert "Choose which" in question.text
    assert "--assignment" not in question.text
    save(staff, read_again(staff, question, assignment="tiny"))
    assert site.book.roster.owner(Alias("moodle", "42", "tiny")) == "m1"


def test_the_page_reads_a_file_again_in_another_encoding(site):
    staff = site.staff()
    garbled = upload(staff, "id,name\ne1,學生甲\n".encode("big5"))
    save(staff, read_again(staff, garbled, encoding="big5"))
    assert site.book.roster.get("e1").name == "學生甲"


def test_one_student_is_added_corrected_dropped_and_restored(site):
    staff = site.staff()
    page = staff.post(
        "/staff/students/add", data={"id": "o1", "name": "One"}, follow_redirects=True
    )
    (token,) = tokens(staff.post("/staff/tokens/issue", data={"student": "o1"}))
    site.book.roster.update("o1", section="B", who="a colleague")
    edit = form(page, "/staff/students/correct") | {"id": "o2", "name": "Two"}
    for _twice in range(2):
        page = staff.post("/staff/students/correct", data=edit, follow_redirects=True)
    assert site.book.roster.get("o2") == Student("o2", "Two", "", "B", folder="o2")
    assert site.user(token).get("/api/me").status_code == 200

    drop = form(page, "/staff/students/drop")
    page = staff.post("/staff/students/drop", data=drop, follow_redirects=True)
    assert site.user(token).get("/api/me").status_code == 401
    assert "id=o2" not in staff.get("/staff/assignments/tiny").text
    staff.post("/staff/students/restore", data=form(page, "/staff/students/restore"))
    assert "id=o2" in staff.get("/staff/assignments/tiny").text
