"""Nothing that a student sees reveals a secret draw."""

import re

import pytest

from grader.disclosure import Audience, disclose, to_json
from grader.result import Result

CHECKS = """
@check("first")
def test_secret(student, draw, report):
    "Echoes."
    number = 777_000_000_000 + draw.randrange(10**9)
    report.note(_("Tried {number}", number=number))
    report.figure(Flow(_("Drawn for {number}", number=number), []))
    expect(student.echo(number), number, mistakes={"slip": number + 1})

@check("second")
def test_later(student):
    "Runs after the secret one, by its place in the file."
    expect(student.tell(), 0)
"""
TELL = "seen = []\ndef tell(): print(seen); return seen\n"


def drawn_numbers(result, audience):
    return set(re.findall(rb"777\d{9}", disclose(result, audience).dump()))


@pytest.mark.parametrize(
    "echo",
    [
        "seen.append(n); print(n); return n",
        "return n + 1",
        "raise ValueError(n)",
        "raise type(f'E{n}', (Exception,), {})",
        "open('kept', 'a').write(f'{n} '); return open('kept').read()",
    ],
)
def test_a_student_sees_only_the_practice_draw(run_checks, echo):
    code = f"{TELL}def echo(n): {echo}"
    practice = drawn_numbers(run_checks(CHECKS, code), Audience.STUDENT)
    result = run_checks(CHECKS, code, key=b"secret")
    assert drawn_numbers(result, Audience.STUDENT) == practice
    assert drawn_numbers(result, Audience.STAFF) > practice


def test_hard_coding_the_practice_draw_earns_nothing(run_checks):
    (known,) = drawn_numbers(run_checks(CHECKS, "def echo(n): pass"), Audience.STUDENT)
    code = f"def echo(n): return {known.decode()}"
    assert run_checks(CHECKS, code).item("first").score == 10
    item = run_checks(CHECKS, code, key=b"secret").item("first")
    assert (item.score, item.status) == (0, "failed")
    assert "hidden inputs" in str(item.message)


def test_the_same_work_gets_the_same_result(run_checks):
    code = "import random\ndef echo(n): return random.random()"
    first, second = (run_checks(CHECKS, code, key=b"secret") for _ in range(2))
    assert first.dump() == second.dump() == Result.load(first.dump()).dump()


def test_a_true_false_answer_gets_no_verdict_while_attempts_remain(run_checks):
    checks = """
        @check("first", guessable=True)
        def test_claim(student):
            "The claim is right."
            expect(student.CLAIM, True, mistakes={"slip": False})
    """
    right, wrong = (run_checks(checks, f"CLAIM = {claim}") for claim in (True, False))
    wrong.submission_hash, wrong.code_hash = right.submission_hash, right.code_hash
    views = [to_json(result, Audience.STUDENT_WITH_ATTEMPTS, "en") for result in (right, wrong)]
    assert views[0] == views[1]
    assert (views[0]["score"], views[0]["hidden"]) == (10, 10)
    assert to_json(right, Audience.STUDENT, "en")["score"] == 20


def test_nothing_that_a_guessable_check_causes_is_shown(run_checks):
    checks = """
        @check("first", guessable=True)
        def test_claim(student, report):
            "Calls the code only if the claim is wrong."
            if not student.CLAIM:
                report.note("Wrong.")
                with depends_on("second"):
                    student.tattle()

        @check("second")
        def test_later(student):
            "Comes later in the file."
            expect(student.calls, None)
    """
    code = "calls = []\ndef tattle(): print('Wrong'); calls.append(1); 1 / 0\nCLAIM = "
    right, wrong = (run_checks(checks, f"{code}{claim}") for claim in (True, False))
    wrong.submission_hash, wrong.code_hash = right.submission_hash, right.code_hash
    assert len({disclose(r, Audience.STUDENT_WITH_ATTEMPTS).dump() for r in (right, wrong)}) == 1
