import json
import textwrap
from pathlib import Path

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4

from grader.errors import SubmissionError
from grader.intake import bounds, read_program
from grader.intake.magics import to_python

MARKDOWN = {"cell_type": "markdown", "source": "!not code"}


def run(program):
    names = {}
    for cell in program.cells:
        assert cell.code.count("\n") == cell.original.count("\n")
        exec(cell.code, names)
    return names


@pytest.fixture(scope="module")
def cells(upload, notebook):
    return lambda *sources: read_program(upload({"solution.ipynb": notebook(*sources)}))


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["solution.py", "solution.ipynb", "model.py"], "solution.py"),
        (["Solution.ipynb", "scratch.ipynb", "model.py"], "Solution.ipynb"),
        (["作业.ipynb", "model.py", "solution_utils.py"], "作业.ipynb"),
        (["hw5.py", "conftest.py"], "hw5.py"),
        (["solution.py.txt"], "solution.py.txt"),
        (["solution (1).py", "model.py"], "solution (1).py"),
        (["s001_solution.py", "model.py"], "s001_solution.py"),
        (["answers.yaml", "code/solution.py", "code/model.py"], "code/solution.py"),
        (["solution.ipynb", "old/solution.py"], "solution.ipynb"),
    ],
)
def test_which_file_is_the_solution(names, chosen, upload, notebook):
    files = {name: notebook(f"# {name}") if "ipynb" in name else f"# {name}" for name in names}
    program = read_program(upload(files))
    assert program.file == chosen
    assert program.cells[0].code == f"# {chosen}"
    assert ("model.py" in program.modules) == any("model.py" in name for name in names)


@pytest.mark.parametrize(
    "names", [("a.ipynb", "b.ipynb"), ("a.py", "b.py"), ("Solution.py", "solution.py")]
)
def test_two_solutions_are_named_and_not_guessed_between(names, upload):
    with pytest.raises(SubmissionError, match=f"`{names[0]}`, `{names[1]}`"):
        read_program(upload({name: name for name in names}))


def test_a_notebook_that_was_not_graded_is_noted(upload, notebook):
    program = read_program(upload({"solution.py": "", "solution.ipynb": notebook("x = 1")}))
    assert "`solution.ipynb` was not" in str(program.notes[0].message)


def test_no_code(upload):
    with pytest.raises(SubmissionError, match="There is no code"):
        read_program(upload({"answers.yaml": "a: 1"}))


def test_a_notebook_renamed_to_py(upload, notebook):
    assert run(read_program(upload({"solution.py": notebook("x = 1")})))["x"] == 1


def test_helpers_become_utf8_whatever_they_declare(upload):
    helper = "#!/usr/bin/env python\n# -*- coding: gbk -*-\n!pip list\nx = '中文'\n".encode("gbk")
    names = {}
    exec(read_program(upload({"solution.py": "", "lib/h.py": helper})).modules["lib/h.py"], names)
    assert names["x"] == "中文"


def test_cells_count_from_one_and_outputs_are_ignored(cells):
    saved = {"cell_type": "code", "source": "x = 1\r\n!ls", "outputs": [{"text": "x = 2"}, 7]}
    program = cells(MARKDOWN, saved, {"cell_type": "raw", "source": "x = 3"}, {"cell_type": "code"})
    assert [(cell.number, cell.code) for cell in program.cells] == [(2, "x = 1\npass"), (4, "")]
    where = program.notes[0].where
    assert (where.file, where.cell, where.line, where.source) == ("solution.ipynb", 2, 2, "!ls")


@pytest.mark.parametrize("version", [2, 3, 4])
def test_each_format_as_nbformat_writes_it(version, upload):
    content = v4.new_notebook(cells=[v4.new_markdown_cell("Hi"), v4.new_code_cell("x = 1\nx += 1")])
    program = read_program(upload({"old.ipynb": nbformat.writes(content, version)}))
    assert (program.cells[0].number, run(program)["x"]) == (2, 2)


def test_format_1(upload):
    content = {"nbformat": 1, "cells": [{"cell_type": "code", "code": "x = 1"}]}
    assert run(read_program(upload({"old.ipynb": json.dumps(content)})))["x"] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"cells": [', "damaged"),
        ("[]", "damaged"),
        ("[" * 200_000, "damaged"),
        ('{"a": ' + "9" * 9000 + "}", "damaged"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "cell 1: .*damaged"),
        ('{\n<<<<<<< HEAD\n"cells": []', "merge conflict"),
        ("<!DOCTYPE html>", "web page"),
        ('{"nbformat": 5, "cells": []}', "too new"),
        ('{"nbformat": 3, "worksheets": [{}]}', "no cells"),
        (json.dumps({"cells": [{}] * (bounds.MAX_CELLS + 1)}), "cells at most"),
    ],
    ids=lambda text: text[:20],
)
def test_unreadable_notebooks_name_the_cause(text, cause, upload):
    with pytest.raises(SubmissionError, match=cause):
        read_program(upload({"solution.ipynb": text}))


