"""The hint for wrong pieces is about the first wrong column, since the later ones build on it."""

from contextlib import suppress
from itertools import accumulate
from typing import Any

from grader.checks import SubmissionError, Text, _, as_dict, as_list, as_number, matches

CUTS = _(
    "Return one piece more than there are breakpoints, from `-inf` to `inf`. The breakpoints are "
    "the values of `-b1[j] / w1[j]`, in order, each once and not rounded."
)
UNSORTED = _(
    "One of your pieces has its `lo` above its `hi`. Sort the breakpoints from small to large "
    "just before you pair them up. A `set` keeps no order."
)
CONSTANT_UNIT = _(
    "A unit whose `w1` is 0 is active on every piece if its bias is above 0, and otherwise on "
    "none. At exactly 0 it is inactive."
)
SAME_FLAGS = _(
    "Every piece has the same `active`. Work it out for each piece, in a list of its own: pieces "
    "that share one list all change with it."
)
RUNNING_TOTAL = _(
    "Each piece's sum carries on from the piece before. Start the slope and the intercept afresh "
    "for every piece, inside the loop."
)
COLUMNS = {
    "lo": CUTS,
    "hi": CUTS,
    "active": _(
        "Test `w1[j] * x + b1[j] > 0` at a finite `x` strictly inside the piece, however narrow "
        "or far from 0 it is."
    ),
    "slope": _("The slope is the sum of `w2[j] * w1[j]` over this piece's active units."),
    "intercept": _(
        "The intercept is `b2`, once, plus the sum of `w2[j] * b1[j]` over this piece's "
        "active units."
    ),
}


def about_pieces(found: object, table: list[dict[str, Any]]) -> Text:
    wrong = (key for key in COLUMNS if not matches(found, [{key: row[key]} for row in table]))
    column = next(wrong, "lo")
    if column in ("lo", "hi") and runs_backwards(found):
        return UNSORTED
    if column == "active" and len(table) > 1:
        for row in table:
            if matches(found, [{"active": row["active"]}] * len(table)):
                return SAME_FLAGS
    if column in ("slope", "intercept"):
        totals = accumulate(row[column] for row in table)
        if matches(found, [{column: total} for total in totals]):
            return RUNNING_TOTAL
    return COLUMNS[column]


def runs_backwards(found: object) -> bool:
    with suppress(SubmissionError):
        for piece in as_list(found):
            ends = as_dict(piece, keys=("lo", "hi"))
            if as_number(ends["lo"], finite=False) > as_number(ends["hi"], finite=False):
                return True
    return False
