"""Deadlines, reviews and overrides, through the real store."""

import json

import pytest

from grader.errors import UserError
from grader.gradebook import WHOLE, Conflict, parse_deadline, parse_time, student_view, write_report
from grader.reports import write_outputs
from grader.text import Text


@pytest.fixture
def due(book):
    moment = parse_deadline("2027-03-01 23:59", "UTC")
    book.rules.change("hw01", due=moment, late_percent=10, late_cap=30, who="staff")


def override(room, student, item, score, comment=""):
    work = room.work(student, item) if item else room.book.grade("hw01", student).work
    place = "hw01", student, item, work
    revision = room.book.marks.override(*place).revision
    room.book.marks.save_override(*place, score, comment, revision=revision, who="staff")


@pytest.mark.parametrize(
    ("at", "score"),
    [
        ("2027-03-01 23:59:59", 90),
        ("2027-03-02 00:00:00", 80),
        ("2027-03-02 23:59:59", 80),
        ("2027-03-03 00:00:00", 70),
        ("2027-04-01 00:00:00", 60),
        (None, 90),
    ],
)
def test_each_day_begun_costs_its_share_up_to_the_cap(room, due, at, score):
    room.hand_in("s001", writeup="", at=at)
    assert room.outcome("s001") == ("final", score)


def test_a_penalty_goes_when_the_deadline_moves(room, book, due):
    for student in ("s001", "s002"):
        room.hand_in(student, writeup="", at="2027-03-03 12:00")
    book.rules.allow("hw01", "s001", due=parse_deadline("2027-03-02 23:59", "UTC"), who="staff")
    assert [room.outcome(id)[1] for id in ("s001", "s002")] == [80, 70]
    book.rules.change("hw01", due=parse_deadline("2027-03-05 23:59", "UTC"), who="staff")
    assert [room.outcome(id)[1] for id in ("s001", "s002")] == [90, 90]


def test_late_without_a_time_waits_only_if_a_penalty_depends_on_it(room, book, due):
    for id in ("hw01", "hw02"):
        room.hand_in("s001", writeup="", id=id, marked_late=True)
    assert room.outcome("s001", "hw02") == ("final", 90)
    assert room.outcome("s001") == ("undated", 90)
    book.rules.allow("hw01", "s001", due=parse_deadline("2027-03-04 23:59", "UTC"), who="staff")
    assert room.outcome("s001") == ("final", 90)


def test_the_same_files_again_are_not_late(room, due):
    room.hand_in("s001", writeup="", at="2027-03-01 12:00")
    room.hand_in("s001", writeup="", at="2027-03-03 12:00")
    assert room.outcome("s001") == ("final", 90)


def test_an_unreadable_upload_does_not_displace_readable_work(room):
    room.hand_in("s001", writeup="")
    room.hand_in("s001", 0, "", problem=Text.verbatim("A broken zip."))
    assert room.outcome("s001") == ("final", 90)


@pytest.mark.parametrize(
    ("code", "state"),
    [(60, "pending"), ("hidden", "hidden"), ("error", "error"), (None, "ungraded")],
)
def test_a_grade_says_why_it_is_not_final(room, code, state):
    assert room.outcome("s001")[0] == "missing"
    room.hand_in("s001", code)
    assert room.outcome("s001")[0] == state


def test_a_review_is_tied_to_the_writeup_and_its_pictures(room):
    text = "See ![it](plot%20a.png).\nDone.\n"
    room.hand_in("s001", 40, text, files={"plot a.png": b"1"})
    room.review("s001", idea=5)
    assert room.outcome("s001") == ("pending", 70)
    room.review("s001", idea=5, proof=2.5, revision=1)
    assert room.outcome("s001") == ("final", 77.5)
    resaved = "\ufeff" + text.replace("\n", "\r\n")
    room.hand_in("s001", 60, resaved, files={"plot a.png": b"1", "other.png": b""})
    assert room.outcome("s001") == ("final", 97.5)
    room.hand_in("s001", 60, text, files={"plot a.png": b"2"})
    assert room.outcome("s001") == ("pending", 90)
    room.hand_in("s001", 60, text + "More.", files={"plot a.png": b"1"})
    assert room.outcome("s001") == ("pending", 90)


def test_marks_survive_a_regrade(room):
    attempt = room.hand_in("s001", 40)
    room.review("s001", idea=6, proof=1)
    override(room, "s001", "theory", 20)
    room.revise()
    assert room.outcome("s001") == ("final", 67)  # the old result stands until it is replaced
    room.check(attempt, 60)
    assert room.outcome("s001") == ("final", 87)


def test_a_criterion_that_changed_its_points_is_marked_again(room):
    attempt = room.hand_in("s001")
    room.review("s001", idea=5, proof=4)
    room.revise(
        "6}\n        - {id: proof, text: Gives a proof, points: 4",
        "5}\n        - {id: proof, text: P, points: 5",
    )
    room.check(attempt, 60)
    assert room.outcome("s001") == ("pending", 90)
    room.review("s001", idea=5, proof=4, revision=1)
    assert room.outcome("s001") == ("final", 99)