def test_too_much_code(upload):
    with pytest.raises(SubmissionError, match="limit of 1 MB"):
        read_program(upload({"solution.py": "#" * (bounds.MAX_CODE_BYTES + 1)}))


@pytest.mark.parametrize(
    "source",
    [
        "!pip install torch\nx = 1",
        "!echo it's (open\nx = 1\n!ls",
        "!pip install a \\\n  b \\\n  c\nx = 1",
        "pip install torch\nx = 1",
        "%matplotlib inline\n% matplotlib inline\nx = 1",
        "if True:\n    !ls\nif True:\n\t%cd ..\n\tx = 1",
        "files = !ls\nd = {}\nd['k'] = %pwd\nx = len(files) + 1",
        "len?\ntorch.nn.Linear??\n?len\nnp.*load*?\nx = 1  # why?",
        "%time x = 1",
        "%time x = max(\n0,\n1)",
        "x = %time 2 - 1",
        "x = 1\n%timeit x = 2",
        "%%time\nx = 1",
        "\n#@title Train\n%%capture out\n%%time\n!ls\nx = 1",
        "  y = 0\n  x = y + 1",
        "# it's a comment (\n!ls\nx = 1",
        's = """a"""; t = "\\""\n!ls\nx = 1',
    ],
)
def test_notebook_commands_cost_only_their_own_line(source, cells):
    assert run(cells(source))["x"] == 1


@pytest.mark.parametrize("magic", ["bash", "html", "script false", "writefile a.txt", "time\n%%sh"])
def test_cells_in_another_language_do_not_run(magic, cells):
    program = cells("x = 1", f"%%{magic}\nx = 2")
    assert run(program)["x"] == 1
    assert "cell is not run" in str(program.notes[0].message)


def test_harmless_magics_are_not_noted(cells):
    assert cells("%matplotlib inline", "%%time\n%time x = 1").notes == []


@pytest.mark.parametrize(
    "source",
    [
        's = """\n!ls\n%time x\nwhy?\n%%bash\n"""',
        "s = ('%d'\n%x)",
        "s = (a\n!= b)",
        "s = a \\\n%b",
        "s = 'a\\\n!b'",
        'print("loss=%f" % loss)',
        "d['a]=%d' % 1] = 2",
        "x %= y\nx = y %z\nx != y",
        "s = '''it's \\''' \n!ls'''",
        "# %%\n# %%time\n# x = 1",
    ],
)
def test_plain_python_is_left_alone(source, cells, upload):
    assert cells(source).cells[0].code == source
    assert read_program(upload({"solution.py": source})).cells[0].code == source


def test_real_modules_are_left_alone():
    for path in sorted(Path(textwrap.__file__).parent.glob("[c-f]*.py")):
        source = path.read_text(encoding="utf-8")
        assert to_python(source).code == source, path


def test_writefile_makes_a_module_and_run_imports_it(cells):
    program = cells("%%writefile h.py\na = 1", "%%writefile -a h.py\nb = 2", "%run h.py")
    assert program.modules == {"h.py": b"a = 1\nb = 2\n"}
    assert [cell.code.strip() for cell in program.cells] == ["", "", "from h import *"]


def test_a_cell_that_writes_the_solution_is_the_solution(cells):
    assert run(cells("%%writefile solution.py\nx = 1"))["x"] == 1


@pytest.mark.parametrize("target", ["../h.py", "/h.py", "solution.ipynb/h.py", "nul.py"])
def test_writefile_makes_no_unsafe_name(target, cells):
    assert cells(f"%%writefile {target}\nx = 1").modules == {}


def test_a_script_exported_from_colab(upload):
    mark = "# Commented out IPython magic to ensure Python compatibility."
    lines = [
        *['"""Notes', "!not code", '"""', "!pip install torch", ""],
        *[mark, "# %%time", "# def f():", "#     return 1", "# ", "# a = f()", ""],
        *[mark, "# %%bash", "# a = 5", ""],
        *[mark, "# %matplotlib inline", "# %time b = 2", "c = ('%d'", "#      % b)"],
        *["if c:", "#   %cd drive", "# % of the points are right", ""],
        *["d = 4", "# def old():", "#     %timeit f()", ""],
    ]
    names = run(read_program(upload({"solution.py": "\n".join(lines)})))
    assert (names["a"], names["b"], names["c"]) == (1, 2, "2")


PIECES = [*"!%?\\'\"#()=\n\n\r x", "%%time", "%%writefile ", "%time ", '"""', "h.py", "\ud800"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_cell_keeps_its_line_numbers(cells, source):
    [cell] = cells(source).cells
    assert cell.code.encode().count(b"\n") == cell.original.encode().count(b"\n")


@pytest.mark.parametrize("lines", [["x=1", "y=2"], ["x=1\n", "y=2"]])
def test_format_3_lines_with_and_without_endings(lines, upload):
    sheet = {"cells": [{"cell_type": "code", "input": lines}]}
    work = upload({"a.ipynb": json.dumps({"nbformat": 3, "worksheets": [sheet]})})
    assert read_program(work).cells[0].code == "x=1\ny=2"
