"""Which of a submission's files is the solution."""

from __future__ import annotations

import re

from grader.errors import SubmissionError
from grader.intake.lookup import choose
from grader.intake.names import canonical, is_code
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _

SCRIPT, NOTEBOOK = "solution.py", "solution.ipynb"
_COPY_OF_SCRIPT = re.compile(r"(?<![a-z])solution([\W\d_]|copy|final|副本|v(?=\d))*+(?<=\.)py$")
_NEVER_THE_SOLUTION = {"__init__.py", "conftest.py", "setup.py", "sitecustomize.py"}


def main_file(submission: Submission) -> str:
    """`solution.py`, else `solution.ipynb`, else the only notebook, else the only script."""
    for fits in (
        lambda path: "/" not in path and canonical(path) == SCRIPT,
        lambda path: "/" not in path and canonical(path) == NOTEBOOK,
        lambda path: "/" not in path and _looks_like_a_solution(path),
        lambda path: canonical(path) == SCRIPT,
        lambda path: canonical(path) == NOTEBOOK,
        _looks_like_a_solution,
        lambda path: is_code(path) and canonical(path) not in _NEVER_THE_SOLUTION,
    ):
        if file := choose(submission, fits, f"`{SCRIPT}` / `{NOTEBOOK}`"):
            return file
    raise SubmissionError(_("There is no code. Hand in `solution.py` or `solution.ipynb`."))


def _looks_like_a_solution(path: str) -> bool:
    name = canonical(path)
    return name.endswith(".ipynb") or bool(_COPY_OF_SCRIPT.search(name))


def choice_notes(submission: Submission, file: str) -> list[Note]:
    """Say which file was graded whenever the student could have expected another."""
    for other, data in submission.files.items():
        if _looks_like_a_solution(other) and data != submission.files[file]:
            message = _(
                "`{file}` was graded, and `{other}` was not. "
                "If your work is in `{other}`, remove `{file}`.",
                file=file,
                other=other,
            )
            return [Note(message)]
    if canonical(file) not in (SCRIPT, NOTEBOOK):
        return [Note(_("There is no `solution.py`, so `{file}` was graded.", file=file))]
    return []
