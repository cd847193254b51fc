"""The term's total and the bank of late days."""

import csv
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.gradebook import report_folder
from grader.gradebook.late_days import spend
from grader.gradebook.policy import decide
from grader.gradebook.records import (
    Allowance,
    Attempt,
    Category,
    ItemOutline,
    ItemScore,
    Outline,
    Settings,
    Student,
    TermRules,
)
from grader.gradebook.term_so_far import term_so_far
from grader.gradebook.terms import Terms
from grader.gradebook.totals import course_total

NOW = datetime(2020, 6, 1, tzinfo=UTC)
seeded = settings(max_examples=80, deadline=None, derandomize=True, database=None)


def grade(number, score, weight=None, category="", **rules):
    outline = Outline(f"hw{number}", "1", "", [ItemOutline("all", "", 100)])
    attempts = [Attempt(1, "s", outline.id, "hash", NOW)]
    scores = {1: [ItemScore("all", "failed", score, 100)]}
    rules = Settings(weight=weight, category=category, **rules)
    return decide(Student("s"), outline, rules, Allowance(), attempts, scores, [])


def summed(rows, rules):
    return course_total([grade(n, *row) for n, row in enumerate(rows)], rules, NOW)


rows = st.lists(
    st.tuples(
        st.integers(0, 100), st.sampled_from([5, 20, 100, 300]), st.sampled_from(["", *"AB"])
    ),
    min_size=1,
    max_size=7,
)
category = st.tuples(st.sampled_from([0, 10, 45]), st.integers(0, 3))
terms = st.builds(
    lambda a, b, drop: TermRules((Category("A", *a), Category("B", *b)), drop),
    *(category, category, st.integers(0, 3)),
)


@seeded
@given(rows)
def test_by_default_the_total_is_the_sum_of_the_points(rows):
    total = summed([row[:1] for row in rows], TermRules())
    assert (total.score, total.max_score) == (sum(row[0] for row in rows), 100 * len(rows))


@seeded
@given(rows, terms, st.data())
def test_a_better_grade_never_lowers_the_total_and_order_is_nothing(rows, rules, data):
    before = summed(rows, rules).percent
    assert 0 <= before <= 100
    assert summed(data.draw(st.permutations(rows)), rules).percent == before
    better = [(data.draw(st.integers(score, 100)), *rest) for score, *rest in rows]
    assert summed(better, rules).percent >= before
    assert summed([(100, *row[1:]) for row in rows], rules).percent == 100


@seeded
@given(rows, st.integers(0, 8))
def test_no_other_choice_of_drops_is_better(rows, count):
    rows = [row[:2] for row in rows]
    choices = combinations(rows, max(1, len(rows) - count))
    best = max(summed(choice, TermRules()).percent for choice in choices)
    assert summed(rows, TermRules(drop_lowest=count)).percent == best


def test_a_worked_example():
    rules = TermRules((Category("A", 40, drop_lowest=1), Category("B", 35), Category("C", 10)))
    marks = [(90, 10, "A"), (20, 10, "A"), (60, 20, "A"), (80, None, "B"), (50, None, "")]
    grades = [grade(n, *row) for n, row in enumerate(marks)] + [grade(9, 50, extra_credit=4)]
    total = course_total(grades, rules, NOW)
    # (40 * 21/30 + 35 * 0.8 + 15 * 0.5) / 90, and half of the extra credit
    assert (total.percent, total.score, total.max_score) == (72.56, 72.56, 100)
    assert [line.use for line in total.lines][1::4] == ["dropped", "extra"]


@seeded
@given(st.integers(0, 6), st.lists(st.tuples(st.integers(0, 2), st.integers(-30, 150)), max_size=8))
def test_late_days_are_never_overspent_or_taken_back(bank, uploads):
    dues = [NOW + timedelta(days=number) for number in range(3)]
    hand_ins = sorted(
        (
            (dues[n] + timedelta(hours=hours), f"hw{n}", Terms(Settings(due=dues[n]), Allowance()))
            for n, hours in uploads
        ),
        key=lambda each: each[:2],
    )
    final = spend(bank, hand_ins)
    assert final.left == bank - sum(final.spent.values()) >= 0
    for count, (at, id, terms) in enumerate(hand_ins):
        promised = spend(bank, hand_ins[:count]).usable_on(id, terms)
        days = terms.days_late(at)
        assert min(days, promised) == min(days, final.usable_on(id, terms))


