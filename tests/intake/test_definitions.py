import pytest

from grader.course import load_course
from grader.course.graded_names import check_modules, names_in_starter, names_read
from grader.intake import defined_names, read_program


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("def f(x):\n    y = 1\nclass C:\n    z = 2\n    def g(self): pass", "f C"),
        ("a = b = 1; c: int = 2\n(d, e), *f = g()\nh == 1", "a b c d e f"),
        ("a.b = 1\nc[i] = 2\nf(x=1)\nprint(y, end='')\nimport os", ""),
        ("if __name__ == '__main__':\n    X = 1\n    def f():\n        y = 2", "X f"),
        ('"""\ndef hidden(): pass\n"""\n# a = 1\nb = f(\nc=1)', "b"),
        ("print((\ndef f(:\n  ???\n!pip install x\nX = 1", "f"),
        ("x = " + "(" * 100_000 + "\ndef f(): pass", "x f"),
        ("\0\0\0", ""),
    ],
    ids=range(8),
)
def test_a_script_defines(code, names):
    assert defined_names(code.encode(), "a.py") == set(names.split())


def test_a_notebook_defines_what_its_code_cells_do(notebook, upload):
    text = {"cell_type": "markdown", "source": ["def train():\n", "    pass"]}
    data = notebook("%%time\nX = 1", text, "%%bash\nY=2", "  def f(): pass")
    assert defined_names(data.encode(), "a.ipynb") == {"X", "f"}
    assert defined_names(data.encode()[:-9], "a.ipynb") == set()
    assert read_program(upload({"a.ipynb": data})).text_cells == {2: "def train():\n    pass"}


def test_graded_names_follow_imports(folder, notebook):
    root = folder(
        {
            "hw/test_a.py": "from hw import task\nfrom . import near\nstudent.a('solution.py')",
            "hw/task.py": "import lib.deep\ndef f():\n    from solution import b",
            "hw/near.py": "solution.c\ngetattr(student, 'd')",
            "lib/deep.py": "from hw import task\nstudent.e",
            "lib/unused.py": "student.unused",
        }
    )
    assert names_read(check_modules([root / "hw/test_a.py"], root)) == set("abcde")
    starter = {"solution.ipynb": notebook("%cd x\nimport os\nX = 1\ndef f(): ...").encode()}
    assert names_in_starter(starter) == {"X", "f"}
    assert names_in_starter({"solution.py": b"STEPS = 9\nlosses = train(STEPS)"}) == {"STEPS"}
    assert load_course().assignment("hw05").graded_names == {"SEEDS", "build_model", "train"}
