"""Which of a submission's files is the solution."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Set
from functools import cache

from grader.errors import Location, SubmissionError
from grader.intake.definitions import Definitions, file_definitions
from grader.intake.lookup import choose
from grader.intake.names import canonical, is_code
from grader.intake.notebooks import code_of, read_cells
from grader.intake.reading import passed_over
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import _

SCRIPT, NOTEBOOK = "solution.py", "solution.ipynb"
_COPY_OF_SCRIPT = re.compile(r"(?<![a-z])solution([\W\d_]|copy|final|副本|v(?=\d))*+(?<=\.)py$")
_NEVER_THE_SOLUTION = {"__init__.py", "conftest.py", "setup.py", "sitecustomize.py"}
_MAX_COMPARED = 30


def main_file(submission: Submission, graded_names: Set[str] = frozenset()) -> str:
    """The file that has most of the graded names. Among equals, the one with the likeliest name."""
    paths = [
        path
        for path in (*submission.files, *submission.unread)
        if is_code(path) and canonical(path) not in _NEVER_THE_SOLUTION
    ]
    if not paths:
        for path, reason in submission.unread.items():
            if path.lower().endswith(".zip"):
                raise SubmissionError(passed_over(reason), Location(path))
        raise SubmissionError(_("There is no code. Hand in `solution.py` or `solution.ipynb`."))
    if len(paths) > 1:
        paths = [path for path in paths if not _is_only_text(submission, path)] or paths
    paths.sort(key=lambda path: (_name_rank(path), path.count("/")))
    if graded_names and len(paths) > 1:
        paths = _most_complete(submission, paths[:_MAX_COMPARED], graded_names)
    likeliest = {path for path in paths if _name_rank(path) == _name_rank(paths[0])}
    if 1 < len(likeliest) <= _MAX_COMPARED and _same_code(submission, likeliest):
        return min(likeliest, key=lambda path: (len(path), path != path.lower(), path))
    return choose(submission, likeliest.__contains__, f"`{SCRIPT}` / `{NOTEBOOK}`") or paths[0]


def _is_only_text(submission: Submission, path: str) -> bool:
    """A notebook with no code, such as a write-up."""
    is_notebook = canonical(path).endswith(".ipynb") and path in submission.files
    return is_notebook and code_of(submission.files[path], path) == ""


def _same_code(submission: Submission, paths: set[str]) -> bool:
    """Copies of a notebook are no rivals for differing in their outputs."""
    try:
        copies = (read_cells(submission.files[path], path) for path in paths)
        return len({tuple(cell.source for cell in cells if cell.is_code) for cells in copies}) == 1
    except (SubmissionError, KeyError):
        return False


def _name_rank(path: str) -> tuple[bool, bool, int]:
    """`solution.py`, `solution.ipynb`, notebooks: at the top, then in folders. Then scripts."""
    order = {SCRIPT: 0, NOTEBOOK: 1}.get(canonical(path), 2)
    return not _looks_like_a_solution(path), "/" in path, order


def _looks_like_a_solution(path: str) -> bool:
    name = canonical(path)
    return name.endswith(".ipynb") or bool(_COPY_OF_SCRIPT.search(name))


def _most_complete(submission: Submission, paths: list[str], graded: Set[str]) -> list[str]:
    @cache
    def read(path: str) -> Definitions:
        return file_definitions(submission.files.get(path, b""), path)

    def score(path: str) -> tuple[float, bool, int]:
        is_named = canonical(path) in (SCRIPT, NOTEBOOK)
        if is_named and (path in submission.unread or not read(path).is_readable):
            # Its student must hear why, unless all of the work is in another file.
            return len(graded) - 0.5, True, 0
        count = len(graded & _provided(path, read, submission.files))
        return count, is_named, 0 if is_named else len(graded & read(path).written)

    named = [path for path in paths if canonical(path) in (SCRIPT, NOTEBOOK)]
    helpers = {helper for path in named for helper in _helpers(path, read(path)).values()}
    paths = [path for path in paths if path in named or path not in helpers]
    best = max(map(score, paths))
    return [path for path in paths if score(path) == best]


def _provided(path: str, read: Callable[[str], Definitions], files: Collection[str]) -> set[str]:
    """What a file writes out itself, or imports from the student's other files."""
    found = read(path)
    names = found.written
    for module, helper in _helpers(path, found).items():
        if helper in files:
            theirs = read(helper).written | read(helper).imported
            names |= theirs if module in found.starred else found.imported - read(helper).unwritten
    return names


def _helpers(path: str, found: Definitions) -> dict[str, str]:
    folder = path[: path.rfind("/") + 1]
    return {module: f"{folder}{module.strip('.').replace('.', '/')}.py" for module in found.modules}


def choice_notes(submission: Submission, file: str) -> list[Note]:
    """Say which file was graded whenever the student could have expected another."""
    for other in sorted(filter(_looks_like_a_solution, submission.files), key=_name_rank):
        if submission.files[other] != submission.files[file] and not _is_only_text(
            submission, other
        ):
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
