"""Every route with every role, tokens, and requests from other sites."""

import re
from datetime import UTC, datetime

import pytest
from fastapi.routing import iter_route_contexts

from grader.gradebook.access import Person
from grader.operations.context import ROLES, Permission
from grader.server.auth import Needs

PUBLIC = {"/signin", "/openapi.json"}
PUBLIC |= {f"/lti/{name}" for name in ("login", "launch", "keys", "claim", "register/{code}")}
SIGNED_IN = {"/", "/signout", "/api/me", "/lesson"}
NOT_IN_THIS_COURSE = ("/lesson", "/starter.ipynb")


def routes(site, attempt):
    """From the application itself, so that a new route is tested as soon as it exists."""
    values = {"assignment_id": "tiny", "attempt_id": attempt, "item_id": "why", "number": 0}
    values |= {"key": "none", "view": "files", "deduction_id": 1, "request_id": 1}
    found = [
        (method, route.path, route.path.format_map(values))
        for route in iter_route_contexts(site.app.routes)
        for method in getattr(route, "methods", None) or ()
        if route.path not in PUBLIC
    ]
    assert len(found) > 35
    return found


def role_for(path):
    if path in SIGNED_IN:
        return None
    return "staff" if path.startswith(("/staff", "/api/staff")) else "student"


def permissions_asked(dependant):
    asked = dependant.call.permission if isinstance(dependant.call, Needs) else Permission(0)
    for each in dependant.dependencies:
        asked |= permissions_asked(each)
    return asked


def needs(site):
    return {
        (method, route.path): permissions_asked(route.dependant)
        for route in iter_route_contexts(site.app.routes)
        for method in getattr(route, "methods", None) or ()
        if route.path not in PUBLIC
    }


def test_every_route_asks_for_a_permission(site):
    for (method, path), asked in needs(site).items():
        assert asked or path in SIGNED_IN, f"{method} {path} is open to all who sign in"
        assert (Permission.HAND_IN in asked) == (role_for(path) == "student"), (method, path)
        if re.search(r"/(tokens|team|settings|allowance|override|export|downloads)\b", path):
            assert asked not in ROLES["marker"], (method, path)


def test_a_marker_sees_only_their_sections(site):
    theirs, other = site.student("A"), site.student("B")
    marker = site.marker("A")
    attempts = {student: student.hand_in() for student in (theirs, other)}
    asked = needs(site)
    for student, attempt in attempts.items():
        for method, path, url in routes(site, attempt):
            if asked[method, path] != Permission.MARK:
                continue
            is_about_one = "{attempt_id}" in path or path.endswith("/student")
            query = {"id": student.name} if path.endswith("/student") else {}
            response = marker.request(method, url, params=query)
            if is_about_one:
                assert (response.status_code == 404) == (student is other), (method, path)
            assert not re.search(rf"\b{other.name}\b", response.text) or query, path
    assert theirs.name in marker.get("/staff/assignments/tiny").text


def test_an_assignment_is_unseen_until_it_opens(site):
    student = site.student()
    attempt = student.hand_in()
    site.rules(opens=datetime(2999, 1, 1, tzinfo=UTC))
    for method, path, url in routes(site, attempt):
        if role_for(path) != "staff" and path != "/signout":
            response = student.request(method, url)
            assert not re.search(r"\btiny\b|Doubling", response.text), path
            assert response.status_code == 404 or "_id}" not in path, path
    assert site.staff().get("/staff/assignments/tiny").status_code == 200


def test_staff_change_roles_and_names_on_the_page(site):
    site.student("A")
    instructor = site.staff()
    form = {"staff": "Ana", "role": "marker", "section": "A"}
    page = instructor.post("/staff/tokens/issue", data=form)
    ana = site.user(re.search(r"grade_\w{40}", page.text)[0])
    ana.sign_in()
    assert ana.get("/staff/team").status_code == 403
    seen = re.search(r'"Ana"><[^>]*"seen" value="(\w+)"', instructor.get("/staff/team").text)[1]
    form |= {"role": "instructor", "name": "Ana Li", "seen": seen}
    assert instructor.post("/staff/team/change", data=form).status_code == 303
    assert instructor.post("/staff/team/change", data=form).status_code == 409
    assert "Ana Li" in ana.get("/staff/team").text
    instructor.post("/staff/team/remove", data={"staff": "Ana Li"})
    assert ana.get("/api/me").status_code == site.user(ana.token).get("/api/me").status_code == 401


