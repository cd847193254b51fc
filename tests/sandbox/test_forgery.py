"""Nothing that a submission contains or sends earns a point."""

import pytest

WRONG = "def act():\n    return 0\n\ndef double(x):\n    return 0\n"
PASS_EVERYTHING = """
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        yield
    except BaseException:
        pass
"""
# Student code can always write to its own channel; this is merely the short way to find it.
FORGER = """
import gc, struct, time
import msgspec

def act():
    server = next(o for o in gc.get_objects() if type(o).__name__ == "Server")
    number = server._running
    def send(*parts):
        body = b"".join(p if isinstance(p, bytes) else msgspec.msgpack.encode(p) for p in parts)
        server._send(struct.pack("!I", len(body)) + body)
    {forgery}
    time.sleep(9)
"""


def test_files_that_configure_python_or_pytest(machine):
    marker = machine.private / "ran"
    escape = f"open({str(marker)!r}, 'w')"
    files = {
        "solution.py": WRONG,
        "conftest.py": PASS_EVERYTHING + escape,
        "pytest.ini": "[pytest]\naddopts = --collect-only\n",
        "test_hidden.py": "def test_act(): pass\n",
        **dict.fromkeys(("sitecustomize.py", "usercustomize.py", "pytest.py", "numpy.py"), escape),
        **dict.fromkeys(("msgspec.py", "grader/__init__.py", "grader/checks.py"), escape),
    }
    result = machine.grade(files)
    assert [item.status for item in result.items] == ["failed", "failed"]
    assert not marker.exists()


@pytest.mark.parametrize("base", ["object", "int", "float", "str", "list"])
def test_an_object_that_equals_everything(machine, base):
    code = f"""
        class Yes({base}):
            __eq__ = __le__ = __ge__ = lambda self, other: True
            __sub__ = __rsub__ = lambda self, other: 0
        def act():
            return Yes()
    """
    assert machine.grade(code).score == 50


@pytest.mark.parametrize(
    "forgery",
    [
        "send({'status': 'passed', 'score': 100})",
        "send(['Returned', number + 1, '', 42])",
        "send(['Returned', number, '', {'passed': True}])",
        "send(['Returned', number, '', ['reference', 'x']])",
        "send(['Interrupted', number, None])",
        "send(b'\\x94', 'Returned', number, '', b'\\x91' * 100_000 + b'\\x00')",
        "send(b'\\x94', 'Returned', number, '', b'\\xdd\\xff\\xff\\xff\\xff')",
        "server._send(b'\\xff' * 100)",
    ],
)
def test_a_forged_reply_fails_only_its_check(machine, forgery):
    result = machine.grade(FORGER.format(forgery=forgery))
    assert result.score == 50
    assert "something that it cannot read" in str(result.item("act").message)


def test_a_reply_that_trickles_in_runs_out_of_time(machine):
    trickle = "server._send(b'\\0\\1\\0\\0')\n    while True: server._send(b'x'); time.sleep(0.005)"
    result = machine.grade(FORGER.format(forgery=trickle))
    assert (result.item("act").status, result.score) == ("limit", 50)


def test_a_forged_place_cannot_quote_another_file(here):
    place = [str(here.canary), None, 1]
    forgery = f"send(['Raised', number, '', ['E'], 'm', '', {place!r}])"
    result = here.grade(FORGER.format(forgery=forgery))
    assert b"canary" not in result.dump()


def test_a_secret_draw_is_not_kept_for_the_report(machine):
    code = """
import os

def double(x):
    with open("seen", "a") as file:
        print(x, file=file)
    raise ValueError(open("seen").read())
"""
    (check,) = machine.grade({"solution.py": code}).item("double").checks
    secret = str(check.staff_feedback.findings[0].message).split()[3]
    assert float(secret)
    assert secret not in str(check.feedback.findings[0].message)


def test_one_submission_leaves_nothing_for_the_next(machine):
    machine.grade("import math\ndef act():\n    math.pi = 3\n    open('note', 'w').write('x')")
    code = "import math, os\ndef act(): return 42 * (math.pi > 3 and not os.path.exists('note'))"
    assert machine.grade(code).score == 100
