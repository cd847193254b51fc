"""Code as learners write it gets full marks, with a note where something was passed over."""

import pytest

ACT = "def act():\n    return 42"


def notes(result):
    return [(note.where.cell, note.where.line, str(note.message)) for note in result.notes]


UNREADABLE = "Python cannot read this line"
STRAYS = [
    ("x = 0\nwhile True: x += 1", 2, "was stopped"),
    ("import time\ntime.sleep(3600)", 2, "was stopped"),
    ("import itertools\nsum(itertools.repeat(1))", 2, "was stopped"),
    ("return 1", 1, UNREADABLE),
    ("name = input('Name? ')", 1, "nobody can type"),
    ("import sys\nsys.exit(0)", 2, "calls `exit()`"),
    ("import os\nos._exit(0)", 2, "made Python exit"),
    ("data = open('/content/absent.csv')", 1, "FileNotFoundError"),
]
# No reading of the text shows that `act` needs the last line.
RIGHT_ONLY_AS_A_WHOLE = """
def act(): return ANSWER
import inspect
unseen = inspect.currentframe().f_globals
unseen["ANSWER"] = 42
"""


@pytest.mark.parametrize(
    ("stray", "line", "words"),
    [
        ("x = 1\nprint('a' 1)", 2, UNREADABLE),
        ("x = (1,\n", 1, UNREADABLE),
        ("text = '''never closed", 1, UNREADABLE),
        ("import d2l_absent", 1, "`d2l_absent` is not installed"),
    ],
)
@pytest.mark.parametrize("form", ["script", "notebook"])
def test_what_cannot_run_is_noted_and_passed_over(here, notebook, form, stray, line, words):
    result = here.grade(f"{stray}\n{ACT}" if form == "script" else notebook(stray, ACT))
    assert result.score == 100
    ((found_cell, found_line, message),) = notes(result)
    assert (found_cell, found_line) == (None if form == "script" else 1, line)
    assert words in message


@pytest.mark.parametrize(("stray", "line", "words"), STRAYS)
def test_a_stray_statement_of_the_whole_program_is_noted(here, notebook, stray, line, words):
    result = here.grade(notebook(stray, RIGHT_ONLY_AS_A_WHOLE))
    ((found_cell, found_line, message),) = notes(result)
    assert (result.score, found_cell, found_line) == (100, 1, line)
    assert words in message


def test_hours_of_training_in_many_places(here):
    training = "for epoch in range(10**12): pass\n"
    result = here.grade(f"{training * 6}{RIGHT_ONLY_AS_A_WHOLE}\n{training}")
    assert (result.score, len(result.notes)) == (100, 7)


def test_the_other_imports_of_a_line_still_happen(here):
    assert here.grade("import absent, math\ndef act(): return math.isqrt(1764)").score == 100


def test_a_definition_that_depends_on_a_failure_names_it(here):
    result = here.grade("import absent\nHALF = absent.half()\ndef act(): return 2 * HALF")
    finding = result.item("act").checks[0].feedback.findings[0]
    assert "`absent` is not installed" in str(finding.message)
    assert (finding.where.line, result.score) == (1, 50)


def test_a_syntax_error_in_a_graded_function_is_located(here):
    result = here.grade("def act():\n    x = 1\n    if x = 1:\n        return 42")
    finding = result.item("act").checks[0].feedback.findings[0]
    assert "`act` could not be defined. Python cannot read" in str(finding.message)
    assert (finding.where.line, result.score) == (3, 50)


def test_a_cell_that_could_never_run_replaces_nothing(here, notebook):
    assert here.grade(notebook(ACT, "def act(): return 0\nprint(")).score == 100


