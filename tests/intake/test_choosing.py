"""Which file is the code, and what a rubric's `files` and `file_mb` change."""

import pytest

from grader.course import FileRules
from grader.errors import NotStartedError, SubmissionError
from grader.intake import (
    find_file,
    read_program,
    set_aside_starters,
    submission_from_files,
)
from grader.intake.bounds import MB
from grader.intake.names import fits_pattern

GRADED = {"SEEDS", "build", "train"}
BUILD, TRAIN = "def build():\n    return 1\n", "def train():\n    return 2\n"
WHOLE = f"SEEDS = [1]\n{BUILD}{TRAIN}"
STALE = f'SEEDS = [1]\n{BUILD}def train():\n    """Train."""\n    raise NotImplementedError\n'


@pytest.mark.parametrize(
    ("chosen", "files"),
    [
        ("xor.py", {"xor.py": WHOLE, "Untitled.ipynb": ""}),
        ("xor.py", {"xor.py": WHOLE, "Untitled.ipynb": "from xor import *\ntrain()"}),
        ("xor.py", {"xor.py": STALE, "plot.py": "x = 1", "test.py": "from xor import build"}),
        ("Untitled.ipynb", {"Untitled.ipynb": WHOLE, "Untitled1.ipynb": "1 + 1"}),
        ("hw.ipynb", {"solution.py": STALE, "hw.ipynb": WHOLE}),
        ("code/hw.py", {"solution.py": "", "code/hw.py": WHOLE}),
        ("solution.py", {"solution.py": WHOLE, "hw.ipynb": WHOLE, "old.py": WHOLE + "#"}),
        ("solution.py", {"solution.py": "from model import *", "model.py": WHOLE}),
        ("solution.py", {"solution.py": "import m\nglobals().update(vars(m))", "m.py": WHOLE}),
        ("main.py", {"main.py": "from m import build, train\nSEEDS = 1", "m.py": BUILD + TRAIN}),
    ],
)
def test_the_code_is_the_file_with_the_graded_names(chosen, files, upload, notebook):
    files = {name: notebook(code) if "ipynb" in name else code for name, code in files.items()}
    assert read_program(upload(files), GRADED).file == chosen


def test_a_real_tie_names_only_the_rivals(upload, notebook):
    work = upload({"a.py": WHOLE, "b.py": WHOLE + "#", "c.py": "", "Untitled.ipynb": notebook()})
    with pytest.raises(SubmissionError, match=r": `a\.py`, `b\.py`\. Keep"):
        read_program(work, GRADED)


def test_a_damaged_solution_gives_way_only_to_whole_work(upload):
    with pytest.raises(SubmissionError, match="damaged"):
        read_program(upload({"solution.ipynb": "{", "m.py": BUILD}), GRADED)
    assert read_program(upload({"solution.ipynb": "{", "m.py": WHOLE}), GRADED).file == "m.py"


def test_a_starter_s_data_stays_but_its_blank_table_gives_way(upload):
    starter = {"train.csv": b"x,y\n1,2\n3,\n", "runs.csv": b"seed,loss\n", "util.py": b"x = 1"}
    added = {"train_log.csv": "step\n1", "runs (1).csv": "seed,loss\n1,2", "old/util.py": ""}
    work = set_aside_starters(upload(starter | added), starter)
    assert work.files.keys() == {"train.csv", "util.py", *added}
    assert find_file(work, "train.csv") == "train.csv"


PACKAGE = {"lm/__init__.py": b"", "lm/model.py": b"a = 1", "lm/optim.py": b"b = 1"}
RULES = FileRules(("lm/model.py", "lm/optim.py"))


@pytest.mark.parametrize("rules", [RULES, FileRules(("lm/*.py",))])
@pytest.mark.parametrize("wrapper", ["", "hw/", "me/lm/", "repo/src/"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_package_is_not_a_wrapper(rules, wrapper, is_zipped, zipped):
    files = {wrapper + name: data for name, data in PACKAGE.items()}
    work = submission_from_files({"lm.zip": zipped(files)} if is_zipped else files, rules)
    assert work.files == PACKAGE
    program = read_program(work, files=rules.files)
    assert (program.cells, program.notes, program.modules) == ([], [], PACKAGE)


def test_the_contents_of_a_package_are_put_back_in_it():
    loose = {name.removeprefix("lm/"): data for name, data in PACKAGE.items()}
    assert submission_from_files(loose, RULES).files == PACKAGE


def test_a_missing_file_is_named():
    work = submission_from_files({"hw/lm/model.py": b"", "notes.md": b""}, RULES)
    (note,) = read_program(work, files=RULES.files).notes
    assert "`lm/optim.py` is missing" in str(note.message)
    with pytest.raises(NotStartedError, match=r"`lm/model\.py` is missing"):
        read_program(submission_from_files({"a.py": b""}, RULES), files=RULES.files)


def test_patterns():
    paths = ["a.py", "lm/a.py", "lm/x/a.py", "lm/a.txt"]
    assert [path for path in paths if fits_pattern(path, "lm/*.py")] == ["lm/a.py"]
    assert [path for path in paths if fits_pattern(path, "lm/**/*.py")] == paths[1:3]
    assert [path for path in paths if fits_pattern(path, "lm/**")] == paths[1:]


def test_the_rubric_sets_the_size_and_its_files_come_first(zipped):
    files = {"model.pt": bytes(45 * MB), "a.bin": bytes(30 * MB), "b.bin": bytes(30 * MB)}
    work = submission_from_files({"a.zip": zipped(files)}, FileRules(("model.pt",), 50))
    assert work.files.keys() == {"model.pt", "a.bin"}
    assert "100 MB in all" in str(work.unread["b.bin"])
