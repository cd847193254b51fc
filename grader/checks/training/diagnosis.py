"""Chooses the mistakes to name, among all that the rules find."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set

from grader.checks.training.data_rules import data_mistakes
from grader.checks.training.evidence import Evidence, Training
from grader.checks.training.loop_rules import loop_mistakes
from grader.sandbox.events import Event, FrozenWeights

FREEZING = "freezing"  # among the things that a reference does: it leaves some weights untrained


def mistakes_in(
    events: Sequence[Event], allowed: Set[str] = frozenset(), knows_reference: bool = False
) -> list[Evidence]:
    """One slip in a loop upsets all that follows it, so only the first is named."""

    def is_mistake(found: Evidence) -> bool:
        is_allowed = found.mistake in allowed or (found.may_be_freezing and FREEZING in allowed)
        return (
            bool(found.line) and not is_allowed and (knows_reference or not found.needs_reference)
        )

    training = Training(events)
    in_loop = next(filter(is_mistake, loop_mistakes(training)), None)
    return one_each(filter(None, [in_loop, *filter(is_mistake, data_mistakes(training))]))


def habits_in(events: Sequence[Event]) -> set[str]:
    """What right work with these events allows other work to do."""
    training = Training(events)
    found = [*loop_mistakes(training), *data_mistakes(training)]
    is_freezing = training.all(FrozenWeights) or any(each.may_be_freezing for each in found)
    return {each.mistake for each in found if each.line} | ({FREEZING} if is_freezing else set())


def one_each(found: Iterable[Evidence]) -> list[Evidence]:
    first: dict[str, Evidence] = {}
    for evidence in found:
        first.setdefault(evidence.mistake, evidence)
    return list(first.values())
