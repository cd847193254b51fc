"""Properties of the pure policy function, over any history."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.gradebook import (
    Allowance,
    Attempt,
    ItemOutline,
    ItemScore,
    Outline,
    Review,
    Settings,
    Student,
)
from grader.gradebook.policy import decide
from grader.result import Criterion
from grader.text import Text

TITLE = Text.verbatim("Title")
DUE = datetime(2027, 3, 1, tzinfo=UTC)
ITEMS = [ItemOutline("a", TITLE, 90), ItemOutline("w", TITLE, 10, [Criterion("c", TITLE, 10)], "w")]
OUTLINE = Outline("hw", "1", TITLE, ITEMS)

settings = st.builds(
    Settings,
    due=st.just(DUE),
    late_percent=st.sampled_from([0, 10, 33.3, 100]),
    late_cap=st.sampled_from([0, 50, 100]),
    counts=st.sampled_from(["latest", "best"]),
    dropped=st.sampled_from([(), (), ("a",), ("w",)]),
)


def review(work, points):
    return Review("w", work, {"c": points}, {"c": 10})


@st.composite
def histories(draw):
    attempts, scores = [], {}
    for id in range(draw(st.integers(1, 4))):
        at = DUE + timedelta(hours=draw(st.integers(-48, 120)))
        attempts.append(Attempt(id, "s", "hw", f"hash{id}", at, draw(st.sampled_from([at, None]))))
        status = draw(st.sampled_from([*["failed"] * 6, "error", "hidden", None]))
        if status:
            scores[id] = [
                ItemScore("a", status, draw(st.integers(0, 90)), 90),
                ItemScore("w", "pending", 0, 10, work=draw(st.sampled_from("xyz"))),
            ]
    marked = draw(st.dictionaries(st.sampled_from("xyz"), st.integers(0, 10)))
    return attempts, scores, [review(*pair) for pair in marked.items()]


def grade(rules, history, due=None):
    return decide(Student("s"), OUTLINE, rules, Allowance(due=due), *history)


def settled(history, points):
    """The same history once every check has run and every write-up is marked."""
    attempts, scores, marks = history
    blank = [ItemScore("a", "error", 0, 90), ItemScore("w", "pending", 0, 10, work="x")]
    done = {}
    for attempt in attempts:
        a, w = scores.get(attempt.id, blank)
        done[attempt.id] = [
            a if a.status == "failed" else ItemScore("a", "failed", 9 * points, 90),
            w,
        ]
    unmarked = set("xyz") - {mark.work for mark in marks}
    return attempts, done, [*marks, *(review(work, points) for work in unmarked)]


@given(settings, histories())
def test_a_grade_is_in_range_and_ignores_the_order_of_its_inputs(rules, history):
    attempts, scores, marks = history
    result = grade(rules, history)
    assert 0 <= result.score <= result.max_score
    assert result == grade(rules, (attempts[::-1], scores, marks[::-1]))


@given(settings, histories(), st.integers(0, 10))
def test_a_final_grade_stays_whatever_the_unsettled_work_earns(rules, history, points):
    before, after = grade(rules, history), grade(rules, settled(history, points))
    assert after.is_final
    assert not before.is_final or before.score == after.score


@given(settings, histories())
def test_nothing_unsettled_is_in_a_final_grade(rules, history):
    result = grade(rules, history)
    statuses = {item.status for item in result.counted.items}
    assert result.is_final == (bool(statuses) and statuses <= {"passed", "failed"})


@given(settings, histories(), st.integers(-100, 200))
def test_an_extension_never_costs_points(rules, history, hours):
    history = settled(history, 5)
    assert grade(rules, history, DUE + timedelta(hours=hours)).score >= grade(rules, history).score


@given(settings, histories())
def test_best_is_the_highest_of_the_attempts_taken_alone(rules, history):
    attempts, scores, marks = history = settled(history, 5)
    alone = [grade(rules, ([attempt], scores, marks)).score for attempt in attempts]
    assert grade(replace(rules, counts="best"), history).score == max(alone)


@given(settings, histories())
def test_an_unknown_time_is_never_penalised(rules, history):
    standings = grade(rules, history).standings
    assert all(each.attempt.submitted_at or not each.penalty for each in standings)
