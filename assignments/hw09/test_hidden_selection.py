"""`selected`: what the student's own rule picks from their own table."""

from collections.abc import Callable, Collection
from contextlib import suppress
from math import inf, isclose, isfinite
from statistics import mean, median

from common.by_hand import wrong_answer
from common.run_tables import RunTable
from grader.checks import Answer, Files, SubmissionError, _, check, depends_on, fail
from hw09.protocol import CONFIGS, read_rule, read_seeds, read_table

Rule = Callable[[list[float]], float]
RULES: dict[str, Rule] = {"mean": mean, "median": median, "best": min}


@check("selection", guessable=True)
def test_selected_by_validation_loss(answers: Answer, files: Files) -> None:
    """`selected` is the network that your rule picks from `val_loss`."""
    answer, rule = answers["selected"], read_rule(answers)
    selected = answer.word(*CONFIGS)
    with depends_on("run-table"):
        table = read_table(files)
        picks = winners(table, "val_loss", RULES[rule])
    with suppress(SubmissionError):  # a table may hold more seeds than the protocol names
        picks |= winners(table, "val_loss", RULES[rule], read_seeds(answers))
    if selected in picks:
        return
    on_test = False
    with suppress(SubmissionError):
        by_accuracy = [winners(table, "test_accuracy", how) for how in (RULES[rule], mean)]
        on_test = {selected} in by_accuracy
    why = _("Apply `{rule}` to each network's `val_loss`: the lower one wins.", rule=rule)
    wrong_answer(answer, why, "selected-on-test" if on_test else None)


def winners(
    table: RunTable, column: str, rule: Rule, seeds: Collection[int] | None = None
) -> set[str]:
    """The network with the better figure, or both on a tie. A run that diverged is the worst."""
    sign, summary = -1 if column == "test_accuracy" else 1, {}
    for config in CONFIGS:
        figures = [
            sign * figure
            for (name, seed), figure in table.figures(column).items()
            if name == config and (seeds is None or seed in seeds)
        ]
        if not figures:
            fail(_("`runs.csv` has no `{config}` rows to compare.", config=config), at=table)
        summary[config] = rule([figure if isfinite(figure) else inf for figure in figures])
    return {config for config in CONFIGS if isclose(summary[config], min(summary.values()))}
