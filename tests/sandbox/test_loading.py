"""The one rule of loading: right from top to bottom, or right where it was complete."""

import base64
import json
import struct

import pytest

ACT = "def act(): return 42"
READS_X = "X = [40, 2]\ndef act(): return sum(X)"
BUSY = """
import time
def busy(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    return 42
"""


def notes(result):
    return [(note.where.cell, str(note.message)) for note in result.notes]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (READS_X, "X, Y = 'grid', 'grid'"),
        (READS_X, "X[0] = 7"),
        (READS_X, "X.append(1)"),
        (READS_X, "del X"),
        (READS_X, "for X in [[1], [2]]: print(act())"),
        (ACT, "def act(loader, epochs): pass"),
        (ACT, "for act in ['first', 'second']: print(act)"),
        ("def half(): return 21\ndef act(): return 2 * half()", "half = half()"),
    ],
)
def test_a_later_cell_costs_nothing_and_is_named(here, notebook, first, later):
    result = here.grade(notebook(first, later))
    ((cell, message),) = notes(result)
    assert (result.score, cell) == (100, 2)
    assert "after your graded code was complete" in message


@pytest.mark.parametrize(
    "code",
    [
        "X = 1\ndef act(): return X\nX = 42",
        "def act(): return 0\ndef act(): return X\nX = 42\nX = None",
        "X = []\ndef act(): return sum(X)\nfor n in (40, 2): X.append(n)\nX = None",
        "def act(): return X\nif __name__ == '__main__':\n    X = 42\n    while True: pass",
        "def act(): return X\ndef main():\n    global X\n    X = 42\n"
        "if __name__ == '__main__': main()",
        "X = [0]\nalias = X\nalias[0] = 42\ndef act(): return X[0]",
        "X = [0]\nbox = {'x': X}\nbox['x'][0] = 42\ndef act(): return X[0]",
        "X = [0]\nbox = {'x': X}\nX[0] = 42\ndef act(): return box['x'][0]",
        "def fill(to): to.append(42)\nX = []\nfill(X)\ndef act(): return X[0]",
        "import math\nmath.answer = 42\nimport math as m\ndef act(): return m.answer",
        "from math import *\ndef act(): return isqrt(1764)",
        "open('n', 'w').write('42')\ndef act(): return int(open('n').read())",
        "exec('X = 42')\ndef act(): return X",
        "X = 42\ndef act(): return globals()['X']",
        "import random\nrandom.seed(1)\nrandom.random()\nX = random.random()\n"
        "def act(): return round(X * 100) - 43",
        "T = {}\ndef keep(f): T['f'] = f\n@keep\ndef f(): return 42\ndef act(): return T['f']()",
        "class Net:\n    n = 0\n    def step(self): self.n += 1\nclass Opt:\n"
        "    def __init__(self, net): self.net = net\n    def go(self): return self.net.step()\n"
        "net = Net()\nopt = Opt(net)\nfor _ in range(42): done = opt.go()\ndef act(): return net.n",
    ],
)
def test_what_graded_code_needs_is_run(here, code):
    assert here.grade(code).score == 100


@pytest.mark.parametrize(("answer", "score"), [(42, 100), (41, 50)])
def test_experiments_are_not_run_for_right_or_wrong_work(here, notebook, answer, score):
    experiment = "runs = []\nfor x in X:\n    runs.append(act())\n    print('trained')\nexit()"
    result = here.grade(notebook(f"X = [{answer}]\ndef act(): return X[0]", experiment))
    assert (result.score, result.output, result.notes) == (score, "", [])


def test_imports_in_the_last_cell(here, notebook):
    result = here.grade(notebook("X = math.isqrt(N)\ndef act(): return X", "import math\nN = 1764"))
    ((cell, message),) = notes(result)
    assert (result.score, cell) == (100, 1)
    assert "defined only further down" in message


def test_a_missing_package_is_one_note(here, notebook):
    cells = ["from absent import blobs\np0 = blobs()", "p1 = p0", "def act(): return p1"]
    assert notes(here.grade(notebook(*cells))) == [
        (1, "The package `absent` is not installed where work is graded.")
    ]


def with_cell(files, cell):
    document = json.loads(files["solution.ipynb"])
    document["cells"].insert(0, cell)
    return {"solution.ipynb": json.dumps(document)}


def test_code_in_a_text_cell(here, notebook):
    result = here.grade(with_cell(notebook(), {"cell_type": "markdown", "source": ACT}))
    finding = result.item("act").checks[0].feedback.findings[0]
    assert "`act` is in a text cell" in str(finding.message)
    assert finding.where.cell == 1


def test_saved_pictures_reach_the_report(here, notebook):
    png = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + struct.pack("!II", 9, 9) + b"rest"
    saved = [base64.b64encode(content).decode() for content in (b"no picture", png)]
    outputs = [{"output_type": "display_data", "data": {"image/png": text}} for text in saved]
    cell = {"cell_type": "code", "source": "plot()", "outputs": outputs}
    assert here.grade(with_cell(notebook(ACT), cell)).pictures == [png]


@pytest.mark.parametrize("spoil", ["open('model.txt', 'w').write('0')", "os.remove('model.txt')"])
def test_handed_in_files_stay_as_they_were(here, spoil):
    code = f"""import os
def double(x): return 2 * x
_ = {spoil}
def act():
    found = int(open('model.txt').read())
    {spoil}
    return found + 0 * len(str(_))"""
    assert here.grade({"solution.py": code, "model.txt": "42"}, "repeated").score == 100


def test_a_needed_statement_has_the_whole_time(here):
    result = here.grade(f"{BUSY}X = busy(1.2)\ndef act(): return X")
    assert (result.score, result.notes) == (100, [])


def test_a_call_just_past_its_limit_passes_on_the_second_run(here):
    assert here.grade(f"{BUSY}def act(): return busy(0.42)").score == 100


def test_an_endless_needed_statement_is_a_limit_and_spares_the_rest(here):
    result = here.grade("X = 0\nwhile True: X -= 1\ndef act(): return X", "repeated")
    assert (result.item("act").status, result.item("double").status) == ("limit", "passed")


def test_a_very_long_program(here):
    code = "X = 0\n" + "".join(f"X += {n % 1000 == 0:d}\ny{n} = {n}\n" for n in range(6000))
    assert here.grade(f"{code}def act(): return 7 * X", "usual").score == 100


def test_a_function_that_gets_another_meaning_is_fetched_again(here):
    code = """
    calls = 0
    def make():
        born = calls
        def fresh():
            global act, calls
            calls += 1
            if calls % 3 == 0:
                act = make()
            return 42 if calls - born <= 3 else 0
        return fresh
    act = make()
    """
    assert here.grade(code, "retrained").score == 100
