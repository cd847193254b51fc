"""A submission's code as one list of lines, whether it came as a script or a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from grader.course import Assignment
from grader.errors import SubmissionError
from grader.intake import Submission, read_program, set_aside_starters
from grader.intake.given_copies import without_given
from grader.text import LANGUAGES

MAX_CHARACTERS = 60_000
"""Of one student's code. Real homework has a third of this at most."""

_LONGEST_LINE = 300  # the lexer's time can grow with the square of a line's length
_FENCED = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class CodeLine:
    file: str
    cell: int | None
    number: int
    text: str


def code_lines(submission: Submission, assignment: Assignment) -> list[CodeLine]:
    """The lines that are not blank: the graded file's, then its helper modules'."""
    try:
        names = assignment.graded_names
        work = set_aside_starters(
            without_given(submission, assignment.file_rules), assignment.starter("en"), names
        )
        program = read_program(work, names, assignment.rubric.files)
    except SubmissionError:
        return []
    parts = [(program.file, cell.number, cell.code) for cell in program.cells]
    parts += [(name, None, source.decode()) for name, source in program.modules.items()]
    lines, room = [], MAX_CHARACTERS
    for file, cell, code in parts:
        for number, text in enumerate(code.split("\n"), 1):
            text = text[:_LONGEST_LINE]
            if text.strip() and len(text) < room:
                room -= len(text) + 1
                lines.append(CodeLine(file, cell, number, text.replace("\r", " ")))
    return lines


def as_text(lines: list[CodeLine]) -> str:
    return "".join(f"{line.text}\n" for line in lines)


def given_code(assignment: Assignment) -> Iterator[str]:
    """What every student was handed: the starter, and the handout's examples."""
    for language in LANGUAGES:
        yield as_text(code_lines(Submission(assignment.starter(language)), assignment))
        if (handout := assignment.handout(language)).is_file():
            yield from _FENCED.findall(handout.read_text("utf-8-sig"))
