"""Stand-ins for Canvas and Moodle on loopback, with the rules that their sources have.

Canvas: app/controllers/lti/ims/scores_controller.rb and providers/memberships_provider.rb,
app/serializers/lti/ims/names_and_roles_serializer.rb, lib/lti/variable_expander.rb.
Moodle: mod/lti/service/gradebookservices/classes/local/resources/scores.php,
mod/lti/service/memberships, and `lti_get_ims_role` in mod/lti/locallib.php.
"""

import itertools
import json
import re
import secrets
import threading
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from grader.gradebook.lti import LmsCourses, Registration
from grader.lms.lti.accounts import VARIABLES
from grader.operations import Context, lti
from grader.operations.lti_sync import exchange

KEY = rsa.generate_private_key(65537, 2048)
CLAIM = "https://purl.imsglobal.org/spec/{}/claim/{}".format
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
NO_ATTEMPTS = "No allowed attempts are left"
NUMBERS = itertools.count(7001)


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        status, content, *link = self.server.answer(urlsplit(self.path), self.headers, body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/keys")  # for a test that arranges a redirect
        for address in link:
            self.send_header("Link", f'<{address}>; rel="next"')
        self.end_headers()
        self.wfile.write(b"" if content is None else json.dumps(content).encode())

    do_GET = do_POST = answer

    def log_message(self, *_words):
        pass


class StandIn(ThreadingHTTPServer):
    """One course with one column, and what the LMS does in a browser's place."""

    def __init__(self, site):
        super().__init__(("127.0.0.1", 0), Handler)
        self.site, self.context = site, Context(site.book, "head")
        self.url = self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.client_id, self.course = secrets.token_hex(4), secrets.token_hex(4)
        self.column = f"{self.url}/columns/1{self.query}"
        self.members, self.grades, self.stamps, self.posts, self.tokens = {}, {}, {}, [], {}
        self.asked, self.attempts, self.handed_in = [], Counter(), {}
        self.fails = lambda address: None  # the status with which a request fails
        self.loses_answers, self.is_published = False, True
        self.maximum, self.most_attempts = 100, None
        self.tool = {TOOL: {"custom_parameters": VARIABLES}}  # as typed in by hand

    def add(self, role="student", **details):
        number = str(next(NUMBERS))
        member = {"user_id": number, "roles": self.roles[role], "name": f"Person {number}"}
        member["own"] = {"sections": ["Main"], "groups": [], "is_limited": False, "role": role}
        member["own"] |= {name: details.pop(name) for name in member["own"] if name in details}
        member |= {"email": f"{number}@example.org", "lis_person_sourcedid": f"n{number}"}
        self.members[number] = member | details
        return self.members[number]

    def custom(self, member):
        """A variable that it does not know is sent as it is."""
        values = self.variables(member["own"])
        wanted = self.tool[TOOL]["custom_parameters"]
        return {name: values.get(variable, variable) for name, variable in wanted.items()}

    def listed(self, member, query):
        return {name: value for name, value in member.items() if name != "own"}

    def launch_roles(self, member, placing):
        return member["roles"]

    def register(self, *deployments):
        addresses = (f"{self.url}/{name}" for name in ("auth", "token", "keys"))
        registration = Registration(self.issuer, self.client_id, *addresses, deployments)
        lti.register_lms(self.context, registration)

    def connect(self):
        self.register()
        self.teacher = self.add("instructor")
        assert self.launch(self.teacher).status_code == 403
        self.number = LmsCourses(self.site.book.db).find(self.issuer, self.course).id
        lti.connect_course(self.context, self.number)
        self.sync()

    def sync(self, **options):
        lti.hurry(self.context)
        exchange(self.context, **options)

    def send(self):
        """Only what is due, as the server does by itself."""
        exchange(self.context)

    def signed(self, browser, member, *, key=KEY, placing=False, **changes):
        """The form that the LMS has a browser post, after its login."""
        target = f"{self.site.url}/lti/{'place' if placing else 'launch'}"
        hints = {"login_hint": "a b&c", "lti_message_hint": '{"cmid":1}'}
        login = {"iss": self.issuer, "client_id": self.client_id, "target_link_uri": target}
        place = {"Sec-Fetch-Site": "cross-site"}
        place["Sec-Fetch-Dest"] = "iframe" if placing else "document"
        address = browser.post("/lti/login", data=login | hints, headers=place).headers["location"]
        asked = dict(parse_qsl(urlsplit(address).query))
        assert hints.items() <= asked.items()
        claims = {"iss": self.issuer, "aud": self.client_id, "sub": member["user_id"]}
        claims |= {"nonce": asked["nonce"], "iat": time.time() + 5, "exp": time.time() + 300}
        claims |= {"name": member["name"], "email": member["email"]}
        own = {"version": "1.3.0", "deployment_id": "1"}
        own["roles"] = self.launch_roles(member, placing)
        own["tool_platform"] = {"product_family_code": type(self).__name__.lower()}
        own["message_type"] = "LtiDeepLinkingRequest" if placing else "LtiResourceLinkRequest"
        own |= {
            "resource_link": {"id": "1"},
            "custom": {"assignment": "tiny"} | self.custom(member),
        }
        own["context"] = {"id": self.course, "title": "Neural <networks>"}
        own["lis"] = {"person_sourcedid": member["lis_person_sourcedid"]}
        for name, value in changes.items():
            (own if name in own else claims)[name] = value
        claims |= {CLAIM("lti", name): value for name, value in own.items()}
        columns = {"lineitems": f"{self.url}/columns", "lineitem": None if placing else self.column}
        claims[CLAIM("lti-ags", "endpoint")] = columns
        members = {"context_memberships_url": f"{self.url}/members"}
        claims[CLAIM("lti-nrps", "namesroleservice")] = members
        if placing:
            claims[CLAIM("lti-dl", "deep_linking_settings")] = {
                "deep_link_return_url": f"{self.url}/placed",
                "accept_types": ["ltiResourceLink"],
                "accept_presentation_document_targets": ["window"],
                "data": "kept",
            }
        claims = {name: value for name, value in claims.items() if value is not None}
        return {"state": asked["state"], "id_token": jwt.encode(claims, key, "RS256", {"kid": "k"})}

    def launch(self, member, browser=None, **changes):
        browser = browser or self.site.user()
        form = self.signed(browser, member, **changes)
        return browser.post("/lti/launch", data=form, headers={"Sec-Fetch-Site": "cross-site"})

    def enter(self, member, **changes):
        """A browser that has launched. Its `name` is whom it is signed in as, if anyone."""
        browser = self.site.user()
        browser.page = self.launch(member, browser, **changes)
        browser.name = browser.get("/api/me").json().get("name")
        if secret := re.search(
            r'name="csrf" value="(\w+)"', browser.get("/", follow_redirects=True).text
        ):
            browser.headers["X-CSRF-Token"] = secret[1]
        return browser

    def read(self, token, audience):
        """What the tool has signed."""
        keys = httpx.get(f"{self.site.url}/lti/keys", trust_env=False, verify=False).json()
        key = jwt.PyJWKSet.from_dict(keys)[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer=self.client_id)

    def answer(self, address, headers, body):
        self.asked.append(address.path)
        if status := self.fails(address.geturl()):
            return status, {"error": "as arranged"}
        token = headers.get("authorization", "").removeprefix("Bearer ")
        scopes = [each.rpartition("/")[2] for each in self.tokens.get(token, "").split()]
        match address.path:
            case "/keys":
                key = jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
                return 200, {"keys": [key | {"kid": "k"}]}
            case "/configuration":
                names = {"authorization_endpoint": "auth", "token_endpoint": "token"}
                names |= {"jwks_uri": "keys", "registration_endpoint": "register"}
                found = {name: f"{self.url}/{path}" for name, path in names.items()}
                return 200, found | {"issuer": self.issuer}
            case "/register" if token == "once":
                self.tool = json.loads(body)
                return 200, self.tool | {"client_id": self.client_id}
            case "/token":
                form, token = dict(parse_qsl(body)), secrets.token_hex()
                try:
                    self.read(form["client_assertion"], f"{self.url}/token")
                except jwt.InvalidIssuerError:
                    return 400, {"error": "invalid_client"}
                self.tokens[token] = form["scope"]
                return 200, {"access_token": token, "expires_in": 3600}
            case "/members" if "contextmembership.readonly" in scopes:
                query = dict(parse_qsl(address.query))
                first, members = int(query.get("from", 0)), list(self.members.values())
                listed = [self.listed(each, query) for each in members[first : first + 2]]
                page = {"context": {"id": self.course}, "members": listed}
                rest = f"{self.url}/members?{urlencode(query | {'from': first + 2})}"
                return 200, page, *[rest][: first + 2 < len(members)]
            case "/columns" if "lineitem.readonly" in scopes:
                other = {"id": f"{self.url}/columns/2", "resourceId": None}
                return 200, [
                    {"id": self.column, "resourceId": "tiny", "scoreMaximum": self.maximum},
                    other,
                ]
            case "/columns/1/scores" if "score" in scopes and address.geturl().endswith(self.query):
                assert headers["content-type"] == "application/vnd.ims.lis.v1.score+json"
                self.posts.append(score := json.loads(body))
                status = self.take(score, datetime.fromisoformat(score["timestamp"]))
                if status == NO_ATTEMPTS:
                    return 422, {"errors": {"message": status}}
                return 504 if self.loses_answers else status, None
        return 401, None

    def is_student(self, subject):
        return self.members.get(subject, {}).get("roles") == self.roles["student"]


class Canvas(StandIn):
    query = ""

    @property
    def roles(self):
        elsewhere = "institution/person#Instructor"
        names = {
            "student": ["membership#Learner"],
            "instructor": ["membership#Instructor"],
            "marker": ["membership#Instructor", "membership/Instructor#TeachingAssistant"],
            "observer": ["membership#Mentor"],
        }
        return {
            role: [VOCABULARY + name for name in [*own, elsewhere]] for role, own in names.items()
        }

    def variables(self, own):
        return {
            "$com.instructure.User.sectionNames": json.dumps(own["sections"]),
            "$Canvas.course.sectionRestricted": own["is_limited"],
            "$Canvas.group.contextIds": ",".join(own["groups"]),
        }

    def listed(self, member, query):
        message = [{CLAIM("lti", "custom"): self.custom(member)}]
        asked = {"message": message} if query.get("rlid") == self.course else {}
        return super().listed(member, query) | asked

    def take(self, score, at):
        user, extra = (
            score["userId"],
            score.get("https://canvas.instructure.com/lti/submission", {}),
        )
        handed_in = datetime.fromisoformat(
            score.get("submission", score).get("submittedAt", str(at))
        )
        if not (self.is_student(user) and self.is_published and score.get("scoreMaximum")):
            return 422
        if at < self.stamps.get(user, at) or handed_in > datetime.now(UTC) + timedelta(minutes=1):
            return 400
        if extra.get("new_submission", True) and self.attempts[user] == self.most_attempts:
            return NO_ATTEMPTS
        self.stamps[user] = at
        if extra.get("new_submission", True):
            self.attempts[user] += 1
            self.handed_in[user] = handed_in
        if not extra.get("preserve_score"):
            counts = score["gradingProgress"] in ("FullyGraded", "PendingManual")
            self.grades[user] = (
                self.maximum * score["scoreGiven"] / score["scoreMaximum"] if counts else None
            )
        return 200


class Moodle(StandIn):
    query = "?type_id=3"

    @property
    def roles(self):
        return {"student": ["Learner"], "instructor": ["Instructor"], "marker": ["Learner"]}

    def launch_roles(self, member, placing):
        """A non-editing teacher may manage a link, but not the course's activities."""
        is_teacher = member["own"]["role"] == "marker" and not placing
        return ["Instructor"] if is_teacher else member["roles"]

    def variables(self, own):
        return {"$Moodle.Person.userGroupIds": ",".join(own["groups"])}

    def take(self, score, at):
        user, second = score["userId"], int(at.timestamp())
        if not self.is_student(user):
            return 400
        if self.stamps.get(user, 0) >= second:
            return 409
        self.stamps[user] = second
        counts = score["gradingProgress"] == "FullyGraded"
        self.grades[user] = (
            self.maximum * score["scoreGiven"] / score.get("scoreMaximum", 1) if counts else None
        )
        return 200


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def start_lms(site):
    started = []

    def start(kind="canvas"):
        started.append(lms := {"canvas": Canvas, "moodle": Moodle}[kind](site))
        threading.Thread(target=lms.serve_forever, args=(0.02,)).start()
        return lms

    yield start
    context = Context(site.book, "head")
    for each in lti.Registrations(site.book.db).all():
        lti.remove_lms(context, each.issuer, each.client_id)
    for lms in started:
        lms.shutdown()
        lms.server_close()


@pytest.fixture
def lms(start_lms, request):
    """Connected. It is Canvas unless the test is parametrized."""
    lms = start_lms(getattr(request, "param", "canvas"))
    lms.connect()
    return lms
