"""Open edX's own LTI platform, with a few pages in place of the rest of Open edX.

Run it as `python open_edx.py FOLDER TOOL`. It prints its side of the registration.
"""

import json
import sys
from socketserver import ThreadingMixIn
from types import SimpleNamespace
from unittest.mock import MagicMock
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.urls import include, path
from django.utils.html import format_html

FOLDER, TOOL = sys.argv[1:]
COURSE, COMPONENT = "course-v1:org+nets+2027", "block-v1:org+nets+2027+type@lti_consumer+block@1"
PEOPLE = {"teacher": "instructor", "ann": "student", "bo": "student", "cy": "student"}
grades, outage, urlpatterns = {}, set(), []


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_words):
        pass


def set_up_django(url):
    apps = [f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")]
    apps += ["config_models", "lti_consumer"]
    settings.configure(
        SECRET_KEY="test",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        LMS_ROOT_URL=url,
        PLATFORM_NAME="Open edX",
        USAGE_ID_PATTERN="(?P<usage_id>[^/]+)",
        INSTALLED_APPS=apps,
        MIGRATION_MODULES={name.rpartition(".")[2]: None for name in apps},
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/edx"}},
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}
        ],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
    )
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)


def stand_in_for_the_platform():
    """The package reaches the rest of Open edX only through `compat`."""
    from django.contrib.auth.models import User
    from lti_consumer.plugin import compat

    names = {User.objects.create(username=name).id: name for name in PEOPLE}
    block = MagicMock(display_name="Doubling", context_id=COURSE, weight=100, start=None, due=None)
    block.lti_1p3_passport_id = None
    block.is_past_due.return_value = False
    block.set_user_module_score = lambda user, share, *_rest: grades.update({user: share})
    compat.load_enough_xblock = compat.load_block_as_user = lambda _location: block
    compat.get_user_from_external_user_id = str
    compat.user_has_studio_write_access = lambda *_arguments: True
    compat.get_event_tracker = compat.merge_course_forum_roles = lambda *_arguments: None
    compat.nrps_pii_disallowed = lambda: True
    compat.get_course_members = lambda _course: {
        id: {"id": id, "roles": [PEOPLE[name]]} for id, name in names.items()
    }
    compat.batch_get_or_create_externalids = lambda _users: {
        id: SimpleNamespace(external_user_id=name) for id, name in names.items()
    }


def details(name):
    return {"name": name.title(), "email": f"{name}@example.org"}


def add_component():
    from lti_consumer.models import LtiConfiguration
    from opaque_keys.edx.keys import UsageKey

    component = LtiConfiguration.objects.create(
        version=LtiConfiguration.LTI_1P3,
        config_store=LtiConfiguration.CONFIG_ON_DB,
        location=UsageKey.from_string(COMPONENT),
        lti_1p3_oidc_url=f"{TOOL}/lti/login",
        lti_1p3_launch_url=f"{TOOL}/lti/launch",
        lti_advantage_deep_linking_launch_url=f"{TOOL}/lti/place",
        lti_1p3_redirect_uris=[f"{TOOL}/lti/launch"],
        lti_advantage_deep_linking_enabled=True,
        lti_advantage_enable_nrps=True,
    )
    component.lti_1p3_passport.lti_1p3_tool_keyset_url = f"{TOOL}/lti/keys"
    component.lti_1p3_passport.save()
    return component


def course_page(request, name):
    """The component in a frame, as this person sees it. `?place` is Studio's Deep Linking."""
    from lti_consumer.api import get_lti_1p3_launch_start_url
    from lti_consumer.data import Lti1p3LaunchData
    from lti_consumer.models import LtiDlContentItem

    launch = Lti1p3LaunchData(
        user_id=name,
        external_user_id=name,
        user_role=PEOPLE[name],
        config_id=component.config_id,
        resource_link_id=COMPONENT,
        context_id=COURSE,
        context_title="Neural networks",
        **details(name),
    )
    placed = None if "place" in request.GET else LtiDlContentItem.objects.get().id
    address = get_lti_1p3_launch_start_url(
        launch, deep_link_launch=not placed, dl_content_id=placed
    )
    return HttpResponse(format_html('<iframe src="{}" width="96%" height="400"></iframe>', address))


def with_outages(application):
    def answer(environ, start_response):
        if environ["PATH_INFO"] == "/outage":
            outage.symmetric_difference_update({"down"})
        elif not outage:
            return application(environ, start_response)
        start_response("503 Service Unavailable", [])
        return [b""]

    return answer


server = Server(("127.0.0.1", 0), Quiet)
url = f"http://localhost:{server.server_port}"  # to a browser, another site than the tool's
set_up_django(url)
stand_in_for_the_platform()
component = add_component()
urlpatterns += [
    path("api/", include("lti_consumer.plugin.urls")),
    path("course/<name>", course_page),
    path("grades", lambda _request: JsonResponse(grades)),
]
server.set_app(with_outages(get_wsgi_application()))
api = f"{url}/api/lti_consumer/v1"
registration = {
    "issuer": url,
    "client_id": component.lti_1p3_client_id,
    "login_url": f"{api}/launch/",
    "token_url": f"{api}/token/{component.passport_id}",
    "keys_url": f"{api}/public_keysets/{component.passport_id}",
    "deployments": "1",
}
print(json.dumps(registration), flush=True)
server.serve_forever()
