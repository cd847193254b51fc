"""Reads the claims in `answers.yaml`."""

from contextlib import suppress

from grader.checks import Answer, SubmissionError

CLAIMS = (
    "represents_xor",
    "this_run_converged",
    "right_inside_square",
    "right_outside_square",
    "every_seed_converges",
    "outputs_are_calibrated",
)
WORDS = {
    **dict.fromkeys(["follows", "能", "能推出", "推得出", "成立", "正确"], True),
    **dict.fromkeys(["does not follow", "不能", "不能推出", "推不出", "不成立", "错误"], False),
}


def read_claim(answer: Answer) -> bool:
    with suppress(SubmissionError):
        return WORDS[answer.word(*WORDS)]
    return answer.boolean()
