"""A slip of a course's author works as it was meant, or is the course's fault with its line."""

import pytest

from grader.checks.suite import Suite
from grader.course import Course
from grader.errors import CourseError, UserError
from grader.grading import Grader
from grader.intake import submission_from_files
from grader.result import Result

FIRST_LINE = 4  # under the imports that `tiny_course` adds
CODE = "def one(): return 1\ndef stub(): raise NotImplementedError"


def a_check(body="pass", fixtures="student", above="", name="test_it"):
    lines = [*filter(None, [above]), '@check("first")', f"def {name}({fixtures}):", '    "A goal."']
    return "\n".join([*lines, *(f"    {line}" for line in body.split("\n")), ""])


def in_class(name, text):
    return f"class {name}:\n" + "".join(f"    {line}\n" for line in text.splitlines())


def marked_line(text):
    return FIRST_LINE + next(n for n, line in enumerate(text.split("\n")) if "#!" in line)


@pytest.mark.parametrize(
    ("checks", "reason"),
    [
        (a_check("return student.one() == 2 #!"), "returns is no verdict"),
        (a_check("if student.one() != 1:\n    return False #!"), "returns is no verdict"),
        (a_check("student.one() == 2 #!"), "without `assert`"),
        (a_check("matches(student.one(), 2) #!"), "without `assert`"),
        (a_check("expect_error(ValueError) #!"), "without `with`"),
        (a_check("NotStartedError('No.') #!"), "without `raise`"),
        (a_check("assert (student.one() == 2, 'No.') #!"), "tests a container"),
        (a_check("assert expect(student.one(), 1) #!"), "drop the `assert`"),
        (a_check("with pytest.raises(ValueError): student.one() #!"), "Use `expect_error`"),
        (a_check("try: #!\n    expect(student.one(), 2)\nexcept Exception: pass"), "own failure"),
        (a_check("expect({'a': 1}, student.one()) #!"), "student's value first"),
        (a_check("xs = [1]\nfound = student.f(xs)\nexpect(sum(xs), found) #!"), "value first"),
        (a_check("yield").replace("):", "): #!"), "plain function"),
        (a_check().replace("def", "async def").replace("):", "): #!"), "plain function"),
        (a_check().replace("):", "): #!") + a_check(), "`test_it` would never run"),
        (a_check(name="check_it").replace("):", "): #!"), "`check_it` would never run"),
        (in_class("Checks", a_check().replace("):", "): #!")), "would never run"),
        (
            in_class("TestIt", "def __init__(s): pass\n" + a_check().replace("):", "): #!")),
            "would never run",
        ),
        (a_check().replace('("first")', " #!"), "needs the id of its item"),
        (a_check(above='@check("second") #!'), "one `@check`"),
        (a_check(above="@pytest.mark.skip #!"), "cannot be skipped"),
        (a_check(above="@pytest.mark.xfail #!"), "cannot be skipped"),
        (a_check(fixtures="n", above="@pytest.mark.parametrize('n', []) #!"), "no cases"),
        ("import sys\nsys.exit() #!\n" + a_check(), "SystemExit"),
        ("pytest.exit('Done') #!\n" + a_check(), "Done"),
        (a_check("if #!"), "SyntaxError"),
    ],
)
def test_a_slip_in_the_text_is_refused_with_its_line(tiny_course, checks, reason):
    with pytest.raises(CourseError) as refusal:
        Suite(tiny_course(checks).assignment("hw"))
    assert reason in str(refusal.value)
    assert f"assignments/hw/test_hidden.py, line {marked_line(checks)}:" in str(refusal.value)


@pytest.mark.parametrize("name", ["hidden_test.py", "more/test_more.py"])
def test_a_check_in_a_file_that_is_never_collected_is_refused(tiny_course, name):
    course = tiny_course(files={f"assignments/hw/{name}": a_check()})
    with pytest.raises(CourseError, match=f"{name}, line 2: `test_it` would never run"):
        Suite(course.assignment("hw"))


