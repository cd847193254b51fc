"""How the outcome of a check becomes points."""

import pytest

from grader.disclosure import Audience, disclose
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.reports.outline import first_fix


def one_check(body, fixtures="student, part"):
    return f'@check("first")\ndef test_it({fixtures}):\n    """A goal."""\n    {body}\n'


@pytest.mark.parametrize(
    ("body", "status", "score"),
    [
        ("expect(student.one(), 1)", "passed", 10),
        ("expect(student.one(), 2)", "failed", 0),
        ("assert student.one() == 2", "failed", 0),
        ("assert student.anything()", "failed", 0),
        ("assert student.anything() == 1", "failed", 0),
        ("pytest.fail('No.')", "failed", 0),
        ("fail(_('Half.'), credit=0.5)", "failed", 5),
        ("student.missing()", "failed", 0),
        ("for n in (1, 1, 1, 2):\n        with part(): expect(student.one(), n)", "failed", 7.5),
        ("with part(): pass\n    student.missing()", "failed", 0),
        ("with expect_error(LookupError): student.raises()", "passed", 10),
        ("with expect_error(ValueError): student.raises()", "failed", 0),
        ("with expect_error(ValueError): student.one()", "failed", 0),
        ("1 / 0", "error", 0),
        ("pytest.skip()", "error", 0),
        ("pytest.xfail()", "error", 0),
    ],
)
def test_points_come_only_from_an_explicit_pass(run_checks, body, status, score):
    code = """
        class Equal:
            def __eq__(self, other): return True
        def anything(): return Equal()
        def one(): return 1
        def raises(): return {}["key"]
    """
    result = run_checks(one_check(body), code)
    assert (result.item("first").status, result.item("first").score) == (status, score)
    assert result.item("second").status == "passed"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("expect(student.first([2]), 1)", "print each step"),
        ("expect(student.first([]), 1)", "gave no result to check"),
        ("student.missing()", "this part cannot be checked"),
        ("student.unwritten()", "Read what the handout asks"),
    ],
)
def test_advice_tells_wrong_work_from_work_that_did_not_run(run_checks, body, advice):
    code = "def first(xs): return xs[0]\ndef unwritten(): raise NotImplementedError"
    ((_label, given),) = first_fix(run_checks(one_check(body), code)).advice
    assert advice in str(given)


def test_a_crashed_check_shows_its_traceback_to_staff_alone(run_checks):
    result = run_checks(one_check("raise KeyError('the answer is 42')"))
    assert b"the answer is 42" in disclose(result, Audience.STAFF).dump()
    assert b"the answer is 42" not in disclose(result, Audience.STUDENT).dump()


def test_a_failure_shows_the_call_the_line_and_the_mistake(run_checks):
    body = "expect(student.double([1, 2]), [2, 4], mistakes={'slip': [1, 2, 1, 2]})"
    result = run_checks(one_check(body), "\ndef double(xs):\n    return xs * 2")
    (finding,) = result.item("first").checks[0].feedback.findings
    assert (finding.example.call, finding.example.found) == ("double([1, 2])", "[1, 2, 1, 2]")
    assert (finding.where.line, finding.where.source) == (2, "def double(xs):")
    assert str(result.mistakes["slip"].hint) == "Look again."


DEPENDENT = """
@check("first")
def test_build(student):
    "Builds."
    expect(student.build(1), 1)

@check("second")
def test_use(student):
    "Uses."
    with depends_on("first"):
        student.build(2)
"""


def test_one_cause_makes_one_message(run_checks):
    second = run_checks(DEPENDENT, "def build(n): raise KeyError").item("second")
    assert (second.status, second.blocked_by) == ("blocked", "first")


def test_a_part_that_fails_is_blocked_too(run_checks):
    checks = DEPENDENT.replace("use(student", "use(student, part").replace('"):', '"), part():')
    second = run_checks(checks, "def build(n): raise KeyError").item("second")
    assert (second.status, second.blocked_by) == ("blocked", "first")


def test_an_item_that_passed_blocks_nothing(run_checks):
    second = run_checks(DEPENDENT, "def build(n): return {1: 1}[n]").item("second")
    assert second.status == "failed"
    assert "KeyError" in str(second.message)


def test_a_guessable_check_blocks_nothing(run_checks):
    checks = DEPENDENT.replace('@check("first")', '@check("first", guessable=True)')
    assert run_checks(checks, "def build(n): raise KeyError").item("second").status == "failed"


def test_a_shared_fixture_lasts_for_one_submission(tiny_course):
    checks = "@pytest.fixture(scope='session')\ndef value(student): return student.VALUE\n"
    with Grader(tiny_course(checks + one_check("expect(value, 1)", "value"))) as grader:
        scores = [
            grader.grade("hw", submission_from_files({"solution.py": code})).score
            for code in (b"VALUE = 1", b"VALUE = 2", b"oops(", b"VALUE = 1")
        ]
    assert scores == [20, 10, 10, 20]


def test_thirds_make_a_whole(run_checks):
    checks = "@pytest.mark.parametrize('n', [1, 2, 3])\n" + one_check("pass", "n")
    assert run_checks(checks).item("first").score == 10


def test_pytest_settings_in_the_environment_deselect_nothing(run_checks, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k passes")
    assert run_checks(one_check("assert False")).score == 10


REVIEWED = """
title: Tiny
points: 30
items:
  - {id: first, title: First, points: 10}
  - {id: second, title: Second, points: 10}
  - {id: essay, title: Essay, points: 10, review: {criteria: [{id: a, text: Clear, points: 10}]}}
"""


@pytest.mark.parametrize(
    ("writeup", "pending"),
    [(None, 0), (" \n", 0), ("# Why?\r\n\r\nTODO", 0), ("# 为什么？\nTODO", 0), ("Because.", 10)],
)
def test_only_a_written_write_up_awaits_review(tiny_course, writeup, pending):
    starters = {
        "assignments/hw/starter/writeup.md": "# Why?\nTODO\n",
        "assignments/hw/starter/writeup.zh.md": "# 为什么？\nTODO\n",
    }
    files = {"solution.py": b"pass"} | ({"writeup.md": writeup.encode()} if writeup else {})
    with Grader(tiny_course(rubric=REVIEWED, files=starters)) as grader:
        result = grader.grade("hw", submission_from_files(files))
    assert (result.score, result.pending, result.lost_automatic_points) == (20, pending, False)