@pytest.mark.parametrize(
    "code",
    [
        "import warnings; warnings.warn('careful')",
        "import logging; logging.basicConfig(filename='log'); logging.warning('x')",
        "from tqdm import tqdm; list(tqdm(range(3)))",
        "from tqdm.auto import trange; list(trange(3))",
        "from tqdm.notebook import tqdm; list(tqdm(range(3)))",
        "from tqdm import tqdm_notebook; list(tqdm_notebook(range(3)))",
        "display([1, 2])",
        "from IPython.display import clear_output, display; clear_output(wait=True); display(1)",
        "from IPython import display; display.clear_output()",
        "import asyncio; asyncio.run(asyncio.to_thread(print))",
        "import threading; t = threading.Thread(target=print); t.start(); t.join()",
        "import tempfile; tempfile.TemporaryDirectory().cleanup(); tempfile.TemporaryFile()",
        "import shutil, os; os.mkdir('a'); shutil.move(shutil.copy2(__file__, 'a'), 'c')",
        "import pathlib; pathlib.Path('t').touch(); pathlib.Path('t').touch()",
        "import argparse; argparse.ArgumentParser().parse_args()",
        "import getpass, platform, uuid; getpass.getuser(); platform.platform(); uuid.uuid4()",
        "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('你好')",
        "import sys; sys.stdout.reconfigure(encoding='utf-8')",
    ],
)
def test_ordinary_habits_work_inside_a_graded_function(machine, code):
    result = machine.grade(f"def act():\n    {code}\n    return 42", "usual")
    assert (str(result.item("act").message), result.score) == ("", 100)


def test_what_graded_code_prints_is_kept(here):
    code = "def act(): print('called'); return 42\nif __name__ == '__main__': print('main')"
    assert here.grade(code).output == "called\n"


def test_await_at_the_top_of_a_cell(here, notebook):
    cell = "import asyncio\nANSWER = await asyncio.sleep(0, 42)\ndef act(): return ANSWER"
    assert here.grade(notebook(cell), "usual").score == 100


def test_a_script_exported_from_a_notebook(here):
    code = """
        get_ipython().run_line_magic('matplotlib', 'inline')
        get_ipython().system('pip install torch')
        get_ipython().run_line_magic('time', 'HALF = 21')
        get_ipython().run_cell_magic('time', '', 'def act():\\n    return 2 * HALF\\n')
    """
    assert here.grade(code).score == 100


MAIN = "from {name} import answer\ndef act(): return answer()\ndef double(x): return 2 * x\n"


@pytest.mark.parametrize("name", ["test", "data", "model", "train", "utils", "lib.inner"])
def test_a_helper_module(here, name):
    helper = name.replace(".", "/") + ".py"
    files = {"solution.py": MAIN.format(name=name), helper: "def answer(): return 42"}
    assert here.grade(files).score == 100


@pytest.mark.parametrize("stray", ["while True: pass", "import absent", "input()", "print(1 1)"])
def test_a_helper_module_is_loaded_as_leniently(here, stray):
    helper = f"HALF = 21\n{stray}\nTWO = 2\ndef answer(): return TWO * HALF"
    result = here.grade({"solution.py": MAIN.format(name="train"), "train.py": helper})
    assert result.score == 100
    assert [(note.where.file, note.where.line) for note in result.notes] == [("train.py", 2)]


@pytest.mark.slow
def test_a_helper_that_trains_is_loaded_again_after_a_crash(here):
    main = "import os\nfrom train import double\ndef act(): os._exit(0)"
    helper = "while True: pass\ndef double(x): return 2 * x"
    assert here.grade({"solution.py": main, "train.py": helper}).score == 50


def test_a_syntax_error_in_a_helpers_function_is_located(here):
    helper = "def answer():\n    return 4 2"
    result = here.grade({"solution.py": MAIN.format(name="model"), "model.py": helper})
    where = result.item("act").checks[0].feedback.findings[0].where
    assert (where.file, where.line, result.score) == ("model.py", 2, 50)


def test_a_data_file_beside_the_program(here):
    main = "def act(): return int(open('answer.txt').read())\ndef double(x): return 2 * x"
    files = {"code/solution.py": main, "code/answer.txt": "42", "writeup.md": "Words."}
    assert here.grade(files).score == 100


def test_long_training_is_noted_where_it_was_started(here):
    result = here.grade(
        f"def train():\n    while True: pass\nlosses = train()\n{RIGHT_ONLY_AS_A_WHOLE}"
    )
    assert [(cell, line) for cell, line, _message in notes(result)] == [(None, 3)]


def test_a_misspelt_constructor_is_pointed_out(here):
    code = "class Net:\n    def _init_(self): self.n = 42\ndef act(): return Net().n"
    ((_cell, line, message),) = notes(here.grade(code))
    assert line == 2
    assert "never calls `_init_`" in message