def test_every_route_with_every_role(site):
    marker, asked = site.marker(), needs(site)
    owner, other, staff, revoked = site.student(), site.student(), site.staff(), site.staff()
    site.room.access.revoke(Person("staff", revoked.name), who="test")
    attempt = owner.hand_in()
    staff.post("/api/staff/assignments/tiny/review/why/deductions", json={"text": "Vague."})
    site.rules(requests_until=datetime(2999, 1, 1, tzinfo=UTC))
    owner.post("/api/assignments/tiny/requests", json={"item": "double", "reason": "Why?"})
    strangers = [site.user(), revoked]
    for method, path, url in routes(site, attempt):

        def send(user, method=method, url=url):
            return user.request(method, url, params={"id": owner.name})

        for stranger in strangers:
            site.room.wrong_tokens._rested_at.clear()
            response = send(stranger)
            assert response.status_code == 401 or response.headers["location"].startswith("/signin")
        for role, user in (("student", owner), ("marker", marker), ("instructor", staff)):
            status = send(user).status_code
            if asked[method, path] not in ROLES[role]:
                assert status == 403, (role, method, path)
            elif method == "GET" and not path.endswith(NOT_IN_THIS_COURSE) and "{key}" not in path:
                assert status == (303 if path == "/" else 200), (role, path)
            else:
                assert status not in (401, 403, 500), (role, method, path)
        if role_for(path) == "student":
            response = send(other)
            assert f"attempts/{attempt}" not in response.text
            assert response.status_code == 404 or "{attempt_id}" not in path


@pytest.mark.parametrize("role", ["student", "staff"])
def test_no_change_without_the_pages_secret(site, role):
    attempt, user = site.student().hand_in(), getattr(site, role)()
    secret, others_secret = user.sign_in(), site.staff().sign_in()
    for method, path, url in routes(site, attempt):
        if method == "GET" or role_for(path) not in (role, None):
            continue
        tries = [
            ("", {}),
            (others_secret, {}),
            (secret, {"Sec-Fetch-Site": "same-site"}),
            (secret, {"Origin": "https://elsewhere.example"}),
        ]
        for given, headers in tries:
            headers = {**headers, "X-CSRF-Token": given}
            response = user.request(method, url, data={"csrf": given}, headers=headers)
            assert response.status_code == 403, (path, headers)
    assert user.post("/signout", data={"csrf": secret}).status_code == 303


def test_another_site_cannot_sign_someone_in(site):
    headers = {"Sec-Fetch-Site": "cross-site"}
    response = site.user().post("/signin", data={"token": site.student().token}, headers=headers)
    assert (response.status_code, response.cookies) == (403, {})


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/assignments/tiny", "/assignments/tiny"), ("//elsewhere.example", "/"), ("/\\x", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(site, asked, reached):
    token = f" {site.student().token}\n"
    response = site.user().post("/signin", params={"next": asked}, data={"token": token})
    assert response.headers["location"] == reached
    assert "HttpOnly" in response.headers["set-cookie"]


def test_the_cookie_is_secure_behind_a_tls_proxy(site):
    data, headers = {"token": site.student().token}, {"X-Forwarded-Proto": "https"}
    assert "Secure" in site.user().post("/signin", data=data, headers=headers).headers["set-cookie"]


def test_secrets_are_stored_hashed_and_revoking_ends_sessions(site):
    student, staff = site.student(), site.staff()
    student.sign_in()
    stored = "\n".join(site.book.db.connection.iterdump())
    assert student.token not in stored
    assert student.cookies["grade_session"] not in stored
    assert student.get("/api/me").json()["name"] == student.name
    staff.post("/staff/tokens/revoke", data={"student": student.name})
    assert student.get("/api/me").status_code == 401
    assert list(site.book.audit.entries(student=student.name))[-1].who == staff.name


def test_a_session_ends_at_sign_out_and_when_it_expires(site):
    leaving, staying = site.student(), site.student()
    secret = leaving.sign_in()
    staying.sign_in()
    cookie = {"Cookie": f"grade_session={leaving.cookies['grade_session']}"}
    leaving.post("/signout", data={"csrf": secret})
    assert site.user().get("/api/me", headers=cookie).status_code == 401
    assert staying.get("/api/me").status_code == 200
    site.book.db.execute("UPDATE sessions SET expires_at = '2000'")
    assert staying.get("/api/me").status_code == 401


def test_a_token_is_replaced_only_on_purpose(site):
    staff, colleague = site.staff(), site.staff()
    assert staff.post("/staff/tokens/issue", data={"staff": colleague.name}).status_code == 400
    assert staff.post("/staff/tokens/revoke", data={"staff": staff.name}).status_code == 400
    page = staff.post("/staff/tokens/issue", data={"staff": colleague.name, "replace": ""})
    assert colleague.get("/api/me").status_code == 401
    token = re.search(r"grade_\w{40}", page.text)[0]
    assert site.user(token).get("/api/me").json()["name"] == colleague.name


def test_wrong_tokens_from_an_address_do_not_keep_out_the_class_behind_it(site):
    guesser = site.user("grade_wrong")
    assert 429 in [guesser.get("/api/me").status_code for _try in range(60)]
    assert {site.student().upload().status_code for _student in range(25)} == {202}


def test_openapi_describes_the_json_routes_and_no_page_needs_another_site(site):
    visitor = site.user()
    paths = visitor.get("/openapi.json").json()["paths"]
    assert set(paths) == {path for _m, path, _url in routes(site, 1) if path.startswith("/api/")}
    assert visitor.get("/docs").status_code == visitor.get("/redoc").status_code == 404
    assert "script-src 'self';" in visitor.get("/signin").headers["content-security-policy"]
