"""Staff, their roles, and the ways in which people sign in."""

import pytest

from grader.cli._gradebook import current_user
from grader.errors import UserError
from grader.gradebook.access import Access, Person
from grader.operations import Context, NotPermitted
from grader.operations.exports import export_grades


def test_a_marker_keeps_their_role_through_new_tokens(room, book):
    room.run("roster", "--correct", "s001", "--section", "A")
    assert "It has: A" in room.run("staff", "Ana", "--section", "a", status=2)
    room.run("staff", "Ana", "--section", "A")
    room.run("token", "--staff", "Ana")
    room.run("token", "--staff", "Ana", "--revoke")
    context = Context.of(book, Access(book).by_token(room.run("token", "--staff", "Ana")))
    assert [context.may_see(id) for id in ("s001", "s002", "nobody")] == [True, False, False]
    with pytest.raises(NotPermitted):
        export_grades(context, [], None)


@pytest.mark.parametrize("change", [["--remove"], ["--role", "marker"]])
def test_the_last_instructor_stays(room, change):
    room.run("token", "--staff", "Bo")
    assert "needs an instructor" in room.run("staff", "Bo", *change, status=2)


def test_an_identity_signs_in_only_while_its_student_is_enrolled(room, book):
    access, identity = Access(book), ("https://lms.example.edu", "17")
    access.link(Person("student", "s001"), *identity, who="test")
    with pytest.raises(UserError, match="s001"):
        access.link(Person("student", "s002"), *identity, who="test")
    session = access.begin_session(identity)
    room.run("roster", "--correct", "s001", "--id", "s100")
    assert access.by_session(session) == access.by_identity(*identity) == Person("student", "s100")
    room.run("roster", "--drop", "s100")
    assert access.by_identity(*identity) is None
    room.run("roster", "--restore", "s100")
    assert (access.by_session(session), access.by_identity(*identity).name) == (None, "s100")


@pytest.mark.parametrize(("sudo", "name"), [("ana", "ana"), ("root", "instructor")])
def test_nobody_is_recorded_as_root(monkeypatch, sudo, name):
    monkeypatch.delenv("GRADE_USER", raising=False)
    monkeypatch.setenv("LOGNAME", "root")
    monkeypatch.setenv("SUDO_USER", sudo)
    assert current_user() == name
