"""What can be said of a wrong number that was typed, from its value and the working before it."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, NoReturn

from grader.checks import Answer, Report, Text, _, wrong_answer

SLIPPED = _("Your working is right, but it does not come to that result. Redo the arithmetic.")


def unless_arithmetic(answer: Answer, right: Fraction | int, why: Text) -> Text:
    """Why `answer` is wrong, if it is: `why`, unless the working typed before it is right."""
    return SLIPPED if answer.working() == right else why


def note_followed(report: Report, answer: Answer, source: str) -> None:
    """A slip is charged once, but what follows from it must not look right."""
    message = _(
        "`{key}` is not right. It keeps its points because it follows from your `{source}`, so "
        "correct that first, and then this.",
        key=answer.path,
        source=source,
    )
    report.note(message)


class Slip(NamedTuple):
    gives: int
    how: Text  # completes "This is what you get if you ..."
    mistake: str | None = None


def wrong_count(answer: Answer, right: int, why: Text, slips: Iterable[Slip]) -> NoReturn:
    """A slip is named only if nothing else that is known would explain the count as well."""
    fitting = [slip for slip in slips if slip.gives == answer.integer()]
    if len(fitting) != 1 or answer.working() == right:
        wrong_answer(answer, unless_arithmetic(answer, right, why))
    (slip,) = fitting
    said = _("This is what you get if you {slip}. {why}", slip=slip.how, why=why)
    wrong_answer(answer, said, slip.mistake)
