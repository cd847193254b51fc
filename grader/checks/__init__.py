"""All that an author of checks needs. A check is a pytest function tied to a rubric item:

    @check("softmax")
    def test_sums_to_one(student: Student, draw: Draw) -> None:
        \"\"\"The probabilities add up to 1.\"\"\"
        probabilities = as_array(student.softmax(draw.normal(5)), shape=(5,))
        expect(probabilities.sum(), 1.0, "sum(result)")

Its fixtures are `student`, `answers`, `files`, `variant`, `draw`, `part` and `report`.
`@inside` and `@like_reference` run ordinary PyTorch beside the student's code.
"""

from grader.checks.boundary import inside, like_reference
from grader.checks.by_hand import expect_close, expect_typed, is_close, is_faithful, wrong_answer
from grader.checks.coerce import (
    Array,
    as_array,
    as_bool,
    as_dict,
    as_fraction,
    as_integer,
    as_list,
    as_number,
    show,
)
from grader.checks.compare import Shape, expect, matches, side_by_side
from grader.checks.draws import Draw
from grader.checks.fixtures import Files, Part, Report, depends_on
from grader.checks.student import Handle, Model, Parameter, Student, as_model, expect_error, tensor
from grader.checks.training.watching import hold_out, train_only_on, watching
from grader.checks.verdicts import Blocked, CheckFailure, Located, check, fail, hinting
from grader.course import Numbers
from grader.errors import NotStartedError, SubmissionError
from grader.intake import Answer
from grader.result import Example
from grader.sandbox.faults import StudentError
from grader.text import Text, _, listed

__all__ = [
    "Answer",
    "Array",
    "Blocked",
    "CheckFailure",
    "Draw",
    "Example",
    "Files",
    "Handle",
    "Located",
    "Model",
    "NotStartedError",
    "Numbers",
    "Parameter",
    "Part",
    "Report",
    "Shape",
    "Student",
    "StudentError",
    "SubmissionError",
    "Text",
    "_",
    "as_array",
    "as_bool",
    "as_dict",
    "as_fraction",
    "as_integer",
    "as_list",
    "as_model",
    "as_number",
    "check",
    "depends_on",
    "expect",
    "expect_close",
    "expect_error",
    "expect_typed",
    "fail",
    "hinting",
    "hold_out",
    "inside",
    "is_close",
    "is_faithful",
    "like_reference",
    "listed",
    "matches",
    "show",
    "side_by_side",
    "tensor",
    "train_only_on",
    "watching",
    "wrong_answer",
]