@pytest.fixture
def late(room):
    """Three late days, and work that is two days late twice."""
    room.run("term", "--late-days", "3")
    for id, month in (("hw01", "03"), ("hw02", "04")):
        due = f"2020-{month}-01 23:59"
        room.run("policy", id, "--due", due, "--zone", "UTC", "--late-penalty", "10%")
        room.hand_in("s001", writeup="", id=id, at=f"2020-{month}-03 10:00")
    return room


def test_late_days_cover_work_until_they_run_out(late):
    assert [late.outcome("s001", id)[1] for id in ("hw01", "hw02")] == [90, 80]
    said = " ".join(late.run("term", "--student", "s001").split())
    assert "80 / 100 late days used: 1, after a late penalty of 10" in said
    assert "Total so far 85% 170 / 200 Late days left 0 / 3" in said


def test_an_extension_gives_late_days_back_and_other_reports_follow(late, book):
    report = report_folder(book, "hw02", book.roster.get("s001")) / "report.html"
    assert "Late penalty" in report.read_text("utf-8")
    late.run("adjust", "hw01", "s001", "--due", "2020-03-05 12:00")
    assert late.outcome("s001", "hw02") == ("final", 90)
    assert "Late penalty" not in report.read_text("utf-8")


def test_the_same_files_again_cost_no_late_day(late, book):
    for at in ("2020-03-01 10:00", "2020-03-04 10:00"):
        late.hand_in("s002", at=at)
    assert book.late_days("s002", "s002")["s002"].left == 3


def test_late_days_keep_uploads_open_and_put_off_a_zero(late, book):
    late.run("policy", "hw01", "--late-penalty", "0", "--late-days", "2")
    grade = book.grade("hw01", "s003")
    for day, is_open in ((3, True), (4, False)):
        at = datetime(2020, 3, day, 12, tzinfo=UTC)
        assert (grade.why_closed(at) is None) == is_open
        assert grade.with_missing_as_zero(at).is_final != is_open


def test_an_export_says_whose_late_days_put_off_a_zero(late, book, tmp_path):
    book.rules.change("hw02", who="test", due=datetime.now(UTC) - timedelta(hours=1))
    said = late.run("export", "--missing-zero", "--out", tmp_path / "all.csv")
    assert "hw02: no 0 yet for s002, s003, whose late days" in said
    assert "hw01: no 0" not in said


def test_the_export_follows_the_terms_rules(late, tmp_path):
    assert "no category `Labs`" in late.run("policy", "hw01", "--category", "Labs", status=2)
    assert "hw01, hw02" in late.run("term", "--category", "Labs", "--weight", "100%")
    assert "110%" in late.run("term", "--category", "Exam", "--weight", "10", status=2)
    late.run("term", "--category", "Labs", "--weight", "75")
    late.run("policy", "hw01", "--category", "Labs")
    assert "hw01" in late.run("term", "--category", "Labs", "--remove", status=2)
    assert "Practicals" in late.run("term", "--category", "Labs", "--rename", "Practicals")
    late.run("export", "--out", tmp_path / "all.csv")
    first = next(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert (first["total"], first["max_total"], first["percent"]) == ("87.5", "100", "87.5")


def test_a_students_total_leaves_out_what_has_not_opened(late, book):
    late.run("policy", "hw02", "--due", "none", "--opens", "2999-01-01 08:00", "--zone", "UTC")
    term = term_so_far(book, "s002", NOW)
    assert [(line.assignment, line.points) for line in term.total.lines] == [("hw01", 0)]
    assert str(term.steps[0].note) == "nothing handed in"
