"""The student's code: which file it is, and its cells as plain Python."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from grader.errors import Location, NotStartedError, SubmissionError
from grader.intake.bounds import MAX_CODE_BYTES, MAX_NAME_BYTES
from grader.intake.decoding import decode_text
from grader.intake.lookup import absent_files
from grader.intake.magics import CellMagic, cell_magic, to_python, without_leading_indent
from grader.intake.main_file import NOTEBOOK, SCRIPT, choice_notes, main_file
from grader.intake.names import Tree, safe_part, split_path
from grader.intake.notebooks import read_cells
from grader.intake.submission import Submission
from grader.result import Note
from grader.text import Text, _

_MAX_NOTES = 20
_MAX_STACKED_MAGICS = 3
_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


@dataclass(frozen=True)
class Cell:
    """`code` is plain Python, with the same line numbers as `original`. A script has no number."""

    number: int | None
    code: str
    original: str


@dataclass(frozen=True)
class Program:
    """`modules` holds the helper `.py` files as UTF-8, by their path from the folder of `file`.

    `text_cells` holds a notebook's Markdown and raw cells, by their numbers.
    """

    file: str
    cells: list[Cell] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    modules: dict[str, bytes] = field(default_factory=dict)
    text_cells: dict[int, str] = field(default_factory=dict)

    @property
    def hash(self) -> str:
        """The same for code that differs only in its comments, docstrings and spacing."""
        modules = (self.modules[name].decode(errors="replace") for name in sorted(self.modules))
        text = "\n".join([*(cell.code for cell in self.cells), *modules])
        bare = re.sub(r"#.*|\s", "", "".join(text.split('"""')[::2]))
        return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:16]


def read_program(
    submission: Submission, graded_names: Set[str] = frozenset(), files: Sequence[str] = ()
) -> Program:
    """`files` are the rubric's. Where checks only import from them, the program has no cells."""
    modules = [name for name in files if name not in (SCRIPT, NOTEBOOK)]
    absent = [
        _("`{name}` is missing. Add it to your submission.", name=name)
        for name in absent_files(submission, modules)
    ]
    if absent and len(absent) == len(files) and not graded_names:
        raise NotStartedError(absent[0])
    if files and len(modules) == len(files) and not graded_names:
        program = Program(SCRIPT)
        _add_modules(program, submission)
    else:
        program = _read_main_file(submission, main_file(submission, graded_names))
    program.notes[:0] = map(Note, absent)
    return program


def _read_main_file(submission: Submission, file: str) -> Program:
    cells = read_cells(submission.files[file], file)
    program = Program(file, notes=choice_notes(submission, file))
    tree = Tree(submission.files)
    _add_modules(program, submission)
    for number, source, is_code in cells:
        if is_code:
            program.cells.append(Cell(number, _cell_code(program, tree, number, source), source))
        elif number is not None:
            program.text_cells[number] = source
    return program


def _add_modules(program: Program, submission: Submission) -> None:
    folder = _folder(program)
    room = MAX_CODE_BYTES
    for path in sorted(submission.files, key=lambda path: (path.count("/"), path)):
        data, name = submission.contents[path], path.removeprefix(folder)
        if path == program.file or not path.startswith(folder) or not path.endswith(".py"):
            continue
        if len(data) > room:
            continue  # Still among the submission's files, and imported just as it is.
        room -= len(data)
        try:
            program.modules[name] = _module(decode_text(submission.files[path], path))
        except SubmissionError as error:
            _note(program, error.message, Location(path))


def _folder(program: Program) -> str:
    return program.file[: program.file.rfind("/") + 1]


def _module(source: str) -> bytes:
    return _CODING_LINE.sub(r"\1utf-8", to_python(source).code).encode()


def _cell_code(program: Program, tree: Tree, number: int | None, source: str) -> str:
    lines = source.split("\n")

    def at(line: int) -> Location:
        return Location(program.file, line, number, lines[line - 1].strip()[:200])

    if number is not None:
        for _stacked in range(_MAX_STACKED_MAGICS):
            if (magic := cell_magic(source)) is None:
                break
            if not magic.runs_body:
                written = _write_module(program, tree, magic)
                if written is None:
                    message = _("A `%%{magic}` cell is not run in grading.", magic=magic.name[:40])
                    _note(program, message, at(magic.line))
                if written != SCRIPT:
                    return "\n" * (len(lines) - 1)
            source = "\n".join([""] * magic.line + lines[magic.line :])
        source = without_leading_indent(source)
    translation = to_python(source, program.modules)
    for line in translation.skipped:
        message = _("This notebook command is not run in grading. The code around it is.")
        _note(program, message, at(line))
    return translation.code


def _write_module(program: Program, tree: Tree, magic: CellMagic) -> str | None:
    """`%%writefile helper.py` makes a module. A cell that writes `solution.py` is the solution."""
    targets = [word.strip("'\"") for word in magic.arguments if not word.startswith("-")]
    if magic.name not in ("writefile", "file") or len(targets) != 1:
        return None
    parts = split_path(targets[0].removeprefix("/content/"))
    if not parts or any(part != safe_part(part) for part in parts):
        return None
    name = "/".join(parts)
    if (
        not name.endswith(".py")
        or len(name) > MAX_NAME_BYTES
        or not tree.add(_folder(program) + name)
    ):
        return None
    appends = "-a" in magic.arguments or "--append" in magic.arguments
    before = program.modules.get(name, b"") if appends else b""
    program.modules[name] = before + _module(f"{magic.body}\n")
    return name


def _note(program: Program, message: Text, where: Location) -> None:
    if len(program.notes) < _MAX_NOTES:
        program.notes.append(Note(message, where))