HELPERS = """
import sys
import numpy as np
from grader.figures import Line, Plot
from lib import oracle

@pytest.fixture(scope="session")
def broken(): assert False, "The set-up failed."

@pytest.fixture(scope="session")
def too_wide(draw): pass

@pytest.fixture
def untidy():
    yield
    assert False

@pytest.fixture
def judged(student): expect(student.one(), 2)

def is_two(value): return value == 2
def require_two(value): assert value == 2
"""
ORACLE = """
from grader.checks import _
def solve(): assert False, "A bug in the oracle."
def judge(value): assert value == 2, _("It should be 2.")
"""
AT_RUN_TIME = {
    "returns_a_call": ("student", "return is_two(student.one())", "error"),
    "returns_expect": ("student", "return expect(student.one(), 1)", "passed"),
    "fixture_asserts": ("broken", "pass", "error"),
    "fixture_asserts_again": ("request", "request.getfixturevalue('broken')", "error"),
    "fixture_judges": ("judged", "pass", "failed"),
    "fixture_has_wrong_scope": ("too_wide", "pass", "error"),
    "fixture_is_misspelt": ("studnet", "pass", "error"),
    "fixture_is_called": ("", "untidy()", "error"),
    "teardown_asserts": ("untidy", "pass", "error"),
    "oracle_asserts": ("", "oracle.solve()", "error"),
    "oracle_asserts_in_part": ("part", "with part(): oracle.solve()", "error"),
    "helper_judges": ("student", "oracle.judge(student.one())", "failed"),
    "local_helper_asserts": ("student", "require_two(student.one())", "failed"),
    "numpy_asserts": ("student", "np.testing.assert_allclose(student.one(), 2)", "failed"),
    "exits": ("", "sys.exit(0)", "error"),
    "exits_pytest": ("", "pytest.exit('Done')", "error"),
    "expects_nan": ("student", "expect(student.one(), float('nan'))", "error"),
    "expects_empty": ("", "expect({'a': 1}, {})", "failed"),
    "expects_case": ("", "expect('Ab', 'ab')", "failed"),
    "tolerance_as_name": ("", "expect(1.05, 1.0, 0.1)", "error"),
    "stub_is_no_error": ("student", "with expect_error(RuntimeError): student.stub()", "failed"),
    "nests_parts": ("part", "with part(), part(): fail('No.')", "error"),
    "draws_unseen": ("request", "request.getfixturevalue('draw')", "error"),
    "imports_late": ("student", "from lib.late import ONE\nexpect(student.one(), ONE)", "passed"),
    "imports_the_work": ("", "import solution", "error"),
    "reads_outside": ("", "open(__file__ + '/../../../data.txt')", "error"),
    "plain_text": ("report", "report.note('A {note}')\nfail('Not {1}.', hint='Try.')", "failed"),
    "plain_not_started": ("", "raise NotStartedError('To do.')", "failed"),
    "plain_example": ("", "fail(_('{a} {b}', a=1), example=Example('f()', 1, [2]))", "failed"),
    "plain_figure": ("report", "report.figure(Plot('T', [Line(np.ones(2), [1, 2])]))", "passed"),
    "malformed_figure": ("report", "report.figure('A picture')", "error"),
}


def test_slips_that_show_only_when_a_check_runs(tiny_course):
    checks = [a_check(body, args, name=f"test_{n}") for n, (args, body, _) in AT_RUN_TIME.items()]
    files = {
        "assignments/lib/oracle.py": ORACLE,
        "assignments/lib/late.py": "ONE = 1",
        "data.txt": "1",
    }
    with Grader(tiny_course(HELPERS + "".join(checks), files=files)) as grader:
        work = submission_from_files({"solution.py": CODE.encode()})
        results = [grader.grade("hw", work) for _student in range(2)]
    for result in results:
        found = {c.name.removeprefix("test_hidden.test_"): c for c in result.item("first").checks}
        assert {n: c.status for n, c in found.items()} == {n: e[2] for n, e in AT_RUN_TIME.items()}
        assert result.item("second").status == "passed"
    crashes = [check.staff_feedback.traceback for check in found.values() if check.staff_feedback]
    assert all(crash.startswith("assignments/") and ", line " in crash for crash in crashes)
    assert found["oracle_asserts"].staff_feedback.traceback.startswith(
        "assignments/lib/oracle.py, line 3:"
    )
    assert "pluggy" not in found["oracle_asserts"].staff_feedback.traceback
    assert "`@inside`" in found["imports_the_work"].staff_feedback.traceback
    said = found["plain_text"].feedback
    words = [said.notes[0], said.findings[0].message, said.findings[0].hint]
    assert list(map(str, words)) == ["A {note}", "Not {1}.", "Try."]


