"""Reading what a student handed in: its files, code, typed answers and tables.

No student code is ever compiled or run here. Whatever cannot be read raises SubmissionError from
the function that needs it, so that it costs only what depends on it.
"""

from grader.intake.answer import Answer
from grader.intake.answers_file import read_answers
from grader.intake.decoding import decode_text
from grader.intake.definitions import defined_names
from grader.intake.lookup import find_file, read_text
from grader.intake.program import Cell, Program, read_program
from grader.intake.reading import read_submission, submission_from_files
from grader.intake.starters import set_aside_starters
from grader.intake.submission import Submission
from grader.intake.table_answers import read_table

__all__ = [
    "Answer",
    "Cell",
    "Program",
    "Submission",
    "decode_text",
    "defined_names",
    "find_file",
    "read_answers",
    "read_program",
    "read_submission",
    "read_table",
    "read_text",
    "set_aside_starters",
    "submission_from_files",
]
