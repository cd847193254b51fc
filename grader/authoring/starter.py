"""Hands out an assignment's starter files, without ever replacing a student's own."""

from __future__ import annotations

import ast
from pathlib import Path

from grader.authoring.tree import write_tree
from grader.course import Assignment, Variant
from grader.course.lesson import relinked
from grader.course.variants import marked
from grader.errors import SubmissionError
from grader.intake import Submission, find_file
from grader.intake.variants import HANDOUT
from grader.text import _

SCRIPT, NOTEBOOK = "solution.py", "solution.ipynb"


def starter_files(
    assignment: Assignment,
    language: str,
    notebook: bool = False,
    lesson_page: str = "",
    variant: Variant | None = None,
) -> dict[str, bytes]:
    """The handout's links to the lesson lead to `lesson_page`, and are plain words without one."""
    files = assignment.starter(language, variant)
    if handout := handout_file(assignment, language, lesson_page, variant):
        files[HANDOUT] = handout
    if notebook and SCRIPT in files:
        script, introduction = files.pop(SCRIPT), files.get(HANDOUT, b"")
        files[NOTEBOOK] = _as_notebook(script.decode("utf-8-sig"), introduction.decode("utf-8-sig"))
    return marked(files, variant, language) | assignment.given.contents()


def handout_file(
    assignment: Assignment, language: str, lesson_page: str, variant: Variant | None
) -> bytes:
    """Empty if there is none. A variant is named under the title."""
    path = assignment.handout(language)
    if not path.is_file():
        return b""
    place = f"assignments/{assignment.id}"
    text = assignment.variants.fill({path.name: path.read_bytes()}, variant, place)[path.name]
    text = relinked(text, lesson_page)
    if not variant or not variant.name:
        return text
    notice = _(
        "> This handout has numbers of its own. Your files say so with the line "
        "`variant: {name}`. Keep that line, and put it as a comment in any file that you start "
        "from nothing.",
        name=variant.name,
    )
    title, _separator, rest = text.partition(b"\n")
    return b"%b\n\n%b\n%b" % (title, notice.render(language).encode(), rest)


def write_new_files(files: dict[str, bytes], folder: Path) -> dict[str, bool]:
    """Write the files that `folder` lacks, and say of each whether it was written."""
    folder.mkdir(parents=True, exist_ok=True)
    present = Submission({path.name: b"" for path in folder.iterdir()})
    wanted = {name: content for name, content in files.items() if not _would_hide(present, name)}
    written = write_tree(wanted, folder)
    return {name: name in written for name in sorted(files)}


def _would_hide(present: Submission, name: str) -> bool:
    """A new `solution.py` would be graded in place of a notebook, and so on."""
    if name in (SCRIPT, NOTEBOOK):
        return any(own.lower().endswith(".ipynb") or own.lower() == SCRIPT for own in present.files)
    try:
        return find_file(present, name) is not None
    except SubmissionError:
        return True


def _as_notebook(script: str, handout: str) -> bytes:
    from nbformat import v4  # slow to import

    cells = [v4.new_markdown_cell(handout.strip())] if handout else []
    cells += [v4.new_code_cell(block) for block in _blocks(script)]
    for number, cell in enumerate(cells, start=1):
        cell.id = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    text: str = v4.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    return f"{text}\n".encode()


def _blocks(script: str) -> list[str]:
    """A block for each function or class, with the comments above it, and for what lies between."""
    lines, tree = script.splitlines(), ast.parse(script)
    start = tree.body[0].end_lineno or 0 if ast.get_docstring(tree) else 0
    cuts = [start]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            cuts += [start, node.end_lineno or 0]
        start = node.end_lineno or 0
    pairs = zip(cuts, [*cuts[1:], len(lines)], strict=True)
    return [block for lo, hi in pairs if (block := "\n".join(lines[lo:hi]).strip())]