def test_two_markers_never_overwrite_each_other_unnoticed(room):
    room.hand_in("s001")
    first = room.review("s001", idea=6, proof=4, who="marker-1")
    assert room.review("s001", idea=6, proof=4, who="marker-1") == first  # a retry
    with pytest.raises(Conflict, match="marker-1") as raised:
        room.review("s001", idea=1, proof=1, who="marker-2")
    assert raised.value.current == first
    assert room.outcome("s001") == ("final", 100)


@pytest.mark.parametrize("scores", [{"idea": 7}, {"idea": -1}, {"idea": float("nan")}, {"x": 1}])
def test_impossible_points_are_refused(room, scores):
    room.hand_in("s001")
    with pytest.raises(UserError):
        room.review("s001", **scores)


def test_dropping_a_broken_item_settles_the_grade_and_keeps_an_overrides_share(room, book):
    room.hand_in("s001", "error", "")
    override(room, "s002", WHOLE, 50)
    book.rules.change("hw01", dropped=["code"], who="staff")
    grade = book.grade("hw01", "s001")
    assert (grade.state, grade.score, grade.max_score, grade.out_of(100)) == ("final", 30, 40, 75)
    assert book.grade("hw01", "s002").out_of(100) == 50
    with pytest.raises(UserError, match="One item must remain"):
        book.rules.change("hw01", dropped=["code", "theory", "writeup"], who="staff")


def test_the_report_shows_every_decision_and_the_same_grade(room, book, due):
    room.hand_in("s001", 40, at="2027-03-02 08:00")
    room.review("s001", "Clear <script>idea</script>.", idea=6, proof=1)
    override(room, "s001", "code", 50, "A fair reading.")
    book.rules.change("hw01", dropped=["theory"], who="staff")
    folder = write_report(book, "hw01", "s001")
    page = (folder / "report.html").read_text(encoding="utf-8")
    for words in (
        "&lt;script&gt;idea",
        "A fair reading.",
        "Late penalty: 7 off",
        "Dropped",
        "1 out of 4",
    ):
        assert words in page
    result = json.loads((folder / "result.json").read_text(encoding="utf-8"))
    assert (result["score"], result["max_score"], result["pending"]) == (50, 70, 0)
    assert room.outcome("s001") == ("final", 50)


def test_a_whole_override_is_the_reports_score(room, book):
    room.hand_in("s001", 40, "")
    override(room, "s001", WHOLE, 85, "After the appeal.")
    view = student_view(book, book.grade("hw01", "s001"))
    assert view.result.score == 85
    assert "After the appeal." in str(view.remarks[0])


def test_nobody_gets_a_view_of_anothers_attempt(room, book):
    theirs = room.hand_in("s002")
    room.hand_in("s001")
    assert student_view(book, book.grade("hw01", "s001"), theirs.id) is None


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2027-03-01 23:59", "Asia/Shanghai", "2027-03-01T15:59:59"),
        ("2027-07-01T12:00:30", "america/new_york", "2027-07-01T16:00:30"),
        ("2027-11-07 01:30-05:00", "America/New_York", "2027-11-07T06:30:59"),
    ],
)
def test_a_deadline_is_read_in_its_zone(text, zone, expected):
    assert parse_deadline(text, zone).isoformat(timespec="seconds") == f"{expected}+00:00"


@pytest.mark.parametrize(
    ("text", "zone", "reason"),
    [
        ("2027-03-14 02:30", "America/New_York", "does not exist"),
        ("2027-11-07 01:30", "America/New_York", "happens twice"),
        ("2027-03-01", "UTC", "not a time"),
        ("01/02/2027 10:00", "UTC", "not a time"),
        ("2027-02-30 10:00", "UTC", "not a time"),
        ("2027-03-01 10:00", "EST", "not a time zone"),
        ("2027-03-01 10:00", "../etc/passwd", "not a time zone"),
    ],
)
def test_an_unclear_deadline_is_refused(text, zone, reason):
    with pytest.raises(UserError, match=reason):
        parse_deadline(text, zone)


@pytest.mark.parametrize(
    ("due", "handed_in", "days"),
    [
        ("2027-11-06 20:00", "2027-11-07 19:30", 1),  # the clocks go back: 24.5 hours
        ("2027-11-06 20:00", "2027-11-07 20:01", 2),
        ("2027-03-13 20:00", "2027-03-14 20:00", 1),
        ("2027-03-13 20:00", "2027-03-14 20:30", 2),  # they go forward: 23.5 hours
        ("2027-11-07 01:30-04:00", "2027-11-07 01:10-05:00", 1),
    ],
)
def test_days_late_follow_the_clocks_of_the_deadlines_zone(room, book, due, handed_in, days):
    zone = "America/New_York"
    room.run("policy", "hw01", "--due", due, "--zone", zone)
    room.hand_in("s001", submitted_at=parse_time(handed_in, zone))
    assert book.grade("hw01", "s001").counted.days_late == days


def test_a_slow_writer_does_not_leave_its_older_report(room, book, monkeypatch):
    room.hand_in("s001", 40, "")

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        room.run("adjust", "hw01", "s001", "--score", 98)
        write_outputs(*arguments, **options)

    monkeypatch.setattr("grader.gradebook.report_files.write_outputs", overtaken)
    folder = write_report(book, "hw01", "s001")
    assert json.loads((folder / "result.json").read_bytes())["score"] == 98