def test_student_cannot_stand_for_a_package(tiny_course):
    course = tiny_course(a_check("student.one()"))
    with (course.root / "rubrics/hw.yaml").open("a") as rubric:
        rubric.write("files: [lm/model.py, weights.pt]")
    with pytest.raises(CourseError, match="are a package"):
        Suite(Course(course.root).assignment("hw"))


def test_a_model_saved_whole_by_another_program_is_explained(run_checks):
    code = "import pickle\ndef one(): return pickle.loads(b'c__main__\\nNet\\n.')"
    assert "state_dict" in str(run_checks(a_check("student.one()"), code).item("first").message)


def test_checks_of_the_same_name_each_have_their_own_verdict(run_checks):
    twins = in_class("TestA", a_check("assert False", "self")) + in_class(
        "TestB", a_check("assert n", "self, n", "@pytest.mark.parametrize('n', [0, 1], ids='xx')")
    )
    checks = run_checks(twins).item("first").checks
    assert [check.status for check in checks] == ["failed", "failed", "passed"]


def test_braces_in_a_goal_are_text_unless_they_name_a_parameter(run_checks):
    checks = a_check(fixtures="n", above="@pytest.mark.parametrize('n', [2])")
    result = run_checks(checks.replace("A goal.", "{0, 1} {} {x} {n:.1f} {{n}} {"))
    assert str(result.item("first").checks[0].goal) == "{0, 1} {} {x} 2.0 {n} {"


def test_code_is_run_for_a_check_that_asks_for_it_late(run_checks):
    checks = a_check("expect(request.getfixturevalue('student').one(), 1)", "request")
    assert run_checks(checks, CODE).score == 20


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("SEEN = []", "SEEN.append(student.N)\nexpect(SEEN, [1])"),
        ("CASES = (n for n in [1])", "for n in CASES: expect(student.N, n)"),
        ("CASES = zip([1], [1])", "for n, _m in CASES: expect(student.N, n)"),
        ("class Kept: n = 0", "Kept.n = Kept.n or student.N\nexpect(Kept.n, 1)"),
        ("OK = False", "global OK\nOK = OK or student.N == 1\nassert OK"),
    ],
)
def test_nothing_is_carried_from_one_student_to_the_next(tiny_course, above, body):
    with Grader(tiny_course(a_check(body, above=above))) as grader:
        works = (submission_from_files({"solution.py": b"N = %d" % n}) for n in (1, 2, 1))
        assert [grader.grade("hw", work).score for work in works] == [20, 10, 20]


def test_a_check_that_forgets_draw_gives_the_same_work_the_same_result(tiny_course):
    checks = a_check(
        "fail(f'{random.random()} {np.random.rand()}')", "", "import random, numpy as np"
    )
    with Grader(tiny_course(checks)) as grader:
        work = submission_from_files({"solution.py": b"pass"})
        assert grader.grade("hw", work).dump() == grader.grade("hw", work).dump()


@pytest.mark.parametrize(
    ("checks", "edited", "counts"),
    [
        ("", "lib/helper.py", True),
        ("", "data/labels.csv", True),
        ("", "hw/cases.json", True),
        ("", "course.yaml", True),
        ("def later(): from hw2 import helper", "hw2/helper.py", True),
        ("def later(): import hw2.test_it", "hw3/helper.py", True),
        ("PATH = '../hw3/cases.json'", "hw3/cases.json", True),
        ("'As in hw2, but larger.'  # see hw3", "hw2/helper.py", False),
        ("import hw3", "hw2/test_it.py", False),
    ],
)
def test_the_version_follows_all_that_checks_use(tiny_course, checks, edited, counts):
    others = {"assignments/hw2/test_it.py": "import hw3", "assignments/hw3/test_it.py": ""}
    before = tiny_course(checks, files=others).assignment("hw").version
    after = tiny_course(checks, files={**others, f"assignments/{edited}": "title: Edited"})
    assert (after.assignment("hw").version != before) == counts


def test_a_result_from_a_newer_release_is_refused():
    with pytest.raises(UserError, match="schema 99"):
        Result.load('{"schema": 99, "assignment": "hw", "title": {"en": "Tiny"}}')
