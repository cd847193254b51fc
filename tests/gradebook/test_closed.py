"""Closed grades stay put until staff apply a regrade."""

import pytest

from grader.course import load_course
from grader.errors import UserError
from grader.operations import Context, OldPage, fingerprint, regrades


@pytest.fixture
def closed(room):
    room.first, room.second = (room.hand_in(id, 40, writeup="") for id in ("s001", "s002"))
    room.run("policy", "hw01", "--due", "2020-03-01 23:59", "--zone", "UTC")
    room.staff = Context(room.book, "teacher")
    return room


def ask(room):
    regrades.ask_for_regrade(room.staff, load_course(room.root).assignment("hw01"))


def test_an_edit_moves_nothing_and_new_work_is_still_graded(closed, book):
    closed.revise()
    assert book.attempts.queue("hw01") == []
    closed.hand_in("s003", 60, writeup="")
    assert [closed.outcome(id) for id in ("s001", "s003")] == [("final", 70), ("final", 90)]
    closed.revise("title: Sums", "title: Sums")
    assert (book.attempts.queue("hw01"), book.versions.held("hw01")) == ([], None)


def test_a_regrade_is_seen_whole_before_it_counts(closed, book):
    closed.revise()
    ask(closed)
    closed.check(closed.first, 60)
    with pytest.raises(UserError, match="not finished"):
        regrades.apply_regrade(closed.staff, "hw01")
    closed.check(closed.second, 10)
    changes = regrades.preview_regrade(book, "hw01")
    assert [(each.student.id, each.percent) for each in changes] == [("s002", -30), ("s001", 20)]
    assert closed.outcome("s001") == closed.outcome("s002") == ("final", 70)
    closed.run("adjust", "hw01", "s002", "--score", "50")
    with pytest.raises(OldPage):
        regrades.apply_regrade(closed.staff, "hw01", seen=fingerprint(changes))
    assert "70 / 100  ->  90 / 100" in closed.run("regrade", "hw01", "--apply")
    assert [closed.outcome(id) for id in ("s001", "s002")] == [("final", 90), ("final", 50)]
    assert book.attempts.queue("hw01") == []
    assert "No regrade" in closed.run("regrade", "hw01", "--apply", status=2)


def test_a_result_that_comes_after_a_discard_is_not_wanted(closed, book):
    ask(closed)
    assert book.results.is_wanted(closed.first.id)
    regrades.discard_regrade(closed.staff, "hw01")
    assert not book.results.is_wanted(closed.first.id)


def test_work_graded_by_other_items_waits_for_the_regrade(closed, book):
    closed.revise(
        "Code, points: 60}\n  - {id: theory, title: Theory, points: 30",
        "Code, points: 50}\n  - {id: theory, title: Theory, points: 40",
    )
    closed.hand_in("s003", 50, writeup="")
    assert (closed.outcome("s003")[0], book.attempts.queue("hw01")) == ("ungraded", [])
    ask(closed)
    for attempt in (closed.first, closed.second):
        closed.check(attempt, 40)
    assert [each.student.id for each in regrades.apply_regrade(closed.staff, "hw01")] == ["s003"]
    assert closed.outcome("s003") == ("final", 80)
