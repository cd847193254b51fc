"""A student whose method is right should not be told the method again."""

from fractions import Fraction

from grader.checks import Answer, Text, _

SLIPPED = _("Your working is right, but it does not come to that result. Redo the arithmetic.")


def unless_arithmetic(answer: Answer, right: Fraction | int, why: Text) -> Text:
    """Why `answer` is wrong, if it is: `why`, unless the working typed before it is right."""
    return SLIPPED if answer.working() == right else why
