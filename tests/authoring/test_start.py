import ast

import nbformat

from grader.authoring.starter import starter_files


def test_start_never_overwrites(grade, tmp_path):
    assert grade("start", "hw01", cwd=tmp_path).returncode == 0
    (tmp_path / "hw01/solution.py").write_text("mine")
    (tmp_path / "hw01/handout.md").unlink()
    again = grade("start", "hw01", cwd=tmp_path)
    assert (tmp_path / "hw01/solution.py").read_text() == "mine"
    assert (tmp_path / "hw01/handout.md").exists()
    assert "grade submit hw01" in again.stdout


def test_start_adds_no_file_that_would_be_graded_in_place_of_the_students(grade, tmp_path):
    (tmp_path / "My work.ipynb").write_text("{}")
    (tmp_path / "Answers.yml").write_text("batch_axis: 0")
    run = grade("start", "hw01", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {
        "My work.ipynb",
        "Answers.yml",
        "handout.md",
        "feedback",
    }
    assert "--assignment hw01" in run.stdout


def test_the_handout_follows_the_locale(grade, tmp_path):
    grade("start", "hw01", tmp_path, env={"LANGUAGE": "", "LC_ALL": "zh_CN.UTF-8"})
    assert "形状与参数量" in (tmp_path / "handout.md").read_text("utf-8")


def test_every_notebook_starter_holds_the_code_of_the_script(course):
    for assignment in course.assignments():
        script = ast.parse(starter_files(assignment, "en")["solution.py"])
        notebook = nbformat.reads(starter_files(assignment, "en", True)["solution.ipynb"], 4)
        nbformat.validate(notebook)
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        statements = script.body[1:] if ast.get_docstring(script) else script.body
        assert list(map(ast.dump, ast.parse(code).body)) == list(map(ast.dump, statements))
