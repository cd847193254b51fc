"""What a selection rule picks."""

from collections.abc import Callable, Mapping
from math import inf, isclose, isfinite
from statistics import mean, median

from grader.checks import _, fail
from grader.checks.experiments import RunKey
from hw09.protocol import CONFIGS

RULES: dict[str, Callable[[list[float]], float]] = {"mean": mean, "median": median, "best": min}


def winners(figures: Mapping[RunKey, float], rule: str) -> set[str]:
    """The network with the lower figure, or both on a tie. A run that diverged is the worst."""
    summary = {}
    for config in CONFIGS:
        own = [figure for run, figure in figures.items() if run[0] == config]
        if not own:
            fail(_("`runs.csv` has no `{config}` rows to compare.", config=config))
        summary[config] = RULES[rule]([figure if isfinite(figure) else inf for figure in own])
    return {config for config in CONFIGS if isclose(summary[config], min(summary.values()))}
